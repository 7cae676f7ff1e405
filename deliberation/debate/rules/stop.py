"""When a debate ends."""

from collections.abc import Sequence
from itertools import pairwise

from ....models.debate.brief import Brief, StopRules
from ....models.debate.verdict import StopReason
from ....models.journal.rounds import Round
from ....models.wording.compare import canonical
from .kinds import kind_of
from .tally import has_quorum, most_abstain


def stop_reason(brief: Brief, rounds: Sequence[Round]) -> StopReason | None:
    """The first reason that holds after the last of `rounds`."""
    last, rules, seats = rounds[-1], brief.rules, len(brief.seats)
    if brief.require_all and len(last.present) < seats:
        return "too_few_seats"
    if last.not_asked:
        return "economy"
    if most_abstain(last, seats):
        return "abstained"  # Only the caller can answer them.
    invited = len(still_invited(last))
    if last.number >= rules.min_rounds:
        if rules.convergence and _agreed(brief, rounds, invited):
            return "agreed"
        if rules.convergence and _settled(brief, rounds):
            return "settled"
        if _seats_done(last, seats, rules):
            return "seats_done"
    if last.number >= rules.rounds:
        return "max_rounds"
    # No later round could be counted, so none is worth paying for.
    return None if has_quorum(invited, seats) and not _hopeless(last) else "too_few_seats"


def _hopeless(last: Round) -> bool:
    """Whether nobody answered, and the same prompt would fail again in the same way."""
    faults = [turn.fault for turn in last.turns.values() if turn.fault]
    return not last.answers and all(
        fault.permanent or fault.reason in ("too_long", "truncated", "refused") for fault in faults
    )


def still_invited(round_: Round) -> list[str]:
    turns = round_.turns.values()
    return [turn.seat for turn in turns if not (turn.fault and turn.fault.permanent)]


def _agreed(brief: Brief, rounds: Sequence[Round], invited: int) -> bool:
    kind, last = kind_of(brief), rounds[-1]
    if kind.count(last).winner is None:
        return False
    if len(kind.agreeing(last)) / invited < brief.rules.agreement:
        return False
    if last.number > 1:
        return not _terms_are_open(*rounds[-2:])
    # After round 1, go on if there is a blocking condition or a false quote for peers to hear.
    refuted = any(citation.mark == "refuted" for citation in last.citations)
    return not (refuted or any(turn.blocks for turn in last.turns.values()))


def _terms_are_open(before: Round, last: Round) -> bool:
    """Whether seats that vote alike need another round on their blocking conditions.

    Conditions that differ, or are new, may clash or may only be reworded. Code cannot tell which,
    so there is another round if a seat with such a condition asks for one.
    """
    blockers = [ballot for seat, ballot in last.ballots.items() if last.turns[seat].blocks]
    terms = {frozenset(canonical(c.text) for c in b.conditions if c.blocking) for b in blockers}
    unheard = not any(turn.blocks for turn in before.turns.values())
    return (len(terms) > 1 or unheard) and any(ballot.continue_debate for ballot in blockers)


def _settled(brief: Brief, rounds: Sequence[Round]) -> bool:
    span, kind = max(brief.rules.stable_rounds, 2), kind_of(brief)
    return len(rounds) >= span and all(
        has_quorum(len(after.answers), kind.seats) and kind.has_settled(before, after)
        for before, after in pairwise(rounds[-span:])
    )


def _seats_done(last: Round, seats: int, rules: StopRules) -> bool:
    if rules.done_share is None or last.number < max(rules.done_from_round, 2):
        return False
    ballots = [turn.ballot for turn in last.turns.values() if turn.ballot]
    done = sum(not ballot.continue_debate for ballot in ballots)
    return has_quorum(len(ballots), seats) and done / seats >= rules.done_share
