"""The verdict in a few sentences. What is missing comes before what was decided."""

from collections.abc import Sequence
from itertools import groupby
from typing import assert_never

from ....models.base import clip, one_line, plural, quantity
from ....models.debate.brief import Brief
from ....models.debate.verdict import Basis, Estimated, Placed, Verdict
from ....models.journal.rounds import Round

_BASIS: dict[Basis, str] = {
    "blind": "agreed blind",
    "precedent": "agreed with precedent in hand",
    "debate": "agreed after debate",
}
_QUESTIONS = 3


def headline(brief: Brief, rounds: Sequence[Round], verdict: Verdict) -> str:
    skipped = ", ".join(f"{seat} ({fault.reason})" for seat, fault in brief.skipped.items())
    parts = [skipped and f"Skipped: {skipped}.", missing(brief, rounds)]
    parts += [_not_asked(verdict), _abstained(verdict), finding(verdict)]
    parts += [_asks(verdict), trust(verdict)]
    if verdict.round and verdict.round != rounds[-1].number:
        parts.append(f"This is round {verdict.round}'s count, the last with a quorum.")
    dissenting = (condition for vote in verdict.dissent for condition in vote.conditions)
    blocking = sum(condition.blocking for condition in (*verdict.conditions, *dissenting))
    if provisos := len(verdict.provisos):
        parts.append(f"Subject to {plural(provisos, 'blocking condition')}.")
    if others := blocking - provisos:
        raised = "blocking condition" if verdict.option is None else "dissenting blocking condition"
        parts.append(f"{plural(others, raised)}.")
    if verdict.clashes:
        parts.append("Some of the conditions cannot all be met.")
    if brief.stand_in:
        parts.append("A demonstration, not advice.")
    return " ".join(part for part in parts if part)


def _not_asked(verdict: Verdict) -> str:
    against = {dissent.participant for dissent in verdict.dissent}
    names = ", ".join(
        f"{seat}{' (had dissented)' * (seat in against)}" for seat in verdict.not_asked
    )
    when = f" in round {verdict.round}" if verdict.round != 1 else ""
    return names and f"Not asked{when}: {names}."


def _abstained(verdict: Verdict) -> str:
    some = verdict.abstained and verdict.stop_reason != "abstained"
    return f"Abstained: {', '.join(verdict.abstained)}." if some else ""


def _asks(verdict: Verdict) -> str:
    if verdict.stop_reason != "abstained" or not verdict.questions:
        return ""
    shown, more = verdict.questions[:_QUESTIONS], len(verdict.questions[_QUESTIONS:])
    asked = " ".join(clip(one_line(question.text), 200) for question in shown)
    return f"They ask: {asked}" + (f" (And {more} more.)" if more else "")


def trust(verdict: Verdict) -> str:
    grade = f"Strength: {verdict.strength}." if verdict.strength else ""
    if verdict.overturned is None:
        return grade
    overturned = f'The debate overturned the blind majority for "{_short(verdict.overturned)}".'
    return f"{grade} {overturned}".strip()


def _short(option: str) -> str:
    return clip(one_line(option), 160)


def missing(brief: Brief, rounds: Sequence[Round]) -> str:
    """Who cast no ballot in the last round, and why."""
    last = rounds[-1]
    accounted = {*last.present, *last.not_asked}
    absent = [seat.label for seat in brief.seats if seat.label not in accounted]
    if not absent:
        return ""
    reasons = {seat: t.fault.reason for r in rounds for seat, t in r.turns.items() if t.fault}
    verb = "answered" if len(last.answers) == len(last.present) else "voted"
    when = f" in round {last.number}" if last.number > 1 else ""
    names = ", ".join(f"{seat} ({reasons[seat]})" for seat in absent)
    return f"{len(last.present)} of {len(brief.seats)} seats {verb}{when}; missing: {names}."


def finding(verdict: Verdict) -> str:
    """The count in a sentence that names no seat."""
    share = f"{verdict.votes} of {verdict.seats} seats"
    option = _short(verdict.option or verdict.leading or "")
    basis = _BASIS[verdict.basis or "debate"]
    if verdict.stop_reason == "abstained":
        return f"No winner: {len(verdict.abstained)} of {verdict.seats} seats abstained."
    if estimate := verdict.estimate:
        spread = f"{quantity(estimate.low)} to {quantity(estimate.high, estimate.unit)}"
        figures = f"the median is {option}, and the seats range from {spread}"
        return _estimated(estimate, figures, share, basis if verdict.option else None)
    if verdict.ranking:
        return _ranked(verdict, share, basis)
    match verdict.outcome:
        case "unanimous":
            return f'Unanimous for "{option}": {share} {basis}.'
        case "majority":
            return f'Majority for "{option}": {share} {basis}.'
        case "plurality":
            return f'No winner: "{option}" leads with {share}, short of a majority.'
        case "tie":
            return f"No winner: a tie, with {share} for each leading option."
        case "open":
            return "An open question: no vote was taken, so there is no winner."
        case "no_quorum" | None:
            return "No verdict: no round had a quorum."
        case _:
            assert_never(verdict.outcome)


def _estimated(estimate: Estimated, figures: str, share: str, basis: str | None) -> str:
    """Says by which rule the seats agreed. There is no `basis` if too few did."""
    near = quantity(estimate.tolerance, estimate.unit)
    if estimate.ranges:
        either = f", or within {near} of their value" if estimate.tolerance else ""
        agreed = f"in that the median is in their own range{either}"
        few = f"have it in their own range{either}"
    elif estimate.tolerance:
        agreed, few = f"to within {near}", f"are within {near} of it"
    else:
        agreed, few = "on that very number", "gave that number, and none gave a range"
    if basis:
        return f"Estimate: {figures}. {share} {basis}, {agreed}."
    return f"No agreed estimate: {figures}. Only {share} {few}."


def _ranked(verdict: Verdict, share: str, basis: str) -> str:
    order = clip(in_order(verdict.ranking), 400)
    if verdict.outcome == "unanimous":
        return f"Unanimous for the order {order}: {share} {basis}."
    cycle = " The seats' preferences run in a circle." if verdict.cycles else ""
    if verdict.option is None:
        return f"No winner: no option has a majority over each other. The order: {order}.{cycle}"
    return (
        f"Ranking by Schulze's method: {order}. "
        f'At least {share} put "{_short(verdict.option)}" above each other option.{cycle}'
    )


def in_order(ranking: Sequence[Placed]) -> str:
    places = groupby(ranking, lambda each: each.place)
    return " > ".join(" = ".join(each.option for each in equals) for _, equals in places)
