"""The review procedure: find, merge, check.

Round 1 is blind. Every seat reads every part of the change, and lists its findings (turns.py).
Code merges those that are one (merging.py). A finding that two seats made apart needs no more
support, so round 2 is held only for the blocking findings that one seat made alone: the others
check each against the code. Code then gives each finding its standing (findings.py), and decides
the gate (gate.py).

A seat's turns on the parts are folded into one debate turn a round. So the count, the verdict, the
summary and every view of a debate serve a review too.
"""

from collections.abc import Mapping, Sequence
from functools import partial

from ...models.debate.verdict import StopReason, Verdict
from ...models.findings import Group
from ...models.journal import keys
from ...models.journal.events import (
    Compared,
    Concluded,
    Counted,
    DebateTurn,
    Ended,
    FindingsMerged,
    Gated,
    PartTurn,
    Resumed,
    RoundClosed,
    RoundOpened,
    Summarised,
)
from ...models.journal.history import History
from ...models.journal.rounds import Round, rounds_of
from ...models.review.brief import ReviewBrief
from ..debate.counting import count_round
from ..debate.procedure import advice_for
from ..debate.similarity import compare_round
from ..debate.slate import slate_of
from ..debate.stop import stop_reason
from ..debate.summary import summarise
from ..debate.tally import has_quorum
from ..debate.verdict import conclude
from ..runtime.calls import Call
from ..runtime.run import Run
from .findings import findings_of, needs_check, since_of
from .gate import coverage_of, gate_of
from .headline import headline
from .merging import merge
from .prompts import blind_prompt, check_prompt
from .turns import folded, take_part_turn

BLIND, CHECK = 1, 2

Calls = Mapping[int, Sequence[Call]]
"""A round's calls, by part."""


async def review(run: Run) -> Ended:
    brief = run.history.brief(ReviewBrief)
    groups: Sequence[Group] = ()
    if brief.parts:
        groups = await _hold(run, brief, BLIND, await _blind_calls(run, brief), ())
        if rounds_of(run.history)[0].stop is None:
            groups = await _hold(run, brief, CHECK, await _check_calls(run, brief, groups), groups)

    rounds, turns = rounds_of(run.history), run.history.standing(PartTurn)
    gated = run.decide(keys.GATE, Gated, partial(_gated, brief, rounds, turns, groups))
    end = run.decide(keys.VERDICT, Concluded, partial(_conclude, run.history, groups, gated))
    if rounds and end.status != "failed":
        await run.step(keys.SUMMARY, Summarised, lambda: summarise(run, brief, rounds, end.verdict))
    return Ended(status=end.status)


async def _blind_calls(run: Run, brief: ReviewBrief) -> Calls:
    advice = await advice_for(run, brief, BLIND)
    return {
        part: [
            Call(
                keys.part(BLIND, n, part), "round 1", seat, blind_prompt(brief, part, seat, advice)
            )
            for n, seat in enumerate(brief.seats)
        ]
        for part in range(len(brief.parts))
    }


async def _check_calls(run: Run, brief: ReviewBrief, groups: Sequence[Group]) -> Calls:
    """A seat that missed some of the change is not asked: its vote could not be counted."""
    advice, present = await advice_for(run, brief, CHECK), rounds_of(run.history)[0].present
    parts = sorted({group.mentions[0].part for group in groups if needs_check(group)}) or [0]
    said = {
        (each.turn.seat, each.part): each.turn
        for each in run.history.standing(PartTurn)
        if each.turn.round == BLIND
    }
    return {
        part: [
            Call(
                keys.part(CHECK, place, part),
                "round 2",
                seat,
                check_prompt(brief, part, seat, advice, groups, said[seat.label, part]),
            )
            for place, seat in enumerate(brief.seats)
            if seat.label in present
        ]
        for part in parts
    }


async def _hold(
    run: Run, brief: ReviewBrief, number: int, calls: Calls, groups: Sequence[Group]
) -> Sequence[Group]:
    """Holds a round, and returns the findings as they then are."""
    history = run.history
    invited = tuple(dict.fromkeys(call.seat.label for own in calls.values() for call in own))
    run.decide(
        keys.opening(number), RoundOpened, lambda: RoundOpened(round=number, invited=invited)
    )
    await _hear(run, brief, number, calls)

    def so_far() -> list[Round]:
        return rounds_of(history)[:number]

    async def count() -> Counted:
        slate = slate_of(brief.options)
        return await count_round(run, keys.round_(number), brief, so_far(), slate)

    async def merged() -> FindingsMerged:
        turns = [each for each in history.standing(PartTurn) if each.turn.round == number]
        turns.sort(key=lambda each: (each.part, invited.index(each.turn.seat)))
        mentions = [mention for each in turns for mention in each.mentions]
        found = await run.with_embedder(lambda embedder: merge(embedder, brief, groups, mentions))
        return FindingsMerged(round=number, groups=found)

    await run.step(keys.count(number), Counted, count)
    await run.step(keys.comparison(number), Compared, lambda: compare_round(run, so_far()))
    after = (await run.step(keys.merging(number), FindingsMerged, merged)).groups
    run.decide(
        keys.closing(number),
        RoundClosed,
        lambda: RoundClosed(round=number, stop=_stop(brief, so_far(), after)),
    )
    return after


async def _hear(run: Run, brief: ReviewBrief, number: int, calls: Calls) -> None:
    """The cap is held part by part, so that what one part did not use is there for the next."""
    heard: dict[str, list[PartTurn]] = {seat.label: [] for seat in brief.seats}

    def fold(seat: str) -> DebateTurn:
        turns = [each for each in run.history.standing(PartTurn) if each.turn.seat == seat]
        merged = run.history.get(keys.merging(BLIND), FindingsMerged)
        return folded(number, turns, merged.groups if merged else ())

    async def hear_seat(part: int, call: Call) -> None:
        take = partial(take_part_turn, run, brief, number, part, call)
        own = heard[call.seat.label]
        own.append(await run.step(keys.turn(call.key), PartTurn, take))
        if len(own) == len(calls):
            key = keys.turn(keys.seat(number, brief.seats.index(call.seat)))
            run.decide(key, DebateTurn, partial(fold, call.seat.label))

    async def hear_part(part: int) -> None:
        await run.reserve(calls[part])
        await run.together(hear_seat(part, call) for call in calls[part])

    await run.together(map(hear_part, calls))


def _stop(
    brief: ReviewBrief, rounds: Sequence[Round], groups: Sequence[Group]
) -> StopReason | None:
    last, reason = rounds[-1], stop_reason(brief, rounds)
    if reason in ("too_few_seats", "abstained") or last.number >= brief.rules.rounds:
        return "checked" if reason == "max_rounds" and last.number == CHECK else reason
    if not has_quorum(len(last.present), len(brief.seats)):
        return "too_few_seats"
    if brief.rules.min_rounds > BLIND or any(map(needs_check, groups)):
        return None
    return reason or "checked"


def _gated(
    brief: ReviewBrief, rounds: Sequence[Round], turns: Sequence[PartTurn], groups: Sequence[Group]
) -> Gated:
    findings, coverage = findings_of(brief, groups, turns), coverage_of(brief, turns)
    return Gated(
        gate=gate_of(brief, rounds, findings, coverage),
        coverage=coverage,
        since=since_of(brief, groups, coverage),
    )


def _conclude(history: History, groups: Sequence[Group], gated: Gated) -> Concluded:
    brief, rounds = history.brief(ReviewBrief), rounds_of(history)
    end = Concluded(verdict=Verdict(headline="", seats=len(brief.seats)), status="complete")
    if rounds:
        end = conclude(brief, rounds, history.precedents)
    findings = findings_of(brief, groups, history.standing(PartTurn))
    verdict = end.verdict.model_copy(update={"conditions": findings})
    verdict = verdict.model_copy(update={"headline": headline(brief, rounds, verdict, gated)})
    return Concluded(verdict=verdict, status=end.status)


def reopening(history: History) -> Resumed:
    """A review that ended short of seats asks them again, for the parts that they missed.

    If they missed the blind pass, the checks are made anew too: the findings may now differ.
    """
    end, turns = history.latest(Concluded), history.standing(PartTurn)
    missed = [each.turn.round for each in turns if each.turn.fault]
    if end is None or history.ended != Ended(status=end.status) or not missed:
        return Resumed()
    number = min(missed)
    places = {seat.label: place for place, seat in enumerate(history.brief(ReviewBrief).seats)}
    kept = [
        keys.part(number, places[each.turn.seat], each.part)
        for each in turns
        if each.turn.round == number and not each.turn.fault
    ]
    reopened = keys.all_within(history.keys, keys.round_(number), keys.round_(CHECK), keys.END)
    superseded = tuple(key for key in reopened if not keys.within(key, *kept))
    return Resumed(reopened_round=number, superseded=superseded)
