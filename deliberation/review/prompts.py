"""What each seat is shown in a review."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...models.base import clip, one_line, paragraphs
from ...models.call import Prompt
from ...models.journal.events import ReviewTurn
from ...models.review.brief import Part, ReviewBrief
from ...models.review.reports import BLIND, OPTIONS, Check, LiveDismissal, Report
from ...models.seat import Seat
from ..evidence.prompts import attachments, offer_of_tools
from ..prompting.caching import fixed_length, marked
from ..prompting.templates import excerpt, fill, material, templates_of
from ..runtime.calls import prompt_for
from .decisions import decisions_text
from .weighing import Weighed, weigh

FINDINGS_BYTES = 16_000
"""The most bytes of findings in one checking prompt. One that is left out stands unchecked."""
OPEN_BYTES = 48_000
"""The most bytes of earlier reviews' findings in the first prompt."""
REJECTION = "R1"
"""The id under which a seat is shown its own earlier vote to reject."""
REPLY_BYTES = 24_000
"""The most of its own reply that a seat is shown when it is asked again."""
_SHAPE = {
    "type": "object",
    "properties": {"option": {"type": "string", "enum": list(OPTIONS)}},
    "required": ["option"],
}


@dataclass(frozen=True)
class Listed:
    """A finding in a checking prompt."""

    id: str
    reports: Sequence[Report]
    """The reports that are shown in full. The seat's answer applies to these alone."""
    gist: str = ""
    """One line to show instead, if no report is shown."""
    remarks: Sequence[Check] = ()
    present: str = ""
    """For an earlier review's finding, the code that is at its place now."""

    def shown_to(self, seat: str) -> str:
        lines = [line for report in self.reports for line in _in_full(self.id, report, seat)]
        lines += [self.present] if self.present else []
        lines += [f"Another seat: {_remark(check)}" for check in self.remarks]
        return "\n".join(lines) or f"{self.id}: {clip(one_line(self.gist), 300)}"


def _in_full(name: str, report: Report, seat: str) -> Iterator[str]:
    notes = ["yours" if report.seat == seat else "", "blocking" if report.blocking else ""]
    yield f"{name} ({', '.join(filter(None, [*notes, report.severity]))}): {one_line(report.text)}"
    if report.against:
        yield f"Against: {report.against}"
    if report.failure:
        yield f"Failure: {one_line(report.failure)}"
    yield from (f"Citation {citation}" for citation in report.citations)
    if report.code:
        yield from (f"{number} {line}" for number, line in report.code.numbered())


def _remark(check: Check) -> str:
    view = "not real" if not check.upheld else "real, but not blocking"
    return f"{'real' if check.upheld and check.blocking is not False else view}. {check.reason}"


def fitting(
    due: Sequence[Listed], others: Sequence[Listed], seat: str, bytes_left: int = FINDINGS_BYTES
) -> tuple[list[Listed], list[Listed]]:
    """As many of the `due` findings, and then of the `others`, as fit into one prompt."""
    kept = set[str]()
    for each in (*due, *others):
        if (size := len(each.shown_to(seat).encode()) + 2) <= bytes_left:
            kept.add(each.id)
            bytes_left -= size
    return [each for each in due if each.id in kept], [each for each in others if each.id in kept]


def open_findings(brief: ReviewBrief, part: int, seat: Seat) -> list[Listed]:
    """The findings of earlier reviews that a seat must answer, with every report in full."""
    findings: dict[str, list[Weighed]] = {}
    weighed = (each for each in weigh(brief, ()).values() if each.counts)
    # Those that a push may have fixed are the first to be fitted in.
    for each in sorted(
        weighed, key=lambda e: (not (e.carried and e.carried.touched), not e.blocks)
    ):
        if each.carried and each.report.part == part:
            findings.setdefault(each.carried.id, []).append(each)
    listed = [open_finding(name, own) for name, own in findings.items()]
    rejections = brief.earlier.rejections if brief.earlier else ()
    if own := [
        each.rationale for each in rejections if each.seat == seat.label and not each.grounds
    ]:
        listed.insert(0, Listed(REJECTION, (), f"You voted to reject. {' '.join(own)}"))
    return fitting(listed, (), seat.label, min(OPEN_BYTES, seat.context_window or OPEN_BYTES))[0]


def open_finding(name: str, reports: Sequence[Weighed]) -> Listed:
    present = {
        each.report.place.path: f"{each.report.place.path} is now:\n{each.carried.present}"
        for each in reversed(reports)
        if each.report.place and each.carried and each.carried.present
    }
    bare = [each.report.model_copy(update={"code": None} if present else {}) for each in reports]
    return Listed(name, bare, present="\n".join(present.values()))


def _what_went_before(brief: ReviewBrief, part: int, seat: Seat) -> str:
    listed = paragraphs(*(each.shown_to(seat.label) for each in open_findings(brief, part, seat)))
    templates = templates_of(brief)
    return paragraphs(
        templates["review_since"] if brief.earlier and brief.earlier.read else "",
        listed and fill(templates["review_open"], findings=material("open findings", listed)),
    )


def blind_prompt(brief: ReviewBrief, part: int, seat: Seat) -> Prompt:
    return _prompt(
        brief, seat, BLIND, part, brief.parts[part], _what_went_before(brief, part, seat)
    )


def check_prompt(
    brief: ReviewBrief,
    number: int,
    voted: ReviewTurn,
    seat: Seat,
    due: Sequence[Listed],
    others: Sequence[Listed],
) -> Prompt:
    """`voted` is the seat's last turn on the part that is to be checked."""

    def listing(name: str, listed: Sequence[Listed]) -> str:
        return material(name, paragraphs(*(each.shown_to(seat.label) for each in listed)))

    task = fill(
        templates_of(brief)["review_check"],
        vote=material("your vote", f"{voted.vote}: {clip(voted.rationale, 600)}"),
        findings=listing("findings to check", due),
        others=listing("other findings", others),
    )
    return _prompt(brief, seat, number, voted.part, _cited(brief.parts[voted.part], due), task)


def again_prompt(brief: ReviewBrief, prompt: Prompt, reply: str, flaw: str) -> Prompt:
    """The first prompt, then the seat's reply and its flaw. A seat remembers nothing itself."""
    said = material("you wrote", excerpt(reply, REPLY_BYTES))
    more = fill(templates_of(brief)["review_again"], reply=said, problem=flaw)
    return prompt.model_copy(update={"text": paragraphs(prompt.text, more)})


def dismissal_line(dismissal: LiveDismissal) -> str:
    lines = (f"{path} `{line}`" for path, own in dismissal.code.items() for line in own)
    where = f" At: {', '.join(lines)}." if dismissal.code else ""
    said = f"{dismissal.finding}{where} Dismissed because: {dismissal.reason}"
    return f"{dismissal.id}: {one_line(said)}"


def _prompt(
    brief: ReviewBrief, seat: Seat, number: int, part: int, files: Part, task: str
) -> Prompt:
    templates = templates_of(brief)
    fixed = {"question": brief.question, "material": _material(brief, part, files)}
    vote = templates["review_vote" if number == BLIND else "review_check_vote"]
    prompt = prompt_for(
        seat,
        fill(templates["review_turn"], **fixed, round=number, task=task, vote=vote),
        form="ballot",
        shape=_SHAPE,
        working_directory=brief.working_directory,
        images=brief.project.attached.images if brief.project else (),
    )
    # Mark it for caching only if it has one file. With more, the check may be sent fewer.
    if brief.check and len({file.path for file in brief.parts[part]}) < 2:
        return marked(prompt, fixed_length(templates["review_turn"], fixed))
    return prompt


def _material(brief: ReviewBrief, part: int, files: Part) -> str:
    templates, project, parts = templates_of(brief), brief.project, len(brief.parts)
    assert project
    dismissed = "\n".join(dismissal_line(each) for each in brief.dismissals if each.id)
    return paragraphs(
        material("context", brief.context),
        *(material(each.name, each.text) for each in brief.background),
        *(material(file.name, file.shown) for file in files),
        *attachments(project),
        offer_of_tools(templates["tools"], project),
        templates["review"],
        decisions_text(brief),
        dismissed
        and fill(templates["review_dismissed"], dismissed=material("dismissed", dismissed)),
        fill(templates["review_part"], part=part + 1, parts=parts) if parts > 1 else "",
    )


def _cited(part: Part, listed: Sequence[Listed]) -> Part:
    """The files that the findings cite, or all if one of them cites none of these."""
    paths = {file.path for file in part}
    cites = [{c.path for c in report.citations} & paths for e in listed for report in e.reports]
    if not (cites and all(cites)):
        return part
    return tuple(file for file in part if any(file.path in own for own in cites))
