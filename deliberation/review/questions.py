"""Who is asked what, in each round. A seat that has nothing new to answer is not asked."""

from collections.abc import Iterator, Sequence
from hashlib import sha256

from ...models.journal import keys
from ...models.review.brief import ReviewBrief
from ...models.review.reports import BLIND, CHECK, RECONSIDER, Report
from ..runtime.calls import Call
from .board import Board
from .prompts import Listed, blind_prompt, check_prompt, fitting, open_finding, open_findings
from .turn import Question
from .votes import last_vote, readers, was_read
from .weighing import Weighed


def questions(board: Board, number: int) -> list[Question]:
    parts = range(len(board.brief.parts))
    if number == BLIND:
        return [question for part in parts for question in _blind(board.brief, part)]
    read = (part for part in parts if board.brief.check and was_read(board, part))
    return [question for part in read for question in _checks(board, number, part)]


def _blind(brief: ReviewBrief, part: int) -> Iterator[Question]:
    for place, seat in enumerate(brief.seats):
        key, prompt = keys.part(BLIND, place, part), blind_prompt(brief, part, seat)
        shown = {e.id: tuple(r.key for r in e.reports) for e in open_findings(brief, part, seat)}
        yield Question(BLIND, part, Call(key, f"round {BLIND}", seat, prompt), shown)


def _checks(board: Board, number: int, part: int) -> Iterator[Question]:
    for place, seat in enumerate(board.brief.seats):
        voted = last_vote(board, seat.label, part)
        if not voted or seat.label not in readers(board, part):
            continue
        due, others = _listed(board, number, part, seat.label)
        if _unanswered(board, number, part, seat.label) & {r.key for e in due for r in e.reports}:
            prompt = check_prompt(board.brief, number, voted, seat, due, others)
            # The key includes the prompt's hash, so an answer is not reused for another prompt.
            key = keys.asked(
                keys.part(number, place, part), sha256(prompt.text.encode()).hexdigest()
            )
            shown = {each.id: tuple(r.key for r in each.reports) for each in (*due, *others)}
            yield Question(number, part, Call(key, f"round {number}", seat, prompt), shown)


def _unanswered(board: Board, number: int, part: int, seat: str) -> set[str]:
    """The keys of the reports that the seat has not yet answered in this round."""
    turns = (turn for turn in board.turns_of(seat, part) if turn.round == number and turn.is_whole)
    return board.weighed.keys() - {k for turn in turns for own in turn.shown.values() for k in own}


def _listed(board: Board, number: int, part: int, seat: str) -> tuple[list[Listed], list[Listed]]:
    """The findings that a seat is asked about, and the others, so that it does not repeat them.

    Under a new finding that it made, a seat is shown its own words and nobody else's.
    """
    is_due = _needs_a_check if number == CHECK else _needs_second_thoughts
    due: list[Listed] = []
    others: list[Listed] = []
    awaiting = board.awaiting(seat, part) if number == CHECK else []
    for name, reports in board.findings.items():
        if name in awaiting:
            due.append(open_finding(name, [e for e in reports if e.carried and e.counts]))
            continue
        live = [each for each in reports if each.report.blind and not _is_settled(each, number)]
        own = [each for each in live if each.report.seat == seat]
        if not any(each.report.part == part for each in own or live):
            continue
        if is_due(board.brief, live, seat):
            remarks = [c for each in own for c in each.checks.values() if c.seat != seat]
            shown = tuple(each.report for each in own or live)
            due.append(Listed(name, shown, remarks=remarks if number == RECONSIDER else ()))
        elif number == CHECK:
            others.append(Listed(name, tuple(each.report for each in own), live[0].report.text))
    return fitting(due, others, seat)


def _is_settled(each: Weighed, number: int) -> bool:
    if each.carried and each.is_closed:
        return True
    return each.dismissal is not None if number == CHECK else not each.blocks


def _needs_a_check(brief: ReviewBrief, reports: Sequence[Weighed], seat: str) -> bool:
    """Whether a new blocking finding has one seat alone, or this seat's may be dismissed."""
    blocking = [each.report for each in reports if each.report.blocking]
    # An earlier review's report was put to the seats in the first round.
    is_new = any(each.report.blocking and not each.carried for each in reports)
    if is_new and len({each.report.seat for each in reports}) == 1:
        return True
    return any(report.seat == seat and _may_be_dismissed(brief, report) for report in blocking)


def _may_be_dismissed(brief: ReviewBrief, report: Report) -> bool:
    paths = {citation.path for citation in report.citations}
    shown = (each for each in brief.dismissals if each.id)
    return any(not (each.code and report.place) or paths & each.code.keys() for each in shown)


def _needs_second_thoughts(brief: ReviewBrief, reports: Sequence[Weighed], seat: str) -> bool:
    """Whether another seat called this seat's unconfirmed report real but not blocking."""
    own = (each for each in reports if each.report.seat == seat and not each.confirmed)
    own = (each for each in own if not each.carried)
    return any(c.upheld and c.blocking is False for each in own for c in each.checks.values())
