"""Refuses a seat that could spend what the cap cannot count."""

from collections.abc import Sequence

from ...adapters.registry import Adapters
from ...models.base import dollars
from ...models.errors import BadRequest
from ...models.seat import Seat


def refuse_unpriced(
    seats: Sequence[Seat],
    cap: float | None,
    adapters: Adapters,
    waiver: str = "allow_unpriced (--allow-unpriced)",
) -> None:
    """A cap means nothing for a seat whose cost is unknown."""
    unpriced = [
        f"{seat.label} (model {seat.model})"
        for seat in seats
        # A seat that cannot be reached cannot spend, and is better reported for its real fault.
        if seat.billing == "metered"
        and seat.tariff is None
        and not adapters.get(seat.adapter).problem()
    ]
    if cap is not None and (names := ", ".join(dict.fromkeys(unpriced))):
        raise BadRequest(
            f"No price is known for {names}, so the {dollars(cap)} "
            "cap cannot hold. Give the seat a `price: {input: ..., output: ...}` (USD per million "
            f"tokens) in the config, or accept the risk with {waiver}.",
            "unpriced",
            seats=names,
        )
