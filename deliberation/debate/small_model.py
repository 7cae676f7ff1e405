"""All that is different for the embedded model, which is too small to follow instructions.

It is asked for prose alone, and then which option that prose chose. It is shown no advice, uses no
tools, confirms no join, and is never clerk or synthesizer.
"""

from collections.abc import Sequence
from typing import Any

from ...models.base import one_line
from ...models.call import Prompt
from ...models.debate.brief import Brief
from ...models.seat import Seat
from ..prompting.templates import excerpt, fill, rotated, templates_of
from ..runtime.calls import prompt_for

_ARGUMENT_BYTES = 300
_CONTEXT_BYTES = 2_000


def is_small(seat: Seat) -> bool:
    return seat.stand_in == "embedded"


def turn_prompt(brief: Brief, seat: Seat, arguments: Sequence[str]) -> Prompt:
    reader = brief.seats.index(seat)
    heard = [f"- {excerpt(one_line(a), _ARGUMENT_BYTES)}" for a in rotated(arguments, reader + 1)]
    choices = " or ".join(rotated(brief.options, reader))
    attached = brief.project.attached.attachments if brief.project else ()
    context = "\n".join([brief.context, *(one.text for one in attached)]).strip()
    text = fill(
        templates_of(brief)["demo_turn"],
        context=excerpt(context, _CONTEXT_BYTES),
        peers="\n".join(["The panel said:", *heard]) if heard else "",
        question=brief.question,
        options=choices and f"Choose {choices}. ",
    )
    return prompt_for(seat, text)


def ballot_prompt(brief: Brief, seat: Seat, said: str, shape: dict[str, Any]) -> Prompt:
    text = fill(templates_of(brief)["demo_ballot"], question=brief.question, argument=said)
    return prompt_for(seat, text, form="json", shape=shape, in_role=False)
