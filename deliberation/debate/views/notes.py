"""What is said of a verdict, as the rows that the terminal, the transcript and the viewer share."""

from collections.abc import Iterable

from ....models.base import quantity
from ....models.debate.verdict import Clash, Dissent, RaisedCondition, Summary, Verdict
from ....models.decision import Decision
from ...render.rows import Detail, Note, Row, own_rows
from .phrases import dissent_round


def verdict_notes(held: Verdict | Decision) -> list[Note]:
    """Most urgent first."""
    counted = held if isinstance(held, Verdict) else None
    cycles = counted.cycles if counted else []
    notes = [
        Note("Questions for you", [Row(q.text, by=", ".join(q.asked_by)) for q in held.questions]),
        Note("Conditions that clash", own_rows(map(clash_line, held.clashes))),
        Note("Estimate", own_rows(_estimate(held))),
        Note("Ranking", own_rows(f"Place {each.place}: {each.option}" for each in held.ranking)),
        Note("In a circle", own_rows(", ".join(cycle) for cycle in cycles)),
        Note("Revisit if", _said(held.revisit_if)),
        Note("Caveats", own_rows(counted.caveats if counted else ())),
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
        Row(
            d.rationale,
            d.participant,
            f'voted for "{d.option}"{dissent_round(d)}.',
            details=[Detail(*term) for term in d.terms],
            citations=[cited for condition in d.conditions for cited in condition.citations],
        )
        for d in dissent
    ]
    return Note("Dissent", rows)


def conditions_note(conditions: Iterable[RaisedCondition]) -> Note:
    return Note("Conditions", [*map(_condition, conditions)])


def clash_line(clash: Clash) -> str:
    return " against ".join(f'"{text}"' for text in clash.conditions) + f". {clash.why}".rstrip()


def _said(texts: Iterable[str]) -> list[Row]:
    return [Row(text) for text in texts]


def _condition(condition: RaisedCondition) -> Row:
    return Row(
        condition.text,
        by=f"{', '.join(condition.raised_by)}{dissent_round(condition)}",
        blocking=condition.blocking,
        details=[Detail("Also", wording) for wording in condition.also],
        citations=condition.citations,
    )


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
