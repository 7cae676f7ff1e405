"""A dry run: every call of a talk, as if each turn were as long as any that is passed on."""

from collections.abc import Iterator

from ...models.journal.events import TalkTurn
from ...models.talk import SYNTHESIS, TalkBrief
from ..runtime.calls import Call
from ..runtime.pricing import Asks
from .prompts import TURN_BYTES, call_for


def talk_stages(brief: TalkBrief) -> Iterator[tuple[str, Asks]]:
    longest, said = "x" * TURN_BYTES, list[TalkTurn]()
    turns = dict.fromkeys(range(1, brief.rounds + 1), brief.speakers)
    if brief.synthesizer:
        turns[SYNTHESIS] = (brief.synthesizer,)
    for number, speakers in turns.items():
        before, calls = list(said), list[Call]()
        for place, speaker in enumerate(speakers):
            heard = before if brief.mode == "parallel" else said
            calls.append(call_for(brief, number, place, heard))
            turn = TalkTurn(round=number, place=place, selector=speaker.selector, text=longest)
            said.append(turn)
        asks = [(call.seat, call.prompt) for call in calls]
        yield calls[0].stage, asks
        yield f"{calls[0].stage}, again if empty", asks
