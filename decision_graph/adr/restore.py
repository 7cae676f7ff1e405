"""Brings the store in line with a record that moot wrote.

A store that lacks the decision gets it from the record, under its own id. A store that has it takes
what people have edited, and the outcomes that they have recorded on other machines.
"""

from collections.abc import Sequence

from ...models.base import one_line
from ...models.decision import Decision, OutcomeNote
from .own import SAID


def edits(read: Decision, written: Decision, stored: Decision) -> dict[str, object]:
    """Where a file differs from `written`, which is the stored decision as it would read back."""
    names = (*SAID, "consensus") if read.is_unvoted else SAID
    found = {name: value for name, value in read if name in names and value != dict(written)[name]}
    if "conditions" in found:
        # A record does not say who raised a condition, or what was cited for it.
        known = {(each.blocking, one_line(each.text)): each for each in stored.conditions}
        found["conditions"] = [known.get((c.blocking, c.text), c) for c in read.conditions]
    return found


def merged(stored: Sequence[OutcomeNote], read: Sequence[OutcomeNote]) -> list[OutcomeNote]:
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
