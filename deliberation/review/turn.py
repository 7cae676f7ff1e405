"""One seat's turn on one part of a change: its vote, its reports and its checks.

A reply with a flaw is asked for once more. Nothing that the first reply reported is dropped, unless
the second says it again exactly. If some finding still cannot be read for sure, the turn has a
`doubt`, which fails the gate.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...models.call import Fault, Prompt, reason_words
from ...models.evidence import ToolRequest
from ...models.journal import keys
from ...models.journal.events import ReviewTurn
from ...models.review.brief import ReviewBrief
from ...models.review.reports import BLIND, Check, Report
from ..asking.loop import Looking, Reply, ask_seat
from ..evidence.claims import split_claims
from ..replies.tool_requests import split_requests
from ..runtime.calls import Call
from ..runtime.run import Run
from .ballot import UNLISTED, Reading, read_review
from .places import Locator
from .prompts import again_prompt

_BARE_VOTE_CHARS = 80

Replies = Sequence[Reply[Reading]]


@dataclass(frozen=True)
class Question:
    """What one seat is asked about one part."""

    round: int
    part: int
    call: Call
    shown: dict[str, tuple[str, ...]]
    """By a finding's id, the keys of the reports that the prompt gives in full under it."""


async def take_turn(run: Run, brief: ReviewBrief, question: Question) -> ReviewTurn:
    call, seat = question.call, question.call.seat.label

    def read(text: str, prompt: Prompt) -> Reading:
        # Look for echoes of the first prompt only, since a later one quotes the seat's own words.
        reading = read_review(text, call.prompt.text, seat)
        if question.round == BLIND and _objects_only_in_prose(reading):
            reading.flaw = UNLISTED
        return reading

    def again(replies: Replies) -> Call | None:
        first = replies[0]
        if replies[1:] or first.called.fault or not first.reading.flaw:
            return None
        prompt = again_prompt(brief, first.prompt, first.called.text, first.reading.flaw)
        return replace(call, key=keys.ballot(call.key, 0), prompt=prompt)

    looking = Looking(brief, question.round, _requests)
    replies = await ask_seat(run, call, read, looking=looking, again=again)
    turn = _turn_of(question, replies, {each.id for each in brief.dismissals})
    if not (turn.reports or turn.checks):
        return turn
    return await run.with_workspace(brief, lambda workspace: Locator(workspace, brief).turn(turn))


def _objects_only_in_prose(reading: Reading) -> bool:
    """Whether the seat objects at some length but lists no finding for the gate to see."""
    prose = f"{reading.argument} {reading.rationale}"
    says_more = len(prose) > _BARE_VOTE_CHARS or bool(split_claims(prose)[0])
    objects = reading.vote in ("approve with changes", "reject")
    upholds = any(check.upheld for check in reading.checks)
    return objects and says_more and not (reading.entries or reading.flaw or upholds)


def _requests(reading: Reading) -> tuple[Sequence[ToolRequest], str]:
    has_answered = reading.vote or reading.entries or reading.unsure
    return ((), "") if has_answered else split_requests(reading.argument)


def _turn_of(question: Question, replies: Replies, dismissals: set[str]) -> ReviewTurn:
    whole = [reply.reading for reply in replies if not reply.called.fault]
    voted = next((reading for reading in reversed(whole) if reading.vote), Reading())
    known = dismissals | question.shown.keys()
    own = {"part": question.part, "blind": question.round == BLIND}
    return ReviewTurn(
        round=question.round,
        part=question.part,
        seat=question.call.seat.label,
        argument=split_requests(replies[0].reading.argument)[1],
        vote=voted.vote,
        rationale=voted.rationale,
        questions=voted.questions,
        reports=tuple(
            report.model_copy(update=own | {"same_as": _among(known, report.same_as)})
            for report in _reports(replies)
        ),
        checks=tuple(
            check.model_copy(update={"same_as": _among(dismissals, check.same_as)})
            for check in _checks(replies)
            if check.id in question.shown
        ),
        shown=question.shown,
        fault=None if voted.vote else _fault(replies),
        doubt=_doubt(replies),
    )


def _among(shown: set[str], name: str) -> str:
    return name if name in shown else ""


def _is_sound(reply: Reply[Reading]) -> bool:
    return not (reply.called.fault or reply.reading.flaw)


def _reports(replies: Replies) -> list[Report]:
    entries = [entry for reply in replies for entry in reply.reading.entries]
    exact = "\n".join(_letters(entry.report.meaning) for entry in entries if not entry.guessed)
    return [
        report
        for report, guessed in entries
        if not (guessed and exact and _letters(report.meaning) in exact)
    ]


def _letters(text: str) -> str:
    """Only the letters and digits, since a misread report may have lost quotation marks."""
    return re.sub(r"\W", "", text)


def _checks(replies: Replies) -> list[Check]:
    """The turn's checks. From a flawed reply, only those that do not weaken a finding."""
    last = replies[-1]
    if _is_sound(last) and last.reading.vote != "abstain":
        return last.reading.checks
    checks = (check for reply in replies for check in reply.reading.checks)
    return [c for c in checks if c.upheld and c.blocking is not False and not c.same_as]


def _fault(replies: Replies) -> Fault:
    first, last = replies[0], replies[-1]
    if first.called.fault:
        return first.called.fault
    failure = last.called.fault
    why = failure and f"({reason_words(failure.reason)}): {failure.message}"
    more = f" Asking again failed {why}" if why else ""
    return Fault(reason="no_ballot", message=f"{first.reading.flaw}{more}")


def _doubt(replies: Replies) -> str:
    last = replies[-1]
    if last.called.fault and (last.reading.entries or last.reading.unsure):
        return "was cut off while it listed findings"
    unsure = max(reply.reading.unsure for reply in replies)
    if unsure and (last.reading.unsure or len(last.reading.entries) < unsure):
        return "held findings that could not be read for sure, though it was asked again"
    return ""
