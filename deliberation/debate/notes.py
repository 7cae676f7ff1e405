"""What stands beside a verdict, as titled lists of plain text. Every view shows these same rows."""

from typing import NamedTuple

from ...models.base import quantity
from ...models.debate.verdict import Clash, Summary, Verdict
from ...models.decision import Decision


class Note(NamedTuple):
    title: str
    lines: list[str]


def verdict_notes(held: Verdict | Decision) -> list[Note]:
    """Most urgent first."""
    counted = held if isinstance(held, Verdict) else None
    notes = [
        Note("Questions for you", [f"{q.text} ({', '.join(q.asked_by)})" for q in held.questions]),
        Note("Conditions that clash", [clash_line(clash) for clash in held.clashes]),
        Note("Estimate", _estimate(held)),
        Note("Ranking", [f"Place {each.place}: {each.option}" for each in held.ranking]),
        Note("In a circle", [", ".join(cycle) for cycle in (counted.cycles if counted else ())]),
        Note("Revisit if", held.revisit_if),
        Note("Caveats", counted.caveats if counted else []),
    ]
    return [note for note in notes if note.lines]


def summary_notes(summary: Summary) -> list[Note]:
    notes = [
        Note("The crux", [summary.crux] if summary.crux else []),
        Note("Agreed", summary.key_agreements),
        Note("Disputed", summary.key_disagreements),
        Note("Noticed by one seat", summary.noticed_by_one),
        Note("Not established", summary.not_established),
    ]
    return [note for note in notes if note.lines]


def clash_line(clash: Clash) -> str:
    return " against ".join(f'"{text}"' for text in clash.conditions) + f". {clash.why}".rstrip()


def _estimate(held: Verdict | Decision) -> list[str]:
    if (estimate := held.estimate) is None:
        return []
    unit = estimate.unit
    lines = [
        ", ".join(f"{seat}: {quantity(value, unit)}" for seat, value in estimate.values.items())
    ]
    if estimate.widest:
        low, high = estimate.widest
        lines.append(
            f"With the seats' own lows and highs: {quantity(low)} to {quantity(high, unit)}"
        )
    return lines
