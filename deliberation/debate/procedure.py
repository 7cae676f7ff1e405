"""The debate procedure: rounds until a stop, then the verdict and the summary."""

from dataclasses import replace

from ...models.debate.brief import Brief
from ...models.debate.rounds import Round, rounds_of
from ...models.debate.verdict import StopReason
from ...models.decision import Advice
from ...models.journal import keys
from ...models.journal.events import (
    Compared,
    Concluded,
    Counted,
    DebateTurn,
    Ended,
    FirstSeatsHeard,
    Recalled,
    Resumed,
    RoundClosed,
    RoundOpened,
    Summarised,
)
from ...models.journal.history import History
from ...models.protocols import Memory
from ..runtime.calls import Call
from ..runtime.recall import recall_as
from ..runtime.run import Run
from . import economy
from .counting import count_round
from .prompts import earlier_decisions, turn_prompt
from .similarity import compare_rounds
from .slate import slate_of
from .stop import still_invited, stop_reason
from .summary import summarise, synthesizers
from .turn import take_turn
from .verdict import conclude


async def debate(run: Run) -> Ended:
    brief = run.history.brief(Brief)
    rounds: list[Round] = []
    while not rounds or rounds[-1].stop is None:
        rounds.append(await _hold_round(run, brief, rounds))

    advised = any(recalled.advice.precedents for recalled in run.history.standing(Recalled))
    end = run.decide(keys.VERDICT, Concluded, lambda: conclude(brief, rounds, advised))

    if end.status != "failed":
        await run.step(keys.SUMMARY, Summarised, lambda: summarise(run, brief, rounds, end.verdict))
    return Ended(status=end.status)


async def _hold_round(run: Run, brief: Brief, earlier: list[Round]) -> Round:
    number = len(earlier) + 1
    key = keys.round_(number)
    previous = next((round_ for round_ in reversed(earlier) if round_.answers), None)
    slate = (
        earlier[-1].counted.slate if earlier and earlier[-1].counted else slate_of(brief.options)
    )
    advice = await _advice(run, brief, number)

    def so_far() -> list[Round]:
        return rounds_of(run.history)[:number]

    async def turn(call: Call) -> DebateTurn:
        return await run.step(
            keys.turn(call.key), DebateTurn, lambda: take_turn(run, brief, number, slate, call)
        )

    async def count(key: str = key) -> Counted:
        clerk = next(iter(synthesizers(brief, so_far())), None)
        return await count_round(run, key, brief, so_far()[-1], slate, clerk)

    async def sound() -> FirstSeatsHeard:
        rest = [call for call in calls if call.seat.label not in opened.first]
        # The cap could bear the whole round. Held on, their share would block a ballot repair.
        run.release(rest)
        await run.together(turn(call) for call in calls if call not in rest)
        if economy.may_settle(so_far()[-1]):
            counted = await count(keys.first_seats(number))
            if economy.settles(brief, earlier, replace(so_far()[-1], counted=counted)):
                spared = tuple(call.seat.label for call in rest)
                return FirstSeatsHeard(round=number, counted=counted, not_asked=spared)
        return FirstSeatsHeard(round=number)

    async def compare() -> Compared:
        current = so_far()[-1]
        return await run.with_embedder(lambda embedder: compare_rounds(embedder, current, previous))

    opened = run.decide(
        keys.opening(number), RoundOpened, lambda: _opening(run.history, brief, earlier)
    )
    wanted = set(opened.invited) - set(so_far()[-1].not_asked)
    calls = [
        Call(
            keys.seat(number, place),
            f"round {number}",
            seat,
            turn_prompt(brief, seat, number, slate, previous, advice),
        )
        for place, seat in enumerate(brief.seats)
        if seat.label in wanted
    ]
    await run.reserve(calls)
    if opened.first and (
        settled := (await run.step(keys.first_seats(number), FirstSeatsHeard, sound)).counted
    ):
        run.decide(keys.count(number), Counted, lambda: settled)
    else:
        await run.reserve(calls)
        await run.together(turn(call) for call in calls)
        await run.step(keys.count(number), Counted, count)
    await run.step(keys.comparison(number), Compared, compare)
    run.decide(
        keys.closing(number),
        RoundClosed,
        lambda: RoundClosed(round=number, stop=_stop(brief, so_far())),
    )
    return so_far()[-1]


def _opening(history: History, brief: Brief, earlier: list[Round]) -> RoundOpened:
    number, everyone = len(earlier) + 1, tuple(seat.label for seat in brief.seats)
    # A resumed run has today's keys, so it gives every seat another chance.
    if number in {resumed.reopened_round for resumed in history.ever(Resumed)}:
        return RoundOpened(round=number, invited=everyone)
    invited = tuple(still_invited(earlier[-1])) if earlier else everyone
    first = economy.asked_first(brief, earlier, invited)
    return RoundOpened(round=number, invited=invited, first=first)


def _stop(brief: Brief, rounds: list[Round]) -> StopReason | None:
    if brief.require_all and len(rounds[-1].present) < len(brief.seats):
        return "too_few_seats"
    return stop_reason(rounds, len(brief.seats), brief.rules)


async def _advice(run: Run, brief: Brief, number: int) -> str:
    """What the seats are told of earlier decisions: the one that is followed, then similar ones."""
    # The embedded model is shown no advice, so the result must not say that it was.
    if all(seat.stand_in == "embedded" for seat in brief.seats):
        return ""
    followed = brief.follows or ""
    besides = (followed, run.id)  # A resumed run may already have left a decision.

    def similar(memory: Memory) -> Advice:
        return memory.advise(
            brief.question, stand_in=brief.stand_in, project=brief.memory_project, besides=besides
        )

    told: dict[str, str] = {}
    if followed:
        told["follows"] = await recall_as(run, keys.FOLLOWS, lambda memory: memory.recall(followed))
    if brief.advice_from_round is not None and number >= brief.advice_from_round:
        told["advice"] = await recall_as(run, keys.ADVICE, similar)
    return earlier_decisions(brief, **told)


def reopening(history: History) -> Resumed:
    """How a run goes on. One that ended short of seats holds its last round again, for those."""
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
