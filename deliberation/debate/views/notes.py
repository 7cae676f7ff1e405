"""What is said of a verdict, as the rows that the terminal, the transcript and the viewer share."""

from collections.abc import Iterable, Iterator

from ....models.api.results import Result
from ....models.base import quantity
from ....models.debate.verdict import Clash, Dissent, RaisedCondition, Summary, Verdict, VoteChange
from ....models.decision import Decision
from ...render.rows import Detail, Note, Row, absences_note, own_rows
from ..rules.headline import in_order
from .phrases import dissent_round


def debate_notes(result: Result) -> list[Note]:
    """All that a reader needs after the account, in the order in which to read it."""
    notes = [
        *verdict_notes(result.verdict),
        Note("Orders that differ", list(_other_orders(result))),
        Note("What changed whose mind", [_change(each, result) for each in result.verdict.changed]),
        absences_note(result.absent),
    ]
    return [note for note in notes if note.rows]


def verdict_notes(held: Verdict | Decision) -> list[Note]:
    cycles = held.cycles if isinstance(held, Verdict) else []
    leads = held.outcome in ("unanimous", "majority", "plurality")
    notes = [
        Note("Estimate", own_rows(_estimate(held))),
        Note("Ranking", own_rows(f"Place {each.place}: {each.option}" for each in held.ranking)),
        Note("In a circle", own_rows(", ".join(cycle) for cycle in cycles)),
        Note("Dissent" if leads else "The sides", [*map(_dissent, held.dissent)]),
        Note("Conditions", [*map(_condition, held.conditions)], numbered=True),
        Note("Conditions that clash", own_rows(map(clash_line, held.clashes))),
        Note("Questions for you", [Row(q.text, by=", ".join(q.asked_by)) for q in held.questions]),
        Note("Revisit if", _said(held.revisit_if)),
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


def clash_line(clash: Clash) -> str:
    return " against ".join(f'"{text}"' for text in clash.conditions) + f". {clash.why}".rstrip()


def _said(texts: Iterable[str]) -> list[Row]:
    return [Row(text) for text in texts]


def _dissent(vote: Dissent) -> Row:
    return Row(
        vote.rationale,
        vote.participant,
        f'voted for "{vote.option}"{dissent_round(vote)}.',
        details=[Detail(*term) for term in vote.terms],
        citations=[cited for condition in vote.conditions for cited in condition.citations],
    )


def _other_orders(result: Result) -> Iterator[Row]:
    """Of the seats that agree on the first place of a ranking, and differ below it."""
    verdict = result.verdict
    dissenters = {vote.participant for vote in verdict.dissent}
    for cast in result.voting_result.votes_by_round if verdict.ranking else ():
        differs = cast.vote.option != in_order(verdict.ranking)
        if cast.round == verdict.round and differs and cast.participant not in dissenters:
            yield Row(cast.vote.rationale, cast.participant, f'ranked "{cast.vote.option}".')


def _change(change: VoteChange, result: Result) -> Row:
    """With the reason that the seat gave as it moved."""
    own = (c for c in result.voting_result.votes_by_round if c.participant == change.participant)
    moved = next(cast for cast in own if (cast.counted_as or cast.vote.option) == change.after)
    lead = f'moved from "{change.before}" to "{change.after}" in round {moved.round}.'
    return Row(moved.vote.rationale, change.participant, lead)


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
