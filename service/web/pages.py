"""What each page shows. These block, and read the store for themselves: call them in a thread.

A run is read from the journal, because the history in a driver's hands changes under a thread.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...decision_graph.memory import SqlMemory
from ...deliberation.debate.views import result as debates
from ...deliberation.plan import result as plans
from ...deliberation.plan.board import board_of
from ...deliberation.prompting.templates import excerpt
from ...deliberation.render.cost import cost_line, costs_by_seat
from ...deliberation.render.outcome import contradiction_warnings, next_step, totals_of, warnings_of
from ...deliberation.review import result as reviews
from ...deliberation.review import transcript
from ...deliberation.review.notes import review_notes
from ...deliberation.talk.prompts import heading
from ...deliberation.talk.result import turns_of
from ...models.api.requests import QueryDecisions
from ...models.base import plural
from ...models.debate.brief import Brief
from ...models.decision import Decision
from ...models.errors import DamagedRun
from ...models.journal.events import Looked
from ...models.journal.history import History
from ...models.plan.work import PlanBrief
from ...models.protocols import Embedder, Journal
from ...models.review.brief import ReviewBrief
from ...models.talk import TalkBrief
from ..decisions import evolution, queries
from ..decisions.lookup import record_named
from ..decisions.standing import standings
from ..runs import accounts
from ..runs.state import State, stored_state
from .charts import spend_bars
from .debates import debate_values
from .render import render

RUNS_A_PAGE = 20
_DAYS = 30
_CONTRADICTIONS = 10
_MATCHES = 20
_NEAR_MISSES = 5
_EXCERPT_BYTES = 20_000
_DEBATES = {
    "decide": "Debate",
    "open": "Open question",
    "estimate": "Estimate",
    "rank": "Ranking",
}


@dataclass(frozen=True)
class Gist:
    """What a run of any kind is listed by."""

    kind: str
    headline: str
    history: History
    status: str

    @property
    def cost(self) -> dict[str, Any]:
        return totals_of(self.history).model_dump()


def _gist(state: State) -> Gist:
    history, ending = state.history, state.ending
    match brief := history.started.brief:
        case Brief():
            kind, headline = (
                _DEBATES[brief.kind],
                debates.result_of(history, ending).verdict.headline,
            )
        case ReviewBrief():
            kind, headline = "Review", reviews.result_of(history, ending).headline
        case PlanBrief():
            kind, headline = "Plan", plans.result_of(history, ending).headline
        case TalkBrief():
            kind, headline = "Question" if brief.alone else "Talk", _talk_headline(history)
    return Gist(kind, headline, history, state.status)


def _talk_headline(history: History) -> str:
    turns = turns_of(history)
    heard = [turn.selector for turn in turns if turn.text]
    silent = dict.fromkeys(turn.selector for turn in turns if turn.selector not in heard)
    answers = f"{plural(len(heard), 'answer')} from {', '.join(dict.fromkeys(heard))}."
    missing = f" Nothing came from {', '.join(silent)}." if silent else ""
    return f"{answers if heard else 'No answer.'}{missing} No vote is taken."


def front_page(journal: Journal, memory: SqlMemory, page: int, *, signed_in: bool) -> str:
    rows = journal.runs(page * RUNS_A_PAGE + 1)[(page - 1) * RUNS_A_PAGE :]
    runs: list[Gist] = []
    damaged: list[str] = []
    for row in rows[:RUNS_A_PAGE]:
        try:
            runs.append(_gist(stored_state(journal, row.run_id)))
        except DamagedRun as damage:
            damaged.append(str(damage))
    spend = accounts.spend(journal, _DAYS)
    return render(
        "front",
        runs=runs,
        damaged=damaged,
        page=page,
        more=len(rows) > RUNS_A_PAGE,
        live=any(run.status == "running" for run in runs),
        standings=standings(memory, (run.history.run_id for run in runs)),
        signed_in=signed_in,
        decisions=memory.count(),
        contradictions=queries.contradictions(memory, QueryDecisions(), None, _CONTRADICTIONS),
        spend=spend,
        bars=spend_bars(spend["by_day"], _DAYS),
    )


def search_page(memory: SqlMemory, embedder: Callable[[], Embedder], text: str) -> str:
    """Near misses are shown too: a reader can tell, where an agent might not."""
    threshold = QueryDecisions().threshold
    nearest = memory.search(text, _MATCHES)
    found = [match for match in nearest if match.score >= threshold]
    near = [match for match in nearest if threshold / 2 <= match.score < threshold][:_NEAR_MISSES]
    return render(
        "search",
        query=text,
        found=found,
        near=near,
        standings=standings(memory, (match.decision.id for match in (*found, *near))),
        notice=embedder().notice if nearest else None,
    )


def decision_page(memory: SqlMemory, decision_id: str) -> str:
    """For a decision that came from an ADR or another program, and so has no run."""
    return render("decision", **_remembered(memory, record_named(memory, decision_id).decision.id))


def run_page(memory: SqlMemory, state: State, *, served: bool = True) -> str:
    history, ending, gist = state.history, state.ending, _gist(state)
    brief = history.started.brief
    warnings = warnings_of(history, state.status)
    match brief:
        case Brief():
            page, own = "debate", debate_values(state, brief)
        case ReviewBrief():
            page, own = "review", _review_values(state)
        case PlanBrief():
            result = plans.result_of(history, ending)
            page, own = "plan", {"result": result, "board": board_of(history)}
            warnings = result.warnings
        case TalkBrief():
            page, own = "talk", {"turns": turns_of(history), "heading": heading}
    outdated = contradiction_warnings(history)  # The page says what it goes against today.
    return render(
        page,
        served=served,
        run=gist,
        brief=brief,
        live=ending is None,
        message=ending and next_step(history.run_id, ending, tools=False),
        warnings=[warning for warning in warnings if warning not in outdated],
        waiting=[] if ending else list(history.outstanding.values()),
        cost_line=cost_line(totals_of(history)),
        costs=costs_by_seat(history),
        excerpt=_excerpt,
        **_remembered(memory, history.run_id, served=served),
        **own,
    )


def _review_values(state: State) -> dict[str, Any]:
    result = reviews.result_of(state.history, state.ending)
    return {
        "result": result,
        "notes": review_notes(result),
        "turns": transcript.turns_of(state.history),
        "heading": transcript.heading,
        "looked": state.history.ever(Looked),
    }


def _remembered(memory: SqlMemory, decision_id: str, *, served: bool = True) -> dict[str, Any]:
    record = memory.records([decision_id]).get(decision_id)
    kin = memory.kin(record and record.decision.checkout)

    def may_show(other: Decision) -> bool:
        if other.checkout or other.shared:
            return other.advises(kin)
        # One with no project may be any client's, and a file is handed on. So a file has it
        # only if the run itself was shown it.
        return (served and not kin) or bool(record and other.id in record.decision.informed_by)

    related = [
        pair for pair in evolution.related(memory, decision_id) if may_show(pair[0].decision)
    ]
    ids = [decision_id, *(other.decision.id for other, _ in related)]
    ids += record.decision.informed_by if record else []
    today = standings(memory, ids, may_show)
    return {"standing": today.get(decision_id), "related": related, "standings": today}


def _excerpt(text: str) -> str:
    return excerpt(text, _EXCERPT_BYTES)
