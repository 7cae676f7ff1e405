"""When a debate ends."""

from collections.abc import Sequence
from itertools import pairwise

from ...models.debate.brief import StopRules
from ...models.debate.rounds import Round
from ...models.debate.verdict import StopReason
from .tally import has_quorum, outcome_of


def stop_reason(rounds: Sequence[Round], seats: int, rules: StopRules) -> StopReason | None:
    """The first reason that holds after the last of `rounds`."""
    last = rounds[-1]
    if last.not_asked:
        return "economy"
    invited = len(still_invited(last))
    if last.number >= rules.min_rounds:
        if rules.convergence and _agreed(last, seats, invited, rules):
            return "agreed"
        if rules.convergence and _settled(rounds, seats, rules):
            return "settled"
        if _seats_done(last, seats, rules):
            return "seats_done"
    if last.number >= rules.rounds:
        return "max_rounds"
    # No later round could be counted, so none is worth paying for.
    return None if has_quorum(invited, seats) and not _hopeless(last) else "too_few_seats"


def _hopeless(last: Round) -> bool:
    """Nobody answered, and the same prompt would fail in the same way."""
    faults = [turn.fault for turn in last.turns.values() if turn.fault]
    return not last.answers and all(
        fault.permanent or fault.reason in ("too_long", "truncated", "refused") for fault in faults
    )


def still_invited(round_: Round) -> list[str]:
    turns = round_.turns.values()
    return [turn.seat for turn in turns if not (turn.fault and turn.fault.permanent)]


def _agreed(last: Round, seats: int, invited: int, rules: StopRules) -> bool:
    result = outcome_of(last.tally, seats)
    if result.winner is None or result.votes / invited < rules.agreement:
        return False
    # Peers have not yet heard a blocking condition that was raised blind, or of a false quote.
    conditions = (condition for ballot in last.ballots.values() for condition in ballot.conditions)
    refuted = any(citation.mark == "refuted" for citation in last.citations)
    return last.number > 1 or not (refuted or any(condition.blocking for condition in conditions))


def _settled(rounds: Sequence[Round], seats: int, rules: StopRules) -> bool:
    span = max(rules.stable_rounds, 2)
    return len(rounds) >= span and all(
        _unmoved(before, after, seats, rules) for before, after in pairwise(rounds[-span:])
    )


def _unmoved(before: Round, after: Round, seats: int, rules: StopRules) -> bool:
    stability = after.compared.stability if after.compared else {}
    return has_quorum(len(after.answers), seats) and all(
        seat in stability
        and stability[seat] >= rules.similarity
        and before.votes.get(seat) == after.votes.get(seat)
        for seat in after.answers
    )


def _seats_done(last: Round, seats: int, rules: StopRules) -> bool:
    if rules.done_share is None or last.number < max(rules.done_from_round, 2):
        return False
    done = sum(not ballot.continue_debate for ballot in last.ballots.values())
    return has_quorum(len(last.votes), seats) and done / seats >= rules.done_share
