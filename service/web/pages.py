"""What each page shows. These block, and read the store for themselves: call them in a thread.

A run is read from the journal, because the history in a driver's hands changes under a thread.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...decision_graph.memory import SqlMemory
from ...deliberation.debate.phrases import STOPS, evidence_line
from ...deliberation.debate.result import result_of
from ...deliberation.plan import result as plans
from ...deliberation.plan.board import board_of
from ...deliberation.prompting.templates import excerpt
from ...deliberation.render.cost import cost_line, costs_by_seat
from ...deliberation.render.outcome import next_step, totals_of, warnings_of
from ...deliberation.replies.tool_requests import label
from ...deliberation.review import result as reviews
from ...deliberation.talk.procedure import heading
from ...deliberation.talk.result import turns_of
from ...models.api.requests import QueryDecisions
from ...models.base import plural
from ...models.debate.brief import Brief
from ...models.debate.rounds import Round, rounds_of
from ...models.decision import Decision
from ...models.errors import DamagedRun
from ...models.evidence import Citation
from ...models.journal.events import Summarised
from ...models.journal.history import History
from ...models.plan.work import PlanBrief
from ...models.protocols import Embedder, Journal
from ...models.review.brief import ReviewBrief
from ...models.talk import TalkBrief
from ..decisions import queries
from ..decisions.lookup import record_named
from ..runs import accounts
from ..runs.state import State, stored_state
from .charts import option_keys, similarity_plot, spend_bars
from .render import render

RUNS_A_PAGE = 20
_DAYS = 30
_CONTRADICTIONS = 10
_MATCHES = 20
_EXCERPT_BYTES = 20_000
_DEBATES = {
    "decide": "Debate",
    "review": "Review",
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
            kind, headline = _DEBATES[brief.kind], result_of(history, ending).verdict.headline
        case PlanBrief():
            kind, headline = "Plan", plans.result_of(history, ending).headline
        case TalkBrief():
            answers = sum(bool(turn.text) for turn in turns_of(history))
            names = ", ".join(speaker.selector for speaker in brief.speakers)
            kind = "Question" if brief.alone else "Talk"
            headline = f"{plural(answers, 'answer')} from {names}. No vote is taken."
    return Gist(kind, headline, history, ending.status if ending else "running")


def front_page(journal: Journal, memory: SqlMemory, page: int) -> str:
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
        decisions=memory.count(),
        contradictions=queries.contradictions(memory, QueryDecisions(), None, _CONTRADICTIONS),
        spend=spend,
        bars=spend_bars(spend["by_day"], _DAYS),
    )


def search_page(memory: SqlMemory, embedder: Callable[[], Embedder], text: str) -> str:
    """The nearest are shown however far they are: a reader can tell, where an agent might not."""
    threshold = QueryDecisions().threshold
    nearest = [match for match in memory.search(text, _MATCHES) if match.score > 0]
    found = [match for match in nearest if match.score >= threshold]
    return render(
        "search",
        query=text,
        found=found,
        near=[match for match in nearest if match.score < threshold][:5],
        notice=embedder().notice if nearest else None,
    )


def decision_page(memory: SqlMemory, decision_id: str) -> str:
    """For a decision that came from an ADR or another program, and so has no run."""
    return render("decision", **_remembered(memory, record_named(memory, decision_id).decision.id))


def run_page(memory: SqlMemory, state: State, *, served: bool = True) -> str:
    history, ending, gist = state.history, state.ending, _gist(state)
    brief = history.started.brief
    shared: dict[str, Any] = {
        "run": gist,
        "brief": brief,
        "live": served and ending is None,
        "message": ending and next_step(history.run_id, ending),
        "warnings": warnings_of(history, ending.status if ending else "running"),
        "waiting": [] if ending else list(history.outstanding.values()),
        "cost_line": cost_line(totals_of(history)),
        "costs": costs_by_seat(history),
        "excerpt": _excerpt,
        **_remembered(memory, history.run_id, served=served),
    }
    match brief:
        case Brief():
            own = _debate(state, brief)
        case PlanBrief():
            result = plans.result_of(history, ending)
            own = {"result": result, "board": board_of(history), "warnings": result.warnings}
        case TalkBrief():
            own = {"turns": turns_of(history), "heading": heading}
    page = "debate" if isinstance(brief, Brief) else brief.procedure
    return render(page, served=served, **(shared | own))


def _debate(state: State, brief: Brief) -> dict[str, Any]:
    view = reviews.result_of if isinstance(brief, ReviewBrief) else result_of
    result, rounds = view(state.history, state.ending), rounds_of(state.history)
    written = state.history.latest(Summarised)
    return {
        "result": result,
        "review_notes": reviews.review_notes(result),
        "rounds": rounds,
        "keys": option_keys(rounds),
        "plot": similarity_plot(rounds, brief.rules.similarity),
        "ranking": written.ranking if written and result.summary else (),
        "evidence": evidence_line(result),
        "citations": _citations(rounds),
        "stops": STOPS,
        "label": label,
    }


def _citations(rounds: list[Round]) -> list[tuple[Citation, list[str]]]:
    """Each once, with the seats that made it. Refuted ones come first."""
    made: dict[Citation, list[str]] = {}
    for turn in (turn for round_ in rounds for turn in round_.turns.values()):
        for cited in turn.citations:
            seats = made.setdefault(cited.model_copy(update={"conditions": ()}), [])
            if turn.seat not in seats:
                seats.append(turn.seat)
    return sorted(made.items(), key=lambda each: each[0].mark != "refuted")


def _remembered(memory: SqlMemory, decision_id: str, *, served: bool = True) -> dict[str, Any]:
    record = memory.records([decision_id]).get(decision_id)
    kin = memory.kin(record and record.decision.checkout)

    def may_show(other: Decision) -> bool:
        if other.checkout:
            return other.checkout in kin
        # One with no project may be any client's, and a file is handed on. So a file has it
        # only if the run itself was shown it.
        return served or bool(record and other.id in record.decision.informed_by)

    related = [pair for pair in queries.related(memory, decision_id) if may_show(pair[0].decision)]
    return {"record": record, "related": related}


def _excerpt(text: str) -> str:
    return excerpt(text, _EXCERPT_BYTES)
