"""What each page shows. These block, and read the store for themselves: call them in a thread.

A run is read from the journal, because the history in a driver's hands changes under a thread.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from typing import Any
from urllib.parse import quote

from ...decision_graph.adr.clones import neighbours
from ...decision_graph.memory import SqlMemory
from ...deliberation.procedures import procedure_of
from ...deliberation.prompting.templates import excerpt
from ...deliberation.render.cost import cost_line, costs_by_seat
from ...deliberation.render.outcome import contradiction_warnings, next_step, totals_of, warnings_of
from ...models.api.requests import QueryDecisions
from ...models.decision import Decision
from ...models.errors import DamagedRun
from ...models.journal.history import History
from ..decisions import evolution
from ..decisions.due import due
from ..decisions.lookup import record_named
from ..decisions.standing import standings
from ..runs import accounts
from ..runs.state import State, stored_state
from ..wiring import Parts
from .render import render

RUNS_A_PAGE = 20
_DAYS = 30
_DUE = 10
_MATCHES = 20
_NEAR_MISSES = 5
_EXCERPT_BYTES = 20_000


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


def _page(state: State) -> dict[str, Any]:
    """The values that its procedure gives, with its gist as `run`."""
    page = procedure_of(state.history).page(state.history, state.ending)
    gist = Gist(page.pop("kind"), page.pop("headline"), state.history, state.status)
    return page | {"run": gist}


@dataclass(frozen=True)
class Bar:
    day: date
    height: float
    """A percentage of the dearest day."""
    spent: dict[str, Any] | None


def _spend_bars(by_day: Sequence[dict[str, Any]], days: int) -> list[Bar]:
    """One for every day up to today, with or without calls."""
    rows = {row["day"]: row for row in by_day}
    most = max((row["usd"] or 0 for row in by_day), default=0) or 1
    span = (date.today() - timedelta(days=back) for back in reversed(range(days)))
    return [
        Bar(day, round(100 * (row["usd"] or 0) / most, 1) if row else 0, row)
        for day in span
        for row in [rows.get(str(day))]
    ]


def front_page(parts: Parts, page: int, *, signed_in: bool) -> str:
    journal, memory = parts.journal, parts.memory
    rows = journal.runs(page * RUNS_A_PAGE + 1)[(page - 1) * RUNS_A_PAGE :]
    runs: list[Gist] = []
    damaged: list[str] = []
    for row in rows[:RUNS_A_PAGE]:
        try:
            runs.append(_page(stored_state(journal, row.run_id))["run"])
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
        due=due(memory, parts.roots, None, _DUE) if page == 1 else None,
        spend=spend,
        bars=_spend_bars(spend["by_day"], _DAYS),
    )


def search_page(parts: Parts, text: str) -> str:
    """Near misses are shown too: a reader can tell, where an agent might not."""
    memory, threshold = parts.memory, QueryDecisions().threshold
    nearest = memory.search(text, _MATCHES)
    found = [match for match in nearest if match.score >= threshold]
    near = [match for match in nearest if threshold / 2 <= match.score < threshold][:_NEAR_MISSES]
    return render(
        "search",
        query=text,
        found=found,
        near=near,
        standings=standings(memory, (match.decision.id for match in (*found, *near))),
        notice=parts.embedder().notice if nearest else None,
    )


def decision_page(memory: SqlMemory, decision_id: str, *, served: bool = True) -> str:
    """For a decision that came from an ADR or another program, and so has no run."""
    found = record_named(memory, decision_id).decision
    with memory.store.reading() as db:
        kin = memory.projects.kin(db, found.checkout)
        ids = neighbours(db, found, kin) if served and found.page else {}
    pages = {file: f"/decisions/{quote(each, safe='')}" for file, each in ids.items()}
    remembered = _remembered(memory, found.id, served=served)
    return render("decision", served=served, pages=pages, **remembered)


def run_page(memory: SqlMemory, state: State, *, served: bool = True) -> str:
    history, ending, page = state.history, state.ending, _page(state)
    brief, warnings = (
        history.started.brief,
        page.pop("warnings", warnings_of(history, state.status)),
    )
    outdated = contradiction_warnings(history)  # The page says what it goes against today.
    return render(
        brief.procedure,
        served=served,
        brief=brief,
        live=ending is None,
        message=ending and next_step(history.run_id, ending, tools=False),
        warnings=[warning for warning in warnings if warning not in outdated],
        waiting=[] if ending else list(history.outstanding.values()),
        cost_line=cost_line(totals_of(history)),
        costs=costs_by_seat(history),
        excerpt=partial(excerpt, limit=_EXCERPT_BYTES),
        **_remembered(memory, history.run_id, served=served),
        **page,
    )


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
