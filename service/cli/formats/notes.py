"""What every format says of a review, in plain words."""

from dataclasses import dataclass
from typing import Literal

from ....deliberation.debate.notes import Detail, conditions_note
from ....models.api.results import Result
from ....models.debate.verdict import RaisedCondition
from ....models.evidence import Skipped

Level = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Review:
    result: Result
    prefix: str = ""
    """From the top of the repository to the working directory. Other programs start at the top."""

    @property
    def findings(self) -> list[RaisedCondition]:
        return self.result.verdict.conditions

    @property
    def skipped(self) -> list[Skipped]:
        return self.result.coverage.skipped if self.result.coverage else []

    @property
    def unread(self) -> list[Skipped]:
        return [each for each in self.skipped if not each.passes]

    @property
    def outcome(self) -> str:
        if (gate := self.result.gate) is None:
            return f"The review did not finish ({self.result.status})."
        return "The gate passes." if gate.passed else "The gate fails."

    @property
    def reasons(self) -> list[str]:
        gate, message = self.result.gate, self.result.message
        return [*(gate.reasons if gate else ()), *([message] if message else ())]

    def level(self, finding: RaisedCondition) -> Level:
        """An error is what fails the gate, and nothing else is."""
        if self.result.gate and finding.id in self.result.gate.failing:
            return "error"
        return "warning" if stands(finding) and finding.severity != "low" else "note"

    def label(self, finding: RaisedCondition) -> str:
        """As in `F1: blocking, high, corroborated, new`."""
        since = self.result.since
        age = since and ("new" if finding.id in since.new else "still there")
        standing = "withdrawn" if _is_withdrawn(finding) else finding.standing
        words = ["blocking" if finding.blocking else None, finding.severity, standing, age]
        return f"{finding.id}: {', '.join(filter(None, words))}"


def stands(finding: RaisedCondition) -> bool:
    return finding.standing not in ("dismissed", "disputed") and not _is_withdrawn(finding)


def _is_withdrawn(finding: RaisedCondition) -> bool:
    return bool(finding.withdrawn_by) and set(finding.raised_by) <= set(finding.withdrawn_by)


def details(finding: RaisedCondition) -> list[Detail]:
    """What every view shows beneath it, and who found it."""
    (row,) = conditions_note([finding], review=True).rows
    finders = [Detail("Found by", ", ".join(finding.found_by))] if finding.found_by else []
    return [*row.details, *finders]


def in_full(finding: RaisedCondition) -> str:
    return "\n".join([finding.text, *map(str, details(finding))])
