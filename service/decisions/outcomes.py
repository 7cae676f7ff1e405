"""Notes how decisions turned out, and counts how seats have done."""

import logging
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import cast

from ...decision_graph.graph import may_replace
from ...decision_graph.memory import SqlMemory
from ...decision_graph.store.journal import SqlJournal
from ...deliberation.metrics import Metrics
from ...models.api.answers import NotedDecision, Quality
from ...models.api.requests import QualityMetrics, RecordOutcome
from ...models.base import one_line, plural, storable
from ...models.decision import OutcomeNote, Record
from ...models.errors import BadRequest, DamagedRun
from ...models.journal.history import History
from ...models.secrets import Redactor
from ...models.wording.compare import alike
from ..config.roots import Roots
from .due import files_gone
from .lookup import record_named, shown
from .write_adr import Written, outdated_by, write_adrs

MOST_RUNS = 1000

log = logging.getLogger(__name__)


def record_outcome(
    request: RecordOutcome, memory: SqlMemory, journal: SqlJournal, roots: Roots, redactor: Redactor
) -> NotedDecision:
    record, clean = record_named(memory, request.decision_id), redactor.prose
    report = OutcomeNote(
        at=datetime.now(UTC),
        outcome=request.outcome,
        chosen=clean(one_line(storable(request.chosen or ""))) or None,
        note=clean(request.note.strip()),
        title=clean(one_line(storable(request.title or ""))),
        supersedes=[_replaced(record, name, memory) for name in dict.fromkeys(request.supersedes)],
        condition=request.condition,
        gone=files_gone(record, memory, roots) if request.outcome == "held" else [],
    )
    _check(record, report)
    # A call that is repeated, as after a time-out, adds nothing.
    last = record.outcomes[-1] if record.outcomes else None
    said = {"outcome", "chosen", "note", "title", "supersedes", "condition", "gone"}
    if last and last.model_dump(include=said) == report.model_dump(include=said):
        report = last
    write = partial(write_adrs, record, report, memory, journal, roots)
    written, warnings = _kept_true(request.write_adr, outdated_by(record, report, memory), write)
    if written:
        report = report.model_copy(update={"adr_path": str(written.path)})
    memory.record_outcome(record.decision.id, report)
    answer = shown(record_named(memory, record.decision.id), detailed=True)
    answer |= {"decision_id": record.decision.id, "adr_path": report.adr_path}
    if written:
        answer |= {"adrs_updated": written.updated, "warnings": [*written.warnings, *warnings]}
    elif warnings:
        answer["warnings"] = warnings
    return cast(NotedDecision, answer)


def check_not_acted_on(memory: SqlMemory, run_id: str) -> None:
    """Refuses a recount, which could put another winner or condition under the team's outcome."""
    if any(record.outcomes for record in memory.records([run_id]).values()):
        raise BadRequest(
            "The team has recorded an outcome of this verdict, so it is not counted again. "
            f"To hear every seat, ask again with `follows` set to {run_id} (--follows)."
        )


def _kept_true(
    write_adr: bool | None, outdated: Sequence[str], write: Callable[[Sequence[str]], Written]
) -> tuple[Written | None, list[str]]:
    """Writes what is asked for, or else the records that the outcome outdates. Gives warnings.

    A review goes by the base's records on every machine, so one store cannot lift a decision.
    """
    if write_adr:
        return write(()), []
    if not outdated:
        return None, []
    names, why = " and ".join(outdated), "To update it, give this outcome again with write_adr."
    if write_adr is None:
        try:
            return write(outdated), [
                f"Reviews go by the old record of {names} until this is merged."
            ]
        except BadRequest:
            why = "It cannot be updated from here, so edit its status, and commit that."
    return None, [f"The record of {names} is unchanged, and reviews go by it. {why}"]


def _replaced(record: Record, name: str, memory: SqlMemory) -> str:
    new, old = record.decision, record_named(memory, name).decision
    if old.id == new.id:
        raise BadRequest("A decision cannot supersede itself. Name the one that it replaces.")
    if new.stand_in or old.stand_in:
        raise BadRequest("A demonstration neither supersedes a decision nor is superseded.")
    if not may_replace(new, old, memory.kin(new.checkout)):
        raise BadRequest(
            f"{old.id} is shared, or is another project's, so this decision cannot supersede it. "
            "Record it as reversed, or put both into one project with `moot move`."
        )
    return old.id


def _check(record: Record, report: OutcomeNote) -> None:
    winner, chosen = record.decision.winning_option, report.chosen
    after = Record(decision=record.decision, outcomes=[*record.outcomes, report])
    if report.supersedes and (report.outcome == "met" or not after.in_force):
        raise BadRequest("Only a course that the team takes can supersede another. Adopt it.")
    if report.condition and report.outcome != "met":
        raise BadRequest("`condition` goes with the outcome met.")
    conditions = len(record.decision.conditions)
    match report.outcome:
        case "met" if not 1 <= (report.condition or 0) <= conditions:
            raise BadRequest(
                f"Say which condition was met with `condition`. This decision has "
                f"{plural(conditions, 'condition')}, counted from 1: see `moot due`."
            )
        case "adopted" if not after.in_force:
            raise BadRequest("This decision has no winner. Say what was adopted with `chosen`.")
        case "adopted" if winner and chosen and not alike(winner, chosen):
            raise BadRequest(
                f"The verdict was {winner!r}. If the team chose otherwise, the outcome is "
                "overruled. If it did not, leave `chosen` out."
            )
        case "overruled" if winner and chosen and alike(winner, chosen):
            raise BadRequest(f"{winner!r} was the verdict, so the outcome is adopted.")
        case "held" | "failed" | "met" if chosen and not alike(record.course or "", chosen):
            raise BadRequest(
                f"{report.outcome} says how the team's course went. First record that it chose "
                f"{chosen!r}, as adopted, overruled or reversed."
            )
        case _:
            pass


def quality_metrics(request: QualityMetrics, memory: SqlMemory, journal: SqlJournal) -> Quality:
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
