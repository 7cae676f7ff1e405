"""Sentences that the transcript, the terminal and the viewer share."""

from ....models.api.results import Result
from ....models.base import plural
from ....models.debate.ballot import JoinAnswer, ProposedJoin
from ....models.debate.brief import Brief
from ....models.debate.verdict import Dissent, RaisedCondition, StopReason
from ....models.decision import Precedent
from ....models.journal.events import Counted

STOPS: dict[StopReason, str] = {
    "agreed": "the panel agreed",
    "settled": "the seats had stopped moving",
    "seats_done": "the seats saw no use in going on",
    "max_rounds": "that was the last round",
    "economy": "a majority agreed, so the other seats were not asked",
    "too_few_seats": "too few seats were left",
    "abstained": "most seats abstained",
}
_ANSWERED: dict[JoinAnswer, str] = {
    "same": "The seat confirmed it, and is counted so.",
    "different": "The seat kept its own wording.",
    "no_answer": "The seat gave no answer, so they were counted apart.",
    "not_asked": "It could not change the result, so the seat was not asked and they stay apart.",
}


def join_lines(counted: Counted | None) -> list[str]:
    if counted is None:
        return []
    return [
        *(f'"{j.wording}" was counted as "{j.entry}": {j.how}.' for j in counted.joins),
        *(
            f"{'The clerk' if j.by == 'clerk' else 'Code'} proposed that {j.seat}'s "
            f'"{j.wording}" is "{j.entry}". {_what_came_of(j, counted)}'
            for j in counted.proposed
        ),
    ]


def _what_came_of(join: ProposedJoin, counted: Counted) -> str:
    if join.answer == "same" and counted.votes[join.seat] != join.entry:
        return "The seat confirmed it, but its vote stays: moving would have split a majority."
    return _ANSWERED[join.answer]


def evidence_line(result: Result) -> str:
    if not (result.tool_executions and (marks := result.citations)):
        return ""
    return (
        f"{plural(result.tool_executions.total_tools_executed, 'tool request')}. Citations: "
        f"{marks.verified} verified, {marks.refuted} refuted, {marks.unchecked} unchecked."
    )


def ending_line(result: Result) -> str:
    if (stop := result.verdict.stop_reason) is None:
        return ""
    return f"It ended after {plural(result.rounds_completed, 'round')}: {STOPS[stop]}."


def peer_names(brief: Brief) -> dict[str, str]:
    """What the seats call each other in their arguments, by seat."""
    named = enumerate(brief.seats if brief.anonymize else (), 1)
    return {seat.label: f"Peer {number}" for number, seat in named}


def dissent_round(said: Dissent | RaisedCondition) -> str:
    return f" in round {said.round}" if said.round else ""


def how_decided(precedent: Precedent) -> str:
    if precedent.plan_passed is None:
        return precedent.winning_option or "undecided"
    return "a plan that passed" if precedent.plan_passed else "a plan that did not pass"
