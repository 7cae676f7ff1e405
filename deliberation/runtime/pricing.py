"""A dry run: the most that a procedure's stages could cost."""

from collections.abc import Iterator, Sequence

from ...models.api.results import Estimate, Stage
from ...models.base import total_usd
from ...models.call import Prompt
from ...models.seat import Seat
from .budget import cap_for, worst_case

Asks = list[tuple[Seat, Prompt]]
Stages = Iterator[tuple[str, Asks]]


def estimate(
    stages: Stages,
    likely: tuple[float | None, int],
    max_usd: float | None,
    warnings: Sequence[str],
) -> Estimate:
    named = [(name, asks) for name, asks in stages if asks]
    every = [ask for _, asks in named for ask in asks]
    worst, (likely_usd, past_runs) = _price(every), likely
    return Estimate(
        worst_case_usd=worst,
        likely_usd=None if worst is None or likely_usd is None else min(likely_usd, worst),
        likely_from_runs=past_runs,
        calls=len(every),
        stages=[Stage(name=n, calls=len(asks), worst_case_usd=_price(asks)) for n, asks in named],
        unpriced=list(dict.fromkeys(seat.label for seat, _ in every if seat.tariff is None)),
        max_usd=max_usd,
        warnings=[*warnings, *(_too_low(max_usd, *named[0]) if named else ())],
    )


def _too_low(cap: float | None, stage: str, asks: Asks) -> Iterator[str]:
    least = sum(
        worst_case(seat, prompt, min(seat.room_floor or prompt.max_tokens, prompt.max_tokens))
        for seat, prompt in asks
    )
    if cap is not None and least > cap:
        yield f"The cap may stop the run before {stage}. A cap of {cap_for(least)} lets it start."


def _price(asks: Asks) -> float | None:
    return total_usd(
        (worst_case(seat, prompt) if seat.tariff else None for seat, prompt in asks), 6
    )
