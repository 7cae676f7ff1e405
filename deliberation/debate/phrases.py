"""Sentences that the transcript, the terminal and the viewer share."""

from ...models.api.results import Result
from ...models.base import plural
from ...models.debate.verdict import Dissent, RaisedCondition, StopReason
from ...models.decision import Precedent
from .evidence import cited

STOPS: dict[StopReason, str] = {
    "agreed": "the panel agreed",
    "settled": "the seats had stopped moving",
    "seats_done": "the seats saw no use in going on",
    "max_rounds": "that was the last round",
    "economy": "a majority agreed, so the other seats were not asked",
    "too_few_seats": "too few seats were left",
}


def evidence_line(result: Result) -> str:
    if not (result.tool_executions and (marks := result.citations)):
        return ""
    return (
        f"{plural(result.tool_executions.total_tools_executed, 'tool request')}. Citations: "
        f"{marks.verified} verified, {marks.refuted} refuted, {marks.unchecked} unchecked."
    )


def condition_details(condition: RaisedCondition) -> list[str]:
    return [
        *(f"{cited(citation)}: {citation.finding}" for citation in condition.citations),
        *(f"Also: {wording}" for wording in condition.also),
    ]


def dissent_round(dissent: Dissent) -> str:
    return f" in round {dissent.round}" if dissent.round else ""


def how_decided(precedent: Precedent) -> str:
    if precedent.plan_passed is None:
        return precedent.winning_option or "undecided"
    return "a plan that passed" if precedent.plan_passed else "a plan that did not pass"
