"""The debate procedure: rounds until a stop, then the verdict and the summary.

A round opens, asks its seats at once (turn.py), counts their ballots (counting.py), measures how
far the arguments moved, and closes with a reason to stop or with none (stop.py). Each of those is
a journalled step. On a resume this runs again from the top, and each recorded step gives its old
result for nothing. So nothing here reads a clock, uses randomness or keeps its own state.
"""

from collections.abc import Sequence
from functools import partial

from ...models.base import paragraphs
from ...models.debate.brief import Brief
from ...models.journal import keys
from ...models.journal.events import (
    Compared,
    Concluded,
    Counted,
    DebateTurn,
    Ended,
    FirstSeatsHeard,
    Resumed,
    RoundClosed,
    RoundOpened,
    Summarised,
)
from ...models.journal.history import History
from ...models.journal.rounds import Round, rounds_of
from ..prompting.templates import fill, templates_of
from ..runtime.calls import Call
from ..runtime.recall import earlier_decisions, recall_followed, recall_similar
from ..runtime.run import Run
from . import economy
from .counting import count_round
from .prompts import turn_prompt
from .rules.slate import slate_of
from .rules.stop import still_invited, stop_reason
from .rules.verdict import conclude
from .similarity import close_conditions, compare_round
from .small_model import is_small
from .summary import summarise
from .turn import take_turn


async def debate(run: Run) -> Ended:
    brief = run.history.brief(Brief)
    rounds: list[Round] = []
    while not rounds or rounds[-1].stop is None:
        rounds.append(await _hold_round(run, brief, rounds))

    end = await run.step(keys.VERDICT, Concluded, lambda: _conclude(run, brief, rounds))
    if brief.summarise and end.status != "failed":
        await run.step(keys.SUMMARY, Summarised, lambda: summarise(run, brief, rounds, end.verdict))
    return Ended(status=end.status)


async def _conclude(run: Run, brief: Brief, rounds: Sequence[Round]) -> Concluded:
    close = await close_conditions(run, brief, rounds)
    return conclude(brief, rounds, run.history.precedents, close)


async def _hold_round(run: Run, brief: Brief, earlier: list[Round]) -> Round:
    number = len(earlier) + 1
    last_count = earlier[-1].counted if earlier else None
    slate = last_count.slate if last_count else slate_of(brief.options)
    advice = await advice_for(run, brief, number)

    def so_far() -> list[Round]:
        return rounds_of(run.history)[:number]

    async def hear(calls: Sequence[Call]) -> Round:
        await run.together(
            run.step(keys.turn(c.key), DebateTurn, partial(take_turn, run, brief, number, slate, c))
            for c in calls
        )
        return so_far()[-1]

    async def count() -> Counted:
        return await count_round(run, keys.round_(number), brief, so_far(), slate)

    def close() -> RoundClosed:
        return RoundClosed(round=number, stop=stop_reason(brief, so_far()))

    opening = partial(_opening, run.history, brief, earlier)
    opened = run.decide(keys.opening(number), RoundOpened, opening)
    wanted = set(opened.invited) - set(so_far()[-1].not_asked)
    calls = [
        Call(
            keys.seat(number, place),
            f"round {number}",
            seat,
            turn_prompt(brief, seat, slate, earlier, advice),
        )
        for place, seat in enumerate(brief.seats)
        if seat.label in wanted
    ]
    await run.reserve(calls)
    hear_first = partial(economy.hear_first, run, brief, earlier, slate, calls, hear)
    first = FirstSeatsHeard(round=number)
    if opened.first:
        first = await run.step(keys.first_seats(number), FirstSeatsHeard, hear_first)
    if settled := first.counted:
        run.decide(keys.count(number), Counted, lambda: settled)
    else:
        await run.reserve(calls)
        await hear(calls)
        await run.step(keys.count(number), Counted, count)
    await run.step(keys.comparison(number), Compared, lambda: compare_round(run, so_far()))
    run.decide(keys.closing(number), RoundClosed, close)
    return so_far()[-1]


def _opening(history: History, brief: Brief, earlier: list[Round]) -> RoundOpened:
    number, everyone = len(earlier) + 1, tuple(seat.label for seat in brief.seats)
    # A seat's API key may have been fixed before the resume, so every seat is asked again.
    if number in {resumed.reopened_round for resumed in history.ever(Resumed)}:
        return RoundOpened(round=number, invited=everyone)
    invited = tuple(still_invited(earlier[-1])) if earlier else everyone
    first = economy.asked_first(brief, earlier, invited)
    return RoundOpened(round=number, invited=invited, first=first)


async def advice_for(run: Run, brief: Brief, number: int) -> str:
    """What the seats are told of earlier decisions: the one that is followed, then similar ones."""
    if all(map(is_small, brief.seats)):
        return ""  # Nobody would be shown it, so the result must not say that they were.
    followed = await recall_followed(run, brief)
    similar = await recall_similar(run, brief, brief.question) if brief.advises_in(number) else ""
    templates = templates_of(brief)
    asks = brief.kind != "open" and any(each.label for each in run.history.precedents)
    shown = earlier_decisions(templates, followed, similar)
    return paragraphs(shown, fill(templates["departs"]) if shown and asks else "")


def reopening(history: History) -> Resumed:
    """What a resume does again. If seats were absent, the last round is held again for them."""
    end = history.latest(Concluded)
    if end is None or history.ended != Ended(status=end.status):
        return Resumed()
    last = rounds_of(history)[-1]
    kept = [
        keys.seat(last.number, place)
        for place, seat in enumerate(history.brief(Brief).seats)
        if seat.label in last.present
    ]
    reopened = keys.all_within(history.keys, keys.round_(last.number), keys.END)
    superseded = tuple(key for key in reopened if not keys.within(key, *kept))
    return Resumed(reopened_round=last.number, superseded=superseded)
