"""What every format says of a review, in plain words."""

from dataclasses import dataclass
from typing import Literal

from ....deliberation.render.rows import Detail, absences_note
from ....deliberation.review.notes import finding_row, standing_word
from ....models.api.results import ReviewResult
from ....models.review.findings import Finding
from ....models.review.reports import Place

Level = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Review:
    result: ReviewResult
    prefix: str = ""
    """From the top of the repository to the working directory. Other programs start at the top."""

    @property
    def reasons(self) -> list[str]:
        return [*self.result.gate.reasons, *filter(None, [self.result.message])]

    @property
    def caveats(self) -> list[str]:
        """The reason for each absence, the warnings, and what the seats ask."""
        absences = (
            f"{row.seat} absent {row.sentence}" for row in absences_note(self.result.absent).rows
        )
        questions = (f"A seat asks: {question}" for question in self.result.questions)
        return [*absences, *self.result.warnings, *questions]

    @property
    def fails(self) -> bool:
        return self.result.gate.stops_the_change

    def level(self, finding: Finding) -> Level:
        """An error is what fails the gate, and nothing else is."""
        if self.fails and finding.id in self.result.gate.failing:
            return "error"
        grave = finding.blocking or finding.severity != "low"
        return "warning" if finding.stands and grave else "note"

    def label(self, finding: Finding) -> str:
        """As in `F1: blocking, high, corroborated, new`, or `F2: fixed`."""
        since = self.result.since
        if since and finding in since.gone:
            return f"{finding.id}: {'fixed' if finding.id in since.fixed else 'withdrawn'}"
        ages = {"new": since.new, "still there": since.still_there} if since else {}
        words = [
            "blocking" if finding.blocking else None,
            finding.severity,
            standing_word(finding),
            *(age for age, ids in ages.items() if finding.id in ids),
        ]
        return f"{finding.id}: {', '.join(filter(None, words))}"


def present_place(finding: Finding) -> Place | None:
    """None for removed code too, whose line number is now another line's."""
    return finding.place if finding.place and not finding.place.removed else None


def details(finding: Finding) -> list[Detail]:
    """What every view shows beneath it, and who found it."""
    row = finding_row(finding)
    return [*row.details, Detail("Found by", row.by)]


def in_full(finding: Finding) -> str:
    return "\n".join([finding.text, *map(str, details(finding))])
