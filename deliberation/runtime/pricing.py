"""A dry run: the most that a procedure's stages could cost."""

from collections.abc import Iterator, Sequence

from ...models.api.results import Estimate, Stage
from ...models.base import total_usd
from ...models.call import Prompt
from ...models.seat import Seat
from .budget import worst_case

Asks = Sequence[tuple[Seat, Prompt]]


def estimate(
    stages: Iterator[tuple[str, Asks]], max_usd: float | None, warnings: Sequence[str]
) -> Estimate:
    named = [(name, asks) for name, asks in stages if asks]
    every = [ask for _, asks in named for ask in asks]
    return Estimate(
        worst_case_usd=_price(every),
        calls=len(every),
        stages=[Stage(name=n, calls=len(asks), worst_case_usd=_price(asks)) for n, asks in named],
        unpriced=list(dict.fromkeys(seat.label for seat, _ in every if seat.tariff is None)),
        max_usd=max_usd,
        warnings=list(warnings),
    )


def _price(asks: Asks) -> float | None:
    return total_usd(
        (worst_case(seat, prompt) if seat.tariff else None for seat, prompt in asks), 6
    )
