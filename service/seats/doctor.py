"""Says what is wrong with each seat that a run would use."""

import asyncio
import time
from datetime import date
from typing import Any, cast

from ...adapters.registry import Adapters
from ...adapters.retirements import retired_on
from ...deliberation.runtime.calls import attempt, prompt_for
from ...deliberation.runtime.served import is_another_model
from ...models.api.answers import Checkup, SeatHealth
from ...models.base import clip
from ...models.call import Fault
from ...models.config import Defaults
from ...models.errors import MootError
from ...models.seat import FREE, Seat, Traits
from ..config.settings import Settings
from .roster import Roster
from .unpriced import refuse_unpriced

_PROBE = "Reply with the one word: ready"
_STAND_IN_TOKENS = 64
_WAIVER = "`defaults.allow_unpriced: true`"


async def checkup(
    settings: Settings, roster: Roster, adapters: Adapters, store: str, live: bool
) -> Checkup:
    panel, synthesizer = roster.enabled, settings.config.defaults.synthesizer
    names = list(dict.fromkeys([*panel, synthesizer] if synthesizer else panel))
    seats = await asyncio.gather(
        *(_examine(name, settings.config.defaults, roster, adapters, live) for name in names)
    )
    for seat in seats:
        seat |= {"votes": seat["name"] in panel, "synthesizer": seat["name"] == synthesizer}
    too_few = f"A panel needs two seats, and the config enables {len(panel)}. Add to `seats`."
    problems = [too_few] if len(panel) < 2 else []
    return {
        "ok": not problems and all(seat["ok"] for seat in seats),
        "config": str(settings.path) if settings.path else None,
        "store": store,
        "demo": roster.is_demo,
        "seats": cast(list[SeatHealth], seats),
        "problems": problems,
    }


async def _examine(
    name: str, defaults: Defaults, roster: Roster, adapters: Adapters, live: bool
) -> dict[str, Any]:
    row: dict[str, Any] = {"name": name, "checked": False}
    try:
        seat = roster.seat(name)
        row |= seat.model_dump(include={"adapter", "model", "role", "billing"})
        if seat.billing == "free" and seat.tariff != FREE:
            row["billing"] = "metered"  # It has a price, or may be a gateway.
        row["warnings"] = [
            *adapters.warnings(seat.adapter),
            *retirement(seat, adapters.get(seat.adapter).traits, date.today()),
        ]
        if address := adapters.address(seat.adapter):
            row["address"] = address
        cap = None if defaults.allow_unpriced else defaults.max_usd
        refuse_unpriced([seat], cap, adapters, _WAIVER)
    except MootError as error:
        return row | {"ok": False, "reason": "config", "problem": str(error)}
    fault = adapters.get(seat.adapter).problem()
    if live and not fault:
        began = time.monotonic()
        fault, served = await _probe(seat, adapters)
        row |= {"checked": True, "latency_ms": round((time.monotonic() - began) * 1000)}
        if served and seat.model and is_another_model(seat.model, served):
            said = f"{name} asked for {seat.model}, but {clip(served, 80)} answered."
            row["warnings"].append(adapters.redactor.error(said))
    # A model that was cut off has still shown that it can be reached.
    if fault and fault.reason == "truncated":
        row["warnings"].append(f"{name}: {adapters.redactor.error(fault.message)}")
        fault = None
    if fault is None:
        return row | {"ok": True, "reason": None, "problem": None}
    problem = adapters.redactor.error(fault.message)
    return row | {"ok": False, "reason": fault.reason, "problem": problem}


def retirement(seat: Seat, traits: Traits, today: date) -> list[str]:
    """A warning, if the seat's vendor has stopped serving its model."""
    day = retired_on(traits.provider or traits.lab, seat.model)
    if day is None or day > today:
        return []
    return [f"{seat.label}: {seat.model} was retired on {day}. Give the seat a newer `model`."]


async def _probe(seat: Seat, adapters: Adapters) -> tuple[Fault | None, str | None]:
    """Its fault, and the model that served. A vendor may refuse any setting, so all are sent."""
    if seat.stand_in:  # It has no vendor, and may well write on until it is stopped.
        brief = {"max_tokens": _STAND_IN_TOKENS, "system": "", "role_text": ""}
        seat = seat.model_copy(update=brief)
    reply, fault = await attempt(adapters.get(seat.adapter), seat, prompt_for(seat, _PROBE))
    if seat.stand_in:
        return None if fault and fault.reason == "truncated" else fault, None
    return fault, reply.served_by if reply else None
