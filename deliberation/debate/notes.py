"""What is said of a verdict, as titled lists of rows.

The terminal, the transcript and the viewer all show these same rows, so none can leave out what
another says. A row holds no markup. It keeps a model's words apart from moot's own, and each view
decides only how they look and how they are escaped.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...models.api.results import Absence
from ...models.base import quantity
from ...models.debate.verdict import Clash, Dissent, RaisedCondition, Summary, Verdict
from ...models.decision import Decision
from ...models.evidence import Citation
from ..evidence.prompts import citation_line
from .phrases import dissent_round, reason_words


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
        return [*map(str, self.details), *map(citation_line, self.citations)]


class Note(NamedTuple):
    title: str
    rows: list[Row]


def verdict_notes(held: Verdict | Decision) -> list[Note]:
    """Most urgent first."""
    counted = held if isinstance(held, Verdict) else None
    cycles = counted.cycles if counted else []
    notes = [
        Note("Questions for you", [Row(q.text, by=", ".join(q.asked_by)) for q in held.questions]),
        Note("Conditions that clash", _own(map(clash_line, held.clashes))),
        Note("Estimate", _own(_estimate(held))),
        Note("Ranking", _own(f"Place {each.place}: {each.option}" for each in held.ranking)),
        Note("In a circle", _own(", ".join(cycle) for cycle in cycles)),
        Note("Revisit if", _said(held.revisit_if)),
        Note("Caveats", _own(counted.caveats if counted else ())),
    ]
    return [note for note in notes if note.rows]


def summary_notes(summary: Summary) -> list[Note]:
    notes = [
        Note("The crux", _said([summary.crux] if summary.crux else [])),
        Note("Agreed", _said(summary.key_agreements)),
        Note("Disputed", _said(summary.key_disagreements)),
        Note("Noticed by one seat", _said(summary.noticed_by_one)),
        Note("Not established", _said(summary.not_established)),
    ]
    return [note for note in notes if note.rows]


def dissent_note(dissent: Iterable[Dissent]) -> Note:
    rows = [
        Row(d.rationale, d.participant, f'voted for "{d.option}"{dissent_round(d)}.')
        for d in dissent
    ]
    return Note("Dissent", rows)


def conditions_note(conditions: Iterable[RaisedCondition], *, review: bool) -> Note:
    return Note("Findings" if review else "Conditions", [*map(_condition, conditions)])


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


def clash_line(clash: Clash) -> str:
    return " against ".join(f'"{text}"' for text in clash.conditions) + f". {clash.why}".rstrip()


def _said(texts: Iterable[str]) -> list[Row]:
    return [Row(text) for text in texts]


def _own(lines: Iterable[str]) -> list[Row]:
    return [Row(lead=line) for line in lines]


def _condition(condition: RaisedCondition) -> Row:
    place, code = condition.place, condition.code
    return Row(
        condition.text,
        by=f"{', '.join(condition.raised_by)}{dissent_round(condition)}",
        blocking=condition.blocking,
        tags=_tags(condition),
        code=[CodeLine(n, line, n == place.line) for n, line in code.numbered()]
        if place and code
        else (),
        details=_details(condition),
        citations=condition.citations,
    )


def _details(condition: RaisedCondition) -> list[Detail]:
    said = {"Failure": condition.failure, "Fix": condition.fix, "Dismissed": condition.dismissed}
    details = [Detail(name, text) for name, text in said.items() if text]
    for check in condition.checks:
        against = "Withdrawn" if check.seat in condition.withdrawn_by else "Disputed"
        marks = "".join(f" ({each.place}: {each.mark})" for each in check.citations)
        name = f"{'Upheld' if check.upheld else against} by {check.seat}"
        details.append(Detail(name, f"{check.reason}{marks}"))
    return details + [Detail("Also", wording) for wording in condition.also]


def _tags(finding: RaisedCondition) -> list[str]:
    """Empty for a condition that is not a review's."""
    facts = (finding.id, finding.severity, finding.standing, finding.place)
    return [str(fact) for fact in facts if fact]


def _estimate(held: Verdict | Decision) -> list[str]:
    if (estimate := held.estimate) is None:
        return []
    unit = estimate.unit
    lines = [
        ", ".join(f"{seat}: {quantity(value, unit)}" for seat, value in estimate.values.items())
    ]
    lines += [
        f"The range of {seat}: {quantity(low)} to {quantity(high, unit)}"
        for seat, (low, high) in estimate.ranges.items()
    ]
    if estimate.widest:
        low, high = estimate.widest
        lines.append(
            f"With the seats' own lows and highs: {quantity(low)} to {quantity(high, unit)}"
        )
    return lines
