"""What each page shows. These block, and read the store for themselves: call them in a thread.

A run is read from the journal, because the history in a driver's hands changes under a thread.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from typing import Any
from urllib.parse import quote

from ...decision_graph.adr.clones import neighbours
from ...deliberation.procedures import procedure_of
from ...deliberation.prompting.templates import excerpt
from ...deliberation.render.cost import cost_line, costs_by_seat
from ...deliberation.render.opening import distinct_lookups
from ...deliberation.render.outcome import totals_of
from ...models.api.requests import QueryDecisions
from ...models.decision import Decision
from ...models.errors import DamagedRun
from ...models.journal.events import Looked
from ..decisions import evolution
from ..decisions.due import due
from ..decisions.lookup import record_named
from ..decisions.today import today_by_id
from ..names import find_runs
from ..runs import listing
from ..runs.state import State, stored_state
from ..wiring import Parts
from .gists import Gist, gist_of_record, gist_of_run, gists_of_decisions
from .render import render

RUNS_A_PAGE = 20
_DAYS = 30
_DUE = 10
_MATCHES = 20
_NEAR_MISSES = 5
_EXCERPT_BYTES = 20_000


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


def _runs(parts: Parts, ids: Sequence[str]) -> tuple[list[Gist], list[str]]:
    """Those that can be read, and what is wrong with each of the others."""
    today = today_by_id(parts.memory, ids)
    runs: list[Gist] = []
    damaged: list[str] = []
    for run_id in ids:
        try:
            runs.append(gist_of_run(stored_state(parts.journal, run_id), today.get(run_id)))
        except DamagedRun as damage:
            damaged.append(str(damage))
    return runs, damaged


def front_page(parts: Parts, page: int, *, signed_in: bool) -> str:
    journal, memory = parts.journal, parts.memory
    rows = journal.runs(page * RUNS_A_PAGE + 1)[(page - 1) * RUNS_A_PAGE :]
    runs, damaged = _runs(parts, [row.run_id for row in rows[:RUNS_A_PAGE]])
    spend = listing.spend(journal, _DAYS)
    return render(
        "front",
        runs=runs,
        damaged=damaged,
        page=page,
        more=len(rows) > RUNS_A_PAGE,
        live=any(run.account.state == "running" for run in runs),
        signed_in=signed_in,
        decisions=memory.count(),
        due=due(memory, parts.roots, None, _DUE) if page == 1 else None,
        spend=spend,
        bars=_spend_bars(spend["by_day"], _DAYS),
    )


def search_page(parts: Parts, text: str) -> str:
    """Decisions by their meaning, and then runs by their words, since not every run leaves one.

    Near misses are shown too: a reader can tell, where an agent might not.
    """
    threshold = QueryDecisions().threshold
    scores = {match.decision.id: match.score for match in parts.memory.search(text, _MATCHES)}
    found = [id_ for id_, score in scores.items() if score >= threshold]
    named = [id_ for id_ in find_runs(parts, text, _MATCHES) if id_ not in found]
    near = [id_ for id_ in scores if threshold / 2 <= scores[id_] < threshold and id_ not in named]
    near = near[:_NEAR_MISSES]
    gists = gists_of_decisions(parts, [*found, *near])
    runs, damaged = _runs(parts, named)
    return render(
        "search",
        query=text,
        found=[gists[id_] for id_ in found if id_ in gists],
        runs=runs,
        damaged=damaged,
        near=[gists[id_] for id_ in near if id_ in gists],
        notice=parts.embedder().notice if scores else None,
    )


def decision_page(parts: Parts, decision_id: str, *, served: bool = True) -> str:
    """For a decision that came from an ADR or another program, and so has no run."""
    memory = parts.memory
    found = record_named(memory, decision_id).decision
    with memory.store.reading() as db:
        kin = memory.projects.kin(db, found.checkout)
        ids = neighbours(db, found, kin) if served and found.page else {}
    may_show = _showable(parts, found.id, served=served)
    return render(
        "decision",
        served=served,
        gist=gist_of_record(today_by_id(memory, [found.id], may_show)[found.id]),
        related=_related(parts, found.id, may_show),
        pages={file: f"/decisions/{quote(each, safe='')}" for file, each in ids.items()},
    )


def run_page(parts: Parts, state: State, *, served: bool = True) -> str:
    history, ending, run_id = state.history, state.ending, state.history.run_id
    may_show = _showable(parts, run_id, served=served)
    return render(
        history.started.brief.procedure,
        served=served,
        gist=gist_of_run(state, today_by_id(parts.memory, [run_id], may_show).get(run_id)),
        related=_related(parts, run_id, may_show),
        history=history,
        brief=history.started.brief,
        live=ending is None,
        waiting=[] if ending else list(history.outstanding.values()),
        lookups=distinct_lookups(history.ever(Looked)),
        cost_line=cost_line(totals_of(history)),
        costs=costs_by_seat(history),
        excerpt=partial(excerpt, limit=_EXCERPT_BYTES),
        **procedure_of(history).page(history, ending),
    )


def _showable(parts: Parts, decision_id: str, *, served: bool) -> Callable[[Decision], bool]:
    """Tells which other decisions this one's page may name."""
    own = parts.memory.get(decision_id)
    kin = parts.memory.kin(own and own.checkout)

    def may_show(other: Decision) -> bool:
        if other.checkout or other.shared:
            return other.advises(kin)
        # One with no project may be any client's, and a file is handed on. So a file has it
        # only if the run itself was shown it.
        return (served and not kin) or bool(own and other.id in own.informed_by)

    return may_show


def _related(
    parts: Parts, decision_id: str, may_show: Callable[[Decision], bool]
) -> list[tuple[str, Gist]]:
    """Each with what this decision is to it."""
    rivals = {rival.id for rival in parts.memory.against(decision_id)}
    relations = {
        other.decision.id: evolution.chief_relation(ties, opposed=other.decision.id in rivals)
        for other, ties in evolution.related(parts.memory, decision_id)
        if may_show(other.decision)
    }
    gists = gists_of_decisions(parts, relations, may_show)
    return [(relation, gists[id_]) for id_, relation in relations.items() if id_ in gists]
