"""The economy policy: ask a bare majority first, and the other seats only if it does not agree.

A round that spares a seat is always the last. So every prompt is one that the full panel would
have been sent, and no seat argues against half a round.
"""

from collections.abc import Sequence

from ...models.debate.brief import Brief
from ...models.debate.rounds import Round
from .tally import outcome_of


def asked_first(brief: Brief, earlier: Sequence[Round], invited: Sequence[str]) -> tuple[str, ...]:
    """The seats whose agreement would end the debate. None of them, if all are to be asked."""
    number, rules, seats = len(earlier) + 1, brief.rules, len(brief.seats)
    majority = seats // 2 + 1
    if not brief.economy or number < rules.min_rounds or len(invited) <= majority:
        return ()
    previous = earlier[-1] if earlier else Round(0, (), {})
    could_agree = not earlier or outcome_of(previous.tally, seats).winner
    if number < rules.rounds and not (rules.convergence and could_agree):
        return ()
    support = previous.tally
    order = sorted(invited, key=lambda seat: -support.get(previous.votes.get(seat, ""), 0))
    # A verdict carries the conditions of its own round alone, so whoever blocks is heard again.
    if any(_blocks(previous, seat) for seat in order[majority:]):
        return ()
    # To spare a seat that failed would pass its absence off as a saving.
    if earlier and any(seat not in previous.votes for seat in order[majority:]):
        return ()
    return tuple(order[:majority])


def may_settle(round_: Round) -> bool:
    """Whether the first seats' turns are worth counting. Any doubt goes to the whole panel."""
    return all(
        turn.ballot and not _blocks(round_, seat) for seat, turn in round_.turns.items()
    ) and not any(citation.mark == "refuted" for citation in round_.citations)


def settles(brief: Brief, earlier: Sequence[Round], round_: Round) -> bool:
    """Seats that have all just changed their minds may do so again, if there is a round left."""
    winner = outcome_of(round_.tally, len(brief.seats)).winner
    if winner is None or not earlier or round_.number >= brief.rules.rounds:
        return winner is not None
    return winner == outcome_of(earlier[-1].tally, len(brief.seats)).winner


def _blocks(round_: Round, seat: str) -> bool:
    ballot = round_.ballots.get(seat)
    return ballot is not None and any(condition.blocking for condition in ballot.conditions)
