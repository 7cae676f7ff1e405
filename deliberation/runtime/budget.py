"""What a call can cost at worst, and what it did cost."""

from dataclasses import dataclass

from ...models.base import dollars
from ...models.call import Completion, Fault, Prompt
from ...models.seat import FREE, Seat

_FRAMING_TOKENS = 32
"""What a provider's chat template adds around the messages."""


class CapReached(Exception):
    """The next stage could pass the cap, so none of it was started."""

    def __init__(self, stage: str, needed: float, spent: float, held: float, cap: float) -> None:
        unconfirmed = f" (and up to {dollars(held)} more, unconfirmed)" if held else ""
        super().__init__(
            f"Spent {dollars(spent)}{unconfirmed} of the {dollars(cap)} cap; "
            f"{stage} could cost up to {dollars(needed)}."
        )


def worst_case(seat: Seat, prompt: Prompt) -> float:
    if seat.tariff is None:
        return 0
    # No tokenizer makes more tokens than there are bytes. A likelier guess would be no bound.
    tokens = len(prompt.system.encode()) + len(prompt.text.encode()) + _FRAMING_TOKENS
    prices = (seat.tariff.base, seat.tariff.at(tokens))
    return max(price.ceiling(tokens, prompt.max_tokens) for price in prices)


@dataclass(frozen=True)
class Cost:
    usd: float | None
    unpriced: bool = False


def cost_of(seat: Seat, reply: Completion | None, fault: Fault | None) -> Cost:
    usage = reply.usage if reply else None
    if usage and usage.charged_usd is not None:
        return Cost(usage.charged_usd)
    if seat.tariff is None:
        return Cost(None, unpriced=True)
    if seat.tariff == FREE:
        return Cost(0)
    if usage:
        return Cost(seat.tariff.at(usage.input_tokens).cost(usage))
    if reply:
        return Cost(None, unpriced=True)
    # A provider goes on generating, and billing, after moot has stopped waiting.
    return Cost(None) if fault and fault.reason == "timeout" else Cost(0)
