"""What is checked of any run's seats before money is spent."""

from collections.abc import Sequence
from hashlib import sha256

from ...models.api.requests import Capped, Spending
from ...models.base import dollars
from ...models.call import OUTPUT_LIMITS
from ...models.errors import BadRequest
from ...models.journal.events import AnyBrief, Started
from ...models.journal.history import History
from ...models.seat import FREE, Seat
from ..wiring import Parts

_STAND_INS = {
    "embedded": "This is a demonstration: the embedded model is far too small to give advice. "
    "To seat real models, run `moot init`, or name them, as in `--seat claude --seat codex`.",
    "mock": "Mock seats gave canned answers, so this is a demonstration and not advice.",
}


def admit(
    brief: AnyBrief, title: str, request: Spending, warnings: Sequence[str], parts: Parts
) -> tuple[Started, list[str]]:
    """A run's first event and its warnings, or a refusal."""
    defaults = parts.settings.config.defaults
    cap = request.cap(defaults.max_usd)
    if not (allowed := request.accepts_unpriced(defaults.allow_unpriced)):
        refuse_unpriced(brief.called, cap, parts)
    started = Started(
        title=title,
        fingerprint=sha256(f"{cap}{brief.model_dump_json()}".encode()).hexdigest(),
        brief=brief,
        max_usd=cap,
        allow_unpriced=allowed,
        max_concurrency=defaults.max_concurrency,
    )
    return started, [*seat_warnings(brief.called, parts), *warnings]


def readmit(history: History, request: Capped, parts: Parts) -> float | None:
    """The cap under which a run goes on, or a refusal. A seat may have gained a key since."""
    started, cap = history.started, request.cap(history.max_usd)
    _refuse_lost_adapters(started.brief.called, parts)
    usually = started.allow_unpriced or parts.settings.config.defaults.allow_unpriced
    if not request.accepts_unpriced(usually):
        refuse_unpriced(started.brief.called, cap, parts)
    return cap


def _refuse_lost_adapters(seats: Sequence[Seat], parts: Parts) -> None:
    for seat in seats:
        if seat.adapter not in parts.adapters.names:
            raise BadRequest(
                f"Seat {seat.label} needs the adapter {seat.adapter}, which today's config "
                "lacks. Put it back under `adapters`: a run records no address or key."
            )


def refuse_unpriced(seats: Sequence[Seat], cap: float | None, parts: Parts) -> None:
    """A cap means nothing for a seat whose cost is unknown."""
    unpriced = [
        f"{seat.label} (model {seat.model})"
        for seat in seats
        # A seat that cannot be reached cannot spend, and is better reported for its real fault.
        if seat.billing == "metered"
        and seat.tariff is None
        and not parts.adapters.get(seat.adapter).problem()
    ]
    if cap is not None and (names := ", ".join(dict.fromkeys(unpriced))):
        raise BadRequest(
            f"No price is known for {names}, so the {dollars(cap)} "
            "cap cannot hold. Give the seat a `price: {input: ..., output: ...}` (USD per million "
            "tokens) in the config, or accept the risk with allow_unpriced (--allow-unpriced).",
            "unpriced",
            seats=names,
        )


def seat_warnings(seats: Sequence[Seat], parts: Parts) -> list[str]:
    warnings = [parts.settings.stale] if parts.settings.stale else []
    warnings += [_STAND_INS[seat.stand_in] for seat in seats if seat.stand_in]
    warnings += [warning for seat in seats for warning in parts.adapters.warnings(seat.adapter)]
    warnings += [
        f"{seat.label} omits its output limit, so one of its calls may pass the cap."
        for seat in seats
        if seat.tariff not in (None, FREE) and set(OUTPUT_LIMITS) & set(seat.omit_params)
    ]
    return list(dict.fromkeys(warnings))
