"""Prices a brief, at worst and as is likely, and calls nobody."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from ...decision_graph.store.journal import SqlJournal
from ...deliberation.procedures import procedure_for
from ...deliberation.runtime.likely import Sample, likely_cost, samples_of
from ...deliberation.runtime.pricing import Asks, estimate
from ...models.api.answers import ChainList, ChainRow
from ...models.api.requests import Capped, Plan
from ...models.api.results import Estimate
from ...models.errors import MootError, StoreError
from ...models.journal.events import AnyBrief
from ..histories import readable_history
from ..wiring import Parts
from .admission import obstacles, with_seat_warnings
from .plan import bare_plan, unreachable

_RUNS_LISTED, _RUNS_READ = 200, 30


def estimate_of(
    briefs: Sequence[AnyBrief],
    request: Capped,
    warnings: Sequence[str],
    parts: Parts,
    samples: Sequence[Sample] = (),
) -> Estimate:
    """For runs with the same seats, whose stages are added up by name."""
    config, stages, usual = parts.settings.config, defaultdict[str, Asks](list), Asks()
    for brief in briefs:
        procedure = procedure_for(brief)
        usual += procedure.usual_calls(brief)
        for name, asks in procedure.stages(brief, config.decision_graph.advice_bytes):
            stages[name] += asks
    for brief in briefs[:1]:
        warnings = [
            *obstacles(brief, parts.adapters),
            *with_seat_warnings(warnings, brief.called, parts),
        ]
    cap = request.cap(config.defaults.max_usd)
    return estimate(iter(stages.items()), likely_cost(usual, samples), cap, warnings)


def past_samples(journal: SqlJournal, brief: AnyBrief) -> list[Sample]:
    """From the latest finished runs of the same sort, newest first. It blocks."""
    samples: list[Sample] = []
    with suppress(StoreError):  # A dry run needs no store.
        finished = [row for row in journal.runs(_RUNS_LISTED) if row.status == "complete"]
        for row in finished[:_RUNS_READ]:
            history = readable_history(journal, row.run_id)
            if history and _sort_of(past := history.started.brief) == _sort_of(brief):
                samples += samples_of(history, procedure_for(past).usual_calls(past))
    return samples


def _sort_of(brief: AnyBrief) -> tuple[str, bool]:
    """Seats that can read a project make several calls in a turn."""
    return brief.procedure, brief.project is not None


def priced_chains(parts: Parts) -> ChainList:
    names = sorted(parts.settings.texts.chains)
    return {"chains": [_priced(name, parts) for name in names]}


def _priced(name: str, parts: Parts) -> ChainRow:
    """A chain's fault is part of its row, so that it does not hide the other chains."""
    row = ChainRow(name=name, description="", calls=None, worst_case_usd=None, problem=None)
    try:
        row["description"] = parts.settings.texts.chain(name)[1].description
        brief, _ = bare_plan(request := Plan(chain=name), parts)
        priced = estimate_of([brief], request, [], parts)
    except MootError as error:
        row["problem"] = str(error)
        return row
    row["calls"], row["worst_case_usd"] = priced.calls, priced.worst_case_usd
    row["unpriced"], row["problem"] = priced.unpriced, unreachable(brief, parts.adapters)
    row["labs"] = list(dict.fromkeys(seat.lab for seat in brief.seats))
    return row
