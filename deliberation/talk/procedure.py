"""The talk procedure: speakers answer, round by round, and nobody votes."""

from collections.abc import Sequence

from ...models.call import Fault, Usage, reason_words
from ...models.journal import keys
from ...models.journal.events import Called, Ended, Resumed, TalkTurn
from ...models.journal.history import History
from ...models.talk import SYNTHESIS, TalkBrief
from ..asking.loop import ask_seat
from ..runtime.run import Run
from .prompts import call_for

_NOTHING_SAID = Fault(reason="empty", message="No speaker answered, so it was not asked.")


async def talk(run: Run) -> Ended:
    brief = run.history.brief(TalkBrief)
    said: list[TalkTurn] = []
    for number in range(1, brief.rounds + 1):
        said += await _hold_round(run, brief, number, said)
    if brief.synthesizer:
        said.append(await _turn(run, brief, SYNTHESIS, 0, said))
    if not any(turn.text for turn in said):
        return Ended(status="failed", message=_failures(said))
    missed = [turn for turn in _closing(said) if turn.failed]
    return (
        Ended(status="partial", message=_failures(missed)) if missed else Ended(status="complete")
    )


async def _hold_round(
    run: Run, brief: TalkBrief, number: int, earlier: list[TalkTurn]
) -> list[TalkTurn]:
    places = range(len(brief.speakers))
    if over_budget(brief, earlier):
        return [_unasked(run, brief, number, place, None) for place in places]
    if brief.mode == "parallel":
        asked = (p for p in places if not _excuse(run.history, number, p, earlier))
        await run.reserve([call_for(brief, number, place, earlier) for place in asked])
        return await run.together(_turn(run, brief, number, place, earlier) for place in places)
    turns: list[TalkTurn] = []
    for place in places:
        turns.append(await _turn(run, brief, number, place, earlier + turns))
    return turns


async def _turn(
    run: Run, brief: TalkBrief, number: int, place: int, heard: list[TalkTurn]
) -> TalkTurn:
    if fault := _excuse(run.history, number, place, heard):
        return _unasked(run, brief, number, place, fault)
    call = call_for(brief, number, place, heard)

    async def speak() -> TalkTurn:
        (reply,) = await ask_seat(run, call, lambda text, prompt: text)
        called = reply.called
        kept = called.fault is None or called.fault.reason == "truncated"
        first = run.history.get(call.key, Called) or called
        tries = [called] if first is called else [first, called]
        return TalkTurn(
            round=number,
            place=place,
            selector=brief.speaker(number, place).selector,
            text=called.text if kept and called.text.strip() else "",
            fault=called.fault,
            usage=_summed([each.usage for each in tries if each.usage]),
            latency_ms=sum(each.latency_ms for each in tries),
        )

    return await run.step(keys.turn(call.key), TalkTurn, speak)


def _unasked(run: Run, brief: TalkBrief, number: int, place: int, fault: Fault | None) -> TalkTurn:
    selector = brief.speaker(number, place).selector
    said = TalkTurn(round=number, place=place, selector=selector, fault=fault, skipped=not fault)
    return run.decide(keys.turn(keys.speaker(number, place)), TalkTurn, lambda: said)


def _excuse(history: History, number: int, place: int, heard: Sequence[TalkTurn]) -> Fault | None:
    """Why a turn is not worth a call."""
    if number == SYNTHESIS:
        return None if any(turn.text for turn in heard) else _NOTHING_SAID
    # A resumed run has today's keys, so it gives every speaker another chance.
    if any(resumed.reopened_round == number for resumed in history.ever(Resumed)):
        return None
    last = next((turn.fault for turn in reversed(heard) if turn.place == place), None)
    return last if last and last.permanent else None


def tokens_used(said: Sequence[TalkTurn]) -> int:
    return sum(turn.usage.input_tokens + turn.usage.output_tokens for turn in said if turn.usage)


def over_budget(brief: TalkBrief, said: Sequence[TalkTurn]) -> bool:
    return brief.token_budget is not None and tokens_used(said) >= brief.token_budget


def _summed(usages: Sequence[Usage]) -> Usage | None:
    names = ("input_tokens", "output_tokens", "reasoning_tokens")
    totals = {name: sum(getattr(usage, name) for usage in usages) for name in names}
    return Usage.model_validate(totals) if usages else None


def _closing(said: Sequence[TalkTurn]) -> list[TalkTurn]:
    """The last round that was held, and the synthesis."""
    last = max(turn.round for turn in said if not turn.skipped)
    return [turn for turn in said if turn.round in (last, SYNTHESIS)]


def _failures(said: Sequence[TalkTurn]) -> str:
    lines = (
        f"{t.selector} failed ({reason_words(t.fault.reason)}): {t.fault.message}"
        for t in said
        if t.fault
    )
    return " ".join(dict.fromkeys(lines))


def reopening(history: History) -> Resumed:
    """Asks again for the failed turns of the last round and the synthesis."""
    said = history.current(TalkTurn)
    if not (said and history.ended and history.ended.status in ("partial", "failed")):
        return Resumed()
    failed = [t for t in (_closing(said) if any(t.text for t in said) else said) if t.failed]
    again = [keys.speaker(turn.round, turn.place) for turn in failed]
    return Resumed(
        reopened_round=min((turn.round for turn in failed if turn.round), default=None),
        superseded=keys.all_within(history.keys, *again),
    )
