"""A seat's turn on one part of a change, and its turns on all parts folded into one."""

from collections.abc import Sequence

from ...models.base import clip, one_line, paragraphs
from ...models.debate.ballot import Ballot, Condition
from ...models.debate.brief import REVIEW_OPTIONS
from ...models.evidence import Citation, Cited, Refused
from ...models.findings import LINE_CHARS, Checked, Code, Group, Mention, Place, Spot
from ...models.journal.events import DebateTurn, PartTurn
from ...models.protocols import Workspace
from ...models.review.brief import ReviewBrief
from ..debate.slate import slate_of
from ..debate.turn import take_turn
from ..evidence.citations import check_all, judge
from ..evidence.claims import Claim, in_prose
from ..replies.ballot import merged
from ..runtime.calls import Call
from ..runtime.run import Run
from .prompts import with_vote_form

AROUND = 2
"""The lines that are kept on each side of a cited one."""

Spots = dict[Citation, Spot]


async def take_part_turn(
    run: Run, brief: ReviewBrief, number: int, part: int, call: Call
) -> PartTurn:
    asked = with_vote_form(brief, checking=number > 1)
    turn = await take_turn(run, asked, number, slate_of(brief.options), call)
    checks = turn.ballot.checks if turn.ballot and number > 1 else ()
    quoted: Sequence[Cited] = ()
    spots: Spots = {}
    if brief.project and (checks or turn.citations):
        commits, reasons = brief.project.attached.versions, [check.reason for check in checks]
        quoted, spots = await run.with_workspace(
            brief,
            lambda workspace: (
                check_all(workspace, commits, "", reasons),
                _spots(workspace, commits, _made_by(None, turn.citations)),
            ),
        )
    unheard = (each.model_copy(update={"conditions": ()}) for each in quoted)
    citations = tuple(dict.fromkeys((*turn.citations, *unheard)))
    return PartTurn(
        part=part,
        turn=turn.model_copy(update={"citations": citations}),
        mentions=tuple(
            _mention(turn, part, condition, _made_by(index, turn.citations), spots)
            for index, condition in enumerate(turn.conditions)
        ),
        checks=tuple(
            Checked(**dict(check), seat=turn.seat, citations=_made_by(index, quoted))
            for index, check in enumerate(checks)
        ),
    )


def _made_by(index: int | None, citations: Sequence[Cited]) -> list[Citation]:
    """The citations of the condition at `index`, or with None of any condition."""
    return [
        each.alone()
        for each in citations
        if index in each.conditions or (index is None and each.conditions)
    ]


def _mention(
    turn: DebateTurn, part: int, condition: Condition, citations: Sequence[Citation], spots: Spots
) -> Mention:
    surest = sorted(citations, key=lambda citation: citation.mark != "verified")
    return Mention(
        seat=turn.seat,
        part=part,
        blind=turn.round == 1,
        text=in_prose(condition.text) if citations else condition.text,
        failure=condition.failure,
        fix=condition.fix,
        # A severity that was left out must not let a blocking finding under a gate's floor.
        severity=condition.severity or ("high" if condition.blocking else "low"),
        blocking=condition.blocking,
        citations=tuple(citations),
        spots=tuple(spots[citation] for citation in surest if citation in spots),
    )


def _spots(workspace: Workspace, commits: Sequence[str], citations: Sequence[Citation]) -> Spots:
    found = {each: _spot(workspace, commits, each) for each in citations if each.mark != "refuted"}
    return {citation: spot for citation, spot in found.items() if spot}


def _spot(workspace: Workspace, commits: Sequence[str], citation: Citation) -> Spot | None:
    """From the version of the file that has the quoted words there."""
    line = citation.line
    claim = Claim(citation.path, line, line, citation.quote)
    try:
        for path, lines in workspace.versions(citation.path, commits):
            judged = judge(claim, path, lines)
            if judged.mark != "refuted" and 1 <= (line := judged.line) <= len(lines):
                first = max(line - AROUND, 1)
                text = "\n".join(clip(one, LINE_CHARS) for one in lines[first - 1 : line + AROUND])
                return Spot(
                    place=Place(path=path, line=line), code=Code(first_line=first, text=text)
                )
    except Refused:
        pass
    return None


def folded(number: int, turns: Sequence[PartTurn], groups: Sequence[Group]) -> DebateTurn:
    """One seat's turn in a round. `turns` are all of its own so far, of both rounds.

    Its vote is the sternest of its latest on each part, and it has none if it missed a part.
    """
    ordered = sorted(turns, key=lambda each: (each.turn.round, each.part))
    latest = {each.part: each.turn for each in ordered}
    now = [each for each in ordered if each.turn.round == number]
    conditions = tuple(dict.fromkeys(c for each in now for c in each.turn.conditions))

    def joined(texts: Sequence[str]) -> str:
        heads = [f"On part {each.part + 1}:\n\n" * (len(latest) > 1) for each in now]
        return "\n\n".join(head + text for head, text in zip(heads, texts, strict=True) if text)

    cited = (c.model_copy(update={"conditions": ()}) for each in now for c in each.turn.citations)
    turn = DebateTurn(
        round=number,
        seat=now[0].turn.seat,
        answered=any(each.turn.answered for each in now),
        reply=joined([each.turn.reply for each in now]),
        argument=joined([_argument(each, groups) for each in now]),
        citations=tuple(dict.fromkeys(cited)),
    )
    if fault := next((each.turn.fault for each in now if each.turn.fault), None):
        return turn.model_copy(update={"fault": fault, "stranded": conditions})
    by_sternness = sorted(latest.values(), key=_sternness)
    ballots: list[Ballot] = [each.ballot for each in by_sternness if each.ballot]
    ballot = merged(ballots).model_copy(update={"conditions": conditions})
    return turn.model_copy(update={"ballot": ballot, "entry": by_sternness[-1].entry})


def _sternness(turn: DebateTurn) -> int:
    """A seat that abstains on one part has not approved the change."""
    *approvals, rejection = REVIEW_OPTIONS
    return [*approvals, None, rejection].index(turn.entry)


def _argument(each: PartTurn, groups: Sequence[Group]) -> str:
    """With its checks in words, for the summary's writer and the transcript."""
    texts = {group.id: clip(one_line(group.mentions[0].text), 200) for group in groups}
    checks = (
        f"{'Upheld' if check.upheld else 'Not upheld'}: {check.id} ({texts[check.id]}) "
        + one_line(check.reason)
        for check in each.checks
        if check.id in texts
    )
    return paragraphs(each.turn.argument, *checks)
