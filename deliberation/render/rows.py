"""Titled lists of rows, in which a run's result is put for every view.

The terminal, the transcript and the viewer all show the same rows, so none can leave out what
another says. A row holds no markup. It keeps a model's words apart from moot's own, and each view
decides only how they look and how they are escaped.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...models.api.results import Absence
from ...models.call import reason_words
from ...models.evidence import Citation


class Detail(NamedTuple):
    name: str
    text: str

    def __str__(self) -> str:
        return f"{self.name}: {self.text}"


class CodeLine(NamedTuple):
    number: int
    text: str
    cited: bool


@dataclass(frozen=True)
class Row:
    """It reads as: seat, lead, text, (by). The rest goes beneath."""

    text: str = ""
    """A model's words."""
    seat: str = ""
    lead: str = ""
    """moot's words, in which a model's are quoted."""
    by: str = ""
    blocking: bool = False
    tags: Sequence[str] = ()
    code: Sequence[CodeLine] = ()
    details: Sequence[Detail] = ()
    citations: Sequence[Citation] = ()

    @property
    def sentence(self) -> str:
        """All that follows the seat's name."""
        return " ".join(filter(None, (self.lead, self.text, self.by and f"({self.by})")))

    @property
    def beneath(self) -> list[str]:
        """The details and citations, for a view that has only lines."""
        return [*map(str, self.details), *map(str, self.citations)]


class Note(NamedTuple):
    title: str
    rows: list[Row]
    numbered: bool = False


def own_rows(lines: Iterable[str]) -> list[Row]:
    """Of moot's own words."""
    return [Row(lead=line) for line in lines]


def absences_note(absent: Iterable[Absence]) -> Note:
    """One row serves for all the rounds, and all the seats, that one fault kept away."""
    rounds = defaultdict[tuple[str, str, str], list[str]](list)
    for absence in absent:
        rounds[absence.participant, absence.reason, absence.message].append(str(absence.round))
    seats = defaultdict[tuple[str, str], list[str]](list)
    for (seat, reason, message), own in rounds.items():
        when = f"in {'rounds' if own[1:] else 'round'} {', '.join(own)}"
        seats[f"{when} ({reason_words(reason)}):", message].append(seat)
    rows = [Row(message, ", ".join(sorted(own)), lead) for (lead, message), own in seats.items()]
    return Note("Absences", rows)
