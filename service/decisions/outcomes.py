"""Notes how decisions turned out, and counts how seats have done."""

import logging
from datetime import UTC, datetime
from typing import cast

from ...decision_graph.memory import SqlMemory
from ...deliberation.metrics import Metrics
from ...models.api.answers import NotedDecision, Quality
from ...models.api.requests import QualityMetrics, RecordOutcome
from ...models.base import one_line, storable
from ...models.decision import OutcomeNote, Record
from ...models.errors import BadRequest, DamagedRun
from ...models.journal.history import History
from ...models.protocols import Journal
from ...models.secrets import Redactor
from ...models.wording.compare import alike
from ..config.roots import Roots
from .lookup import record_named, shown
from .write_adr import write_adr

MOST_RUNS = 1000

log = logging.getLogger(__name__)


def record_outcome(
    request: RecordOutcome, memory: SqlMemory, journal: Journal, roots: Roots, redactor: Redactor
) -> NotedDecision:
    record, clean = record_named(memory, request.decision_id), redactor.prose
    report = OutcomeNote(
        at=datetime.now(UTC),
        outcome=request.outcome,
        chosen=clean(one_line(storable(request.chosen or ""))) or None,
        note=clean(request.note.strip()),
        title=clean(one_line(storable(request.title or ""))),
    )
    _check(record, report)
    # A call that is repeated, as after a time-out, adds nothing.
    last = record.outcomes[-1] if record.outcomes else None
    said = {"outcome", "chosen", "note", "title"}
    if last and last.model_dump(include=said) == report.model_dump(include=said):
        record, report = record.model_copy(update={"outcomes": record.outcomes[:-1]}), last
    if request.write_adr and not report.adr_path:
        after = record.model_copy(update={"outcomes": [*record.outcomes, report]})
        report = report.model_copy(
            update={"adr_path": str(write_adr(after, memory, journal, roots))}
        )
    memory.record_outcome(record.decision.id, report)
    answer = shown(record_named(memory, record.decision.id), detailed=True)
    answer |= {"decision_id": record.decision.id, "adr_path": report.adr_path}
    return cast(NotedDecision, answer)


def _check(record: Record, report: OutcomeNote) -> None:
    winner, chosen = record.decision.winning_option, report.chosen
    match report.outcome:
        case "adopted" if not (winner or chosen or record.decision.is_plan):
            raise BadRequest("This decision has no winner. Say what was adopted with `chosen`.")
        case "adopted" if winner and chosen and not alike(winner, chosen):
            raise BadRequest(
                f"The verdict was {winner!r}. If the team chose otherwise, the outcome is "
                "overruled. If it did not, leave `chosen` out."
            )
        case "overruled" if winner and chosen and alike(winner, chosen):
            raise BadRequest(f"{winner!r} was the verdict, so the outcome is adopted.")
        case "held" | "failed" if chosen and not alike(record.course or "", chosen):
            raise BadRequest(
                f"{report.outcome} says how the team's course went. First record that it chose "
                f"{chosen!r}, as adopted, overruled or reversed."
            )
        case _:
            pass


def quality_metrics(request: QualityMetrics, memory: SqlMemory, journal: Journal) -> Quality:
    since = memory.statistics_since()
    ids = [r.run_id for r in journal.runs(MOST_RUNS) if not since or r.started_at >= since]
    records, metrics = memory.records(ids), Metrics()
    warnings: list[str] = []
    for run_id in ids:
        try:
            if entries := journal.read(run_id):
                metrics.add(History(run_id, entries), records.get(run_id))
        except DamagedRun as damage:
            warnings.append(f"A run is left out of the statistics. {damage}")
            log.warning("%s", warnings[-1])
    answer = metrics.report(request.min_responses)
    if warnings:
        answer["warnings"] = warnings
    if not request.include_problem_models:
        del answer["problem_models"]
    if request.reset_after:
        memory.restart_statistics()
    return cast(Quality, answer | {"since": since and since.isoformat(timespec="seconds")})
