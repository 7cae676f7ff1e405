"""The economy policy: ask a bare majority first, and the other seats only if it does not agree.

A round that spares a seat is always the last. So every prompt is one that the full panel would
have been sent, and no seat argues against half a round.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from ...models.debate.ballot import SlateEntry
from ...models.debate.brief import Brief
from ...models.journal import keys
from ...models.journal.events import FirstSeatsHeard
from ...models.journal.rounds import Round, rounds_of
from ..runtime.calls import Call
from ..runtime.run import Run
from .counting import count_round
from .rules.tally import outcome_of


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
    # Whoever blocks is heard again, and may then withdraw the condition.
    if any(turn.blocks for seat, turn in previous.turns.items() if seat in order[majority:]):
        return ()
    # To spare a seat that failed would pass its absence off as a saving.
    if earlier and any(seat not in previous.votes for seat in order[majority:]):
        return ()
    return tuple(order[:majority])


async def hear_first(
    run: Run,
    brief: Brief,
    earlier: Sequence[Round],
    slate: Sequence[SlateEntry],
    calls: Sequence[Call],
    hear: Callable[[Sequence[Call]], Awaitable[Round]],
) -> FirstSeatsHeard:
    """Asks the first seats. If they settle the question, theirs is the round's count."""
    number = len(earlier) + 1
    first = rounds_of(run.history)[number - 1].expected
    rest = [call for call in calls if call.seat.label not in first]
    # The cap could bear the whole round. Held on, their share would block a ballot repair.
    run.release(rest)
    round_ = await hear([call for call in calls if call not in rest])
    if _may_settle(round_):
        # This count stands only if they agree, so a clerk that fails here loses nothing.
        key = keys.first_seats(number)
        counted = await count_round(run, key, brief, [*earlier, round_], slate, warn=False)
        if _settles(brief, earlier, replace(round_, counted=counted)):
            spared = tuple(call.seat.label for call in rest)
            return FirstSeatsHeard(round=number, counted=counted, not_asked=spared)
    return FirstSeatsHeard(round=number)


def _may_settle(round_: Round) -> bool:
    """Whether the first seats' turns are worth counting. Any doubt goes to the whole panel."""
    return all(
        seat in round_.ballots and not turn.blocks for seat, turn in round_.turns.items()
    ) and not any(citation.mark == "refuted" for citation in round_.citations)


def _settles(brief: Brief, earlier: Sequence[Round], round_: Round) -> bool:
    """Seats that have all just changed their minds may do so again, if there is a round left."""
    winner = outcome_of(round_.tally, len(brief.seats)).winner
    if winner is None or not earlier or round_.number >= brief.rules.rounds:
        return winner is not None
    return winner == outcome_of(earlier[-1].tally, len(brief.seats)).winner
