"""What a call can cost at worst, and what it did cost."""

import math
from dataclasses import dataclass

from ...models.base import dollars
from ...models.call import Completion, Fault, Image, Prompt, Usage
from ...models.seat import FREE, Seat

_FRAMING_TOKENS = 32
"""What a provider's chat template adds around the messages."""
_LONGEST_TOKEN = 128
"""In characters. No vocabulary has a longer one."""
_GEMINI_PART = 32_768
"""The output tokens after which Gemini may end a request, and go on in another."""


class CapReached(Exception):
    """The next stage could pass the cap, so none of it was started."""

    def __init__(self, stage: str, needed: float, spent: float, held: float, cap: float) -> None:
        unconfirmed = f" (and up to {dollars(held)} more, unconfirmed)" if held else ""
        super().__init__(
            f"Spent {dollars(spent)}{unconfirmed} of the {dollars(cap)} cap; "
            f"{stage} could cost up to {dollars(needed)}, "
            f"which needs a cap of {cap_for(spent + held + needed)}."
        )


def cap_for(usd: float) -> str:
    """Rounded up, so that the figure can be given as it is."""
    return dollars(math.ceil(round(usd * 100, 10)) / 100)


def worst_case(seat: Seat, prompt: Prompt, room: int | None = None) -> float:
    """`room` stands in for the prompt's `max_tokens`."""
    if seat.tariff is None:
        return 0
    # No tokenizer makes more tokens than there are bytes. A likelier guess would be no bound.
    tokens = len(prompt.system.encode()) + len(prompt.text.encode()) + _FRAMING_TOKENS
    tokens += sum(_image_tokens(seat, image) for image in prompt.images)
    output = prompt.max_tokens if room is None else room
    if "gemini" in (seat.model or ""):
        # Each further part of a long answer reads the prompt and the answer so far again.
        tokens += (output - 1) // _GEMINI_PART * (tokens + output)
    if seat.overhead:
        tokens += seat.overhead.input_tokens
        output = max(output, seat.overhead.longest_reply)
    prices = (seat.tariff.base, seat.tariff.at(tokens))
    return max(price.ceiling(tokens, output) for price in prices)


def _image_tokens(seat: Seat, image: Image) -> int:
    """More than a maker's flat rate for an image, and its rate by area, together."""
    if "4o-mini" in (seat.model or ""):
        return 50_000  # It counts 33 times as many tokens for an image as its kin do.
    return 3_000 + image.pixels // 400


@dataclass(frozen=True)
class CallCost:
    usd: float | None
    unpriced: bool = False
    usage: Usage | None = None
    """What the provider said, if it can be believed."""


def cost_of(seat: Seat, reply: Completion | None, fault: Fault | None) -> CallCost:
    told = reply.usage if reply else None
    usage = told if told and reply and _can_be_true(told, reply.text, fault) else None
    # A gateway charges nothing for a call that the maker bills to the user's own key.
    if told and told.charged_usd is not None and 0 < told.charged_usd < math.inf:
        return CallCost(told.charged_usd, usage=usage)
    if seat.tariff is None:
        return CallCost(None, unpriced=True, usage=usage)
    if seat.tariff == FREE:
        return CallCost(0, usage=usage)
    if usage:
        return CallCost(seat.tariff.at(usage.input_tokens).cost(usage), usage=usage)
    if reply:
        return CallCost(None, unpriced=True)
    # A provider goes on generating, and billing, after moot has stopped waiting.
    return CallCost(None) if fault and fault.reason == "timeout" else CallCost(0)


def _can_be_true(usage: Usage, text: str, fault: Fault | None) -> bool:
    """A count that was left out arrives as 0, so this finds those too."""
    parts = (usage.cache_read_tokens, usage.cache_write_tokens, usage.reasoning_tokens)
    may_be_silent = fault is not None and fault.reason in ("empty", "refused")
    least_output = max(len(text.strip()) / _LONGEST_TOKEN, 0 if may_be_silent else 1)
    return (
        min(parts) >= 0
        and usage.input_tokens >= max(usage.cache_read_tokens + usage.cache_write_tokens, 1)
        and usage.output_tokens >= max(usage.reasoning_tokens, least_output)
    )
