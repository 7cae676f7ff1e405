"""What each speaker is shown in a talk."""

from collections.abc import Sequence

from ...models.call import Prompt
from ...models.journal import keys
from ...models.journal.events import TalkTurn
from ...models.talk import SYNTHESIS, TalkBrief
from ..prompting.caching import fixed_length, marked
from ..prompting.templates import excerpt, fill, material, templates_of
from ..replies.thinking import without_thinking
from ..runtime.calls import Call, prompt_for

TURN_BYTES = 50_000
HEARD_BYTES = 400_000
"""The most that is passed on of one turn, and of all turns together."""


def call_for(brief: TalkBrief, number: int, place: int, heard: Sequence[TalkTurn]) -> Call:
    stage = "the synthesis" if number == SYNTHESIS else f"round {number}"
    spoken = [turn for turn in heard if turn.text]
    key = keys.speaker(number, place)
    if number == SYNTHESIS:
        key = keys.synthesis(key, len(spoken))
    seat, prompt = brief.speaker(number, place).seat, _prompt(brief, number, place, spoken)
    return Call(key, "the answer" if brief.alone else stage, seat, prompt, usable_in_part=True)


def _prompt(brief: TalkBrief, number: int, place: int, heard: Sequence[TalkTurn]) -> Prompt:
    speaker, templates = brief.speaker(number, place), templates_of(brief)
    share = min(TURN_BYTES, HEARD_BYTES // max(len(heard), 1))
    turns = (material(heading(t), excerpt(without_thinking(t.text).strip(), share)) for t in heard)
    template = templates["ask" if brief.alone else "synthesis" if number == SYNTHESIS else "talk"]
    fixed = {
        "prompt": brief.prompt,
        "context": material("context", brief.context),
        "speaker": speaker.selector,
        "rounds": brief.rounds,
    }
    changing = {
        "heard": "\n".join(turn for turn in turns if turn),
        "round": number,
        "last": templates["last_round"] if number == brief.rounds else "",
    }
    prompt = prompt_for(speaker.seat, fill(template, **fixed, **changing))
    speaks_again = brief.rounds > 1 and number != SYNTHESIS
    return marked(prompt, fixed_length(template, fixed)) if speaks_again else prompt


def heading(turn: TalkTurn) -> str:
    return f"{turn.selector}, {'synthesis' if turn.round == SYNTHESIS else f'round {turn.round}'}"
