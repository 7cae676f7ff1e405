"""What each seat is shown in a review. Both passes are debate turns, on the same templates."""

from collections.abc import Iterator, Sequence

from ...models.base import clip, one_line
from ...models.call import Prompt
from ...models.findings import Group
from ...models.journal.events import DebateTurn
from ...models.review.brief import Part, ReviewBrief
from ...models.seat import Seat
from ..debate.prompts import turn_prompt
from ..debate.slate import slate_of
from ..debate.statements import reason_of
from ..evidence.prompts import citation_line
from ..prompting.templates import fill, material, with_bundled
from .findings import needs_check

FINDINGS_BYTES = 16_000
"""For the findings in one checking prompt. One that does not fit stays unchecked."""
_FINDING_CHARS = 1_500


def blind_prompt(brief: ReviewBrief, part: int, seat: Seat, advice: str) -> Prompt:
    shown = _showing(with_vote_form(brief, checking=False), part, brief.parts[part])
    slate, same = slate_of(brief.options), _is_checked_whole(brief.parts[part])
    return turn_prompt(shown, seat, slate, [], advice, same_material=same)


def _is_checked_whole(part: Part) -> bool:
    """Of several files, the check is sent only those with findings, so a cache would not be hit."""
    return len({file.path for file in part}) < 2


def check_prompt(
    brief: ReviewBrief,
    part: int,
    seat: Seat,
    advice: str,
    groups: Sequence[Group],
    blind: DebateTurn,
) -> Prompt:
    """`blind` is the seat's own first turn on this part."""
    here = [g for g in groups if any(m.part == part for m in g.mentions) and not g.dismissed]
    lone = [group for group in here if needs_check(group)]
    listed = _within(FINDINGS_BYTES, [_to_check(group, seat) for group in lone])
    room = FINDINGS_BYTES - len(listed.encode())
    others = _within(room, [_in_brief(group, seat) for group in here if not needs_check(group)])
    vote = f"{blind.entry or 'Abstained'}: {clip(reason_of(blind), 600)}"
    return checking(
        brief, part, seat, advice, _concerned(brief.parts[part], lone), vote, listed, others
    )


def checking(
    brief: ReviewBrief,
    part: int,
    seat: Seat,
    advice: str,
    files: Part,
    vote: str,
    findings: str,
    others: str = "",
) -> Prompt:
    task = fill(
        with_bundled(brief.templates)["review_check"],
        vote=material("your vote", vote),
        findings=material("findings to check", findings or "None."),
        others=material("other findings", others),
    )
    shown = _showing(with_vote_form(brief, checking=True), part, files)
    slate, same = slate_of(brief.options), _is_checked_whole(brief.parts[part])
    return turn_prompt(shown, seat, slate, [], advice, second_task=task, same_material=same)


def with_vote_form(brief: ReviewBrief, *, checking: bool) -> ReviewBrief:
    """A review's ballots have forms of their own. A user's `vote` still rules the blind pass."""
    templates = with_bundled(brief.templates)
    if not checking and templates["vote"] != with_bundled({})["vote"]:
        return brief
    form = templates["review_check_vote" if checking else "review_vote"]
    return brief.model_copy(update={"templates": brief.templates | {"vote": form}})


def _showing(brief: ReviewBrief, part: int, files: Part) -> ReviewBrief:
    """The brief of a debate to which these files are attached."""
    if brief.project is None:
        return brief
    templates = dict(brief.templates)
    if len(brief.parts) > 1:
        note = fill(with_bundled(templates)["review_part"], part=part + 1, parts=len(brief.parts))
        templates["review"] = f"{templates['review']}\n\n{note}"
    attachments = (*brief.background, *files)
    attached = brief.project.attached.model_copy(update={"attachments": attachments})
    project = brief.project.model_copy(update={"attached": attached})
    return brief.model_copy(update={"project": project, "templates": templates})


def _concerned(part: Part, groups: Sequence[Group]) -> Part:
    """The files that the findings cite, or all if one of them cites none of these."""
    paths = {file.path for file in part}
    cites = [{spot.place.path for spot in group.spots} & paths for group in groups]
    if not (cites and all(cites)):
        return part
    return tuple(file for file in part if any(file.path in own for own in cites))


def _within(limit: int, texts: Sequence[str]) -> str:
    kept: list[str] = []
    for text in texts:
        if (size := len(text.encode()) + 2) <= limit:
            kept.append(text)
            limit -= size
    return "\n\n".join(kept)


def _in_brief(group: Group, seat: Seat) -> str:
    head = group.mentions[0]
    yours = seat.label in group.found_by
    notes = ["yours"] * yours + ["blocking"] * group.blocks + [head.severity]
    return f"{group.id} ({', '.join(notes)}): {clip(one_line(head.text), _FINDING_CHARS)}"


def _to_check(group: Group, seat: Seat) -> str:
    return "\n".join([_in_brief(group, seat), *_details(group)])


def _details(group: Group) -> Iterator[str]:
    head = group.mentions[0]
    if head.failure:
        yield f"Failure: {clip(one_line(head.failure), _FINDING_CHARS)}"
    for citation in head.citations[:5]:
        yield f"Citation {citation_line(citation)}"
    for spot in head.spots[:1]:
        yield from (f"{number} {line}" for number, line in spot.code.numbered())
