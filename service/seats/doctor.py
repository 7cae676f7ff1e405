"""Says what is wrong with each seat that a run would use."""

import asyncio
import time
from typing import Any, cast

from ...adapters.registry import Adapters
from ...deliberation.runtime.calls import attempt, prompt_for
from ...models.api.answers import Checkup, SeatHealth
from ...models.config import Defaults
from ...models.errors import MootError
from ...models.seat import Seat
from ..config.settings import Settings
from .roster import Roster
from .unpriced import refuse_unpriced

_PROBE = "Reply with the one word: ready"
_PROBE_TOKENS = 64
_PROBE_SECONDS = 90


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
    row: dict[str, Any] = {"name": name}
    try:
        seat = roster.seat(name)
        row |= seat.model_dump(include={"adapter", "model", "role", "billing"})
        row["warnings"] = adapters.warnings(seat.adapter)
        refuse_unpriced([seat], None if defaults.allow_unpriced else defaults.max_usd, adapters)
    except MootError as error:
        return row | {"ok": False, "reason": "config", "problem": str(error)}
    fault = adapters.get(seat.adapter).problem()
    if live and not fault:
        began = time.monotonic()
        probe = _small(seat)
        _, fault = await attempt(adapters.get(seat.adapter), probe, prompt_for(probe, _PROBE))
        row["latency_ms"] = round((time.monotonic() - began) * 1000)
    # A model that spends so small an allowance on reasoning has still shown that it can serve.
    if fault is None or fault.reason == "truncated":
        return row | {"ok": True, "reason": None, "problem": None}
    problem = adapters.redactor.error(fault.message)
    return row | {"ok": False, "reason": fault.reason, "problem": problem}


def _small(seat: Seat) -> Seat:
    timeout = seat.timeout if seat.stand_in else min(seat.timeout, _PROBE_SECONDS)
    limits = {"max_tokens": _PROBE_TOKENS, "timeout": timeout, "system": "", "role_text": ""}
    return seat.model_copy(update=limits)
