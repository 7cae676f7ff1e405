"""The verdict in a few sentences: the answer, then its strength, then all that qualifies it."""

from collections.abc import Sequence
from itertools import groupby
from typing import assert_never

from ....models.base import clip, one_line, plural, quantity
from ....models.call import reason_words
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
    """For a caller who reads nothing else."""
    parts = [
        answer(verdict),
        _order(verdict),
        _grade(verdict),
        *absences(brief, rounds, verdict),
        _asks(verdict),
        *reservations(brief, verdict),
    ]
    return " ".join(part for part in parts if part)


def count_in_words(verdict: Verdict) -> str:
    """The count and its strength. It names no seat, so seats may be shown it."""
    parts = [answer(verdict), _order(verdict), _grade(verdict), _overturned(verdict)]
    return " ".join(part for part in parts if part)


def answer(verdict: Verdict) -> str:
    """What won, and by how many seats, in one sentence that names no seat."""
    share = f"{verdict.votes} of {verdict.seats} seats"
    option = _short(verdict.option or verdict.leading or "")
    agreed = f"{share} {_BASIS[verdict.basis or 'debate']}"
    if verdict.stop_reason == "abstained":
        return f"No winner: {len(verdict.abstained)} of {verdict.seats} seats abstained."
    if estimate := verdict.estimate:
        low, high = estimate.widest or (estimate.low, estimate.high)
        span = f"{quantity(low)} to {quantity(high, estimate.unit)}"
        if verdict.option:
            return (
                f"Estimate: {option}{f' (the seats span {span})' if low < high else ''}: {agreed}."
            )
        return (
            f"No agreed estimate: the seats span {span}, and {share} accept the median, {option}."
        )
    if verdict.ranking and verdict.option and verdict.dissent:
        # Its votes may come from seats that put another option first, and so did not agree.
        return f'"{option}" ranks first: against any one other option, at least {share} prefer it.'
    if verdict.ranking and verdict.option:
        return f'"{option}" ranks first: {agreed}.'
    if verdict.ranking:
        cycle = ", and the seats' preferences run in a circle" if verdict.cycles else ""
        return f"No winner: no option has a majority over each other{cycle}."
    match verdict.outcome:
        case "unanimous":
            return f'Unanimous for "{option}": {agreed}.'
        case "majority":
            return f'Majority for "{option}": {agreed}.'
        case "plurality":
            return f'No winner: "{option}" leads with {share}, short of a majority.'
        case "tie":
            return f"No winner: a tie, with {share} for each leading option."
        case "open":
            return "An open question: no vote was taken, so there is no winner."
        case "no_quorum":
            return "No verdict: no round had a quorum."
        case None:
            return "No verdict: require_all asks for every seat."
        case _:
            assert_never(verdict.outcome)


def count_rule(estimate: Estimated) -> str:
    """Says when a seat was counted as agreeing with the median."""
    near = quantity(estimate.tolerance, estimate.unit)
    if estimate.ranges:
        either = f", or within {near} of its value" if estimate.tolerance else ""
        return f"A seat agrees if the median is in its own range{either}."
    if estimate.tolerance:
        return f"A seat agrees if its value is within {near} of the median."
    return "No seat gave a range, so a seat agrees only if it gave that very number."


def absences(brief: Brief, rounds: Sequence[Round], verdict: Verdict) -> list[str]:
    """Who is not in the count, and why."""
    skipped = ", ".join(
        f"{seat} ({reason_words(fault.reason)})" for seat, fault in brief.skipped.items()
    )
    parts = [skipped and f"Skipped: {skipped}.", _missing(brief, rounds)]
    parts += [_not_asked(verdict), _abstained(verdict)]
    if verdict.round and verdict.round != rounds[-1].number:
        parts.append(f"This is round {verdict.round}'s count, the last with a quorum.")
    return [part for part in parts if part]


def reservations(brief: Brief, verdict: Verdict) -> list[str]:
    """What else to know before acting on the count."""
    parts = [_overturned(verdict)]
    dissenting = (condition for vote in verdict.dissent for condition in vote.conditions)
    blocking = sum(condition.blocking for condition in (*verdict.conditions, *dissenting))
    if provisos := len(verdict.provisos):
        parts.append(f"Subject to {plural(provisos, 'blocking condition')}.")
    if others := blocking - provisos:
        whose = " on what the dissenters chose" if verdict.option else ""
        parts.append(f"{plural(others, 'blocking condition')}{whose}.")
    if verdict.clashes:
        parts.append("Some of the conditions cannot all be met.")
    if brief.stand_in:
        parts.append("A demonstration, not advice.")
    return [part for part in parts if part]


def in_order(ranking: Sequence[Placed]) -> str:
    places = groupby(ranking, lambda each: each.place)
    return " > ".join(" = ".join(each.option for each in equals) for _, equals in places)


def _order(verdict: Verdict) -> str:
    return f"The order: {clip(in_order(verdict.ranking), 400)}." if verdict.ranking else ""


def _grade(verdict: Verdict) -> str:
    return f"Strength: {verdict.strength}." if verdict.strength else ""


def _overturned(verdict: Verdict) -> str:
    before = verdict.overturned
    return f'The debate overturned the blind majority for "{_short(before)}".' if before else ""


def _missing(brief: Brief, rounds: Sequence[Round]) -> str:
    """Who cast no ballot in the last round, and why."""
    last = rounds[-1]
    accounted = {*last.present, *last.not_asked}
    absent = [seat.label for seat in brief.seats if seat.label not in accounted]
    if not absent:
        return ""
    reasons = {seat: t.fault.reason for r in rounds for seat, t in r.turns.items() if t.fault}
    verb = "answered" if len(last.answers) == len(last.present) else "voted"
    when = f" in round {last.number}" if last.number > 1 else ""
    names = ", ".join(f"{seat} ({reason_words(reasons[seat])})" for seat in absent)
    return f"{len(last.present)} of {len(brief.seats)} seats {verb}{when}; missing: {names}."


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


def _short(option: str) -> str:
    return clip(one_line(option), 160)
