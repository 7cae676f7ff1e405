"""Brings the store in line with a record that moot wrote.

A store that lacks the decision gets it from the record, under its own id. A store that has it takes
what people have edited, and the outcomes that they have recorded on other machines.
"""

import os
from collections.abc import Sequence

from ...models.base import one_line
from ...models.decision import Decision, OutcomeNote, Record
from .own import SAID


def restored(told: Record, file: Decision) -> Record:
    """`told` is what the record says, and `file` the record as any ADR would be stored."""
    copied = ("project", "origin", "shared", "source_path", "page")
    decision = told.decision.model_copy(update={name: getattr(file, name) for name in copied})
    return Record(decision=decision, outcomes=_written_to(told.outcomes, file.source_path))


def edited(stored: Record, told: Record, written: Record, file: Decision) -> Record:
    """`written` is the stored decision as it would read back, which shows what was edited."""
    old = stored.decision
    changes = _edits(told.decision, written.decision, old)
    if old.page and not (old.page == file.page and os.path.lexists(old.source_path or "")):
        changes |= {"source_path": file.source_path, "page": file.page}
    decision = old.model_copy(update=changes)
    reports = _written_to(told.outcomes, decision.source_path or file.source_path)
    outcomes = _merged(stored.outcomes, reports)
    return stored.model_copy(update={"decision": decision, "outcomes": outcomes})


def _written_to(reports: Sequence[OutcomeNote], path: str | None) -> list[OutcomeNote]:
    return [*reports[:-1], reports[-1].model_copy(update={"adr_path": path})]


def _edits(read: Decision, written: Decision, stored: Decision) -> dict[str, object]:
    names = (*SAID, "consensus") if read.is_unvoted else SAID
    found = {name: value for name, value in read if name in names and value != dict(written)[name]}
    if "conditions" in found:
        # A record does not say who raised a condition, or what was cited for it.
        known = {(each.blocking, one_line(each.text)): each for each in stored.conditions}
        found["conditions"] = [known.get((c.blocking, c.text), c) for c in read.conditions]
    return found


def _merged(stored: Sequence[OutcomeNote], read: Sequence[OutcomeNote]) -> list[OutcomeNote]:
    """The file's outcomes, and then those that were recorded here and are not in it."""
    own = [report for report in stored if not report.from_adr]
    found: list[OutcomeNote] = []
    for report in read:
        twin = next((each for each in own if _gist(each) == _gist(report)), None)
        if twin:
            own.remove(twin)
            same_note = twin.note.split() == report.note.split()
            told = {"note": twin.note if same_note else report.note}
            report = twin.model_copy(update=told | {"adr_path": twin.adr_path or report.adr_path})
        found.append(report)
    return sorted([*found, *own], key=lambda report: report.at.date())


def _gist(report: OutcomeNote) -> tuple[object, ...]:
    return report.at.date(), report.outcome, report.chosen, report.condition
