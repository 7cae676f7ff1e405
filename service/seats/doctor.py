"""Says what is wrong with each seat that a run would use."""

import asyncio
import time
from typing import Any

from ...deliberation.runtime.calls import attempt, prompt_for
from ...models.errors import MootError
from ...models.seat import Seat
from ..briefs.admission import refuse_unpriced
from ..wiring import Parts

_PROBE = "Reply with the one word: ready"
_PROBE_TOKENS = 64
_PROBE_SECONDS = 90


async def examine(parts: Parts, live: bool) -> dict[str, Any]:
    panel, synthesizer = parts.roster.enabled, parts.settings.config.defaults.synthesizer
    names = list(dict.fromkeys([*panel, synthesizer] if synthesizer else panel))
    seats = await asyncio.gather(*(_examine(parts, name, live) for name in names))
    for seat in seats:
        seat |= {"votes": seat["name"] in panel, "synthesizer": seat["name"] == synthesizer}
    too_few = f"A panel needs two seats, and the config enables {len(panel)}. Add to `seats`."
    problems = [too_few] if len(panel) < 2 else []
    return {
        "ok": not problems and all(seat["ok"] for seat in seats),
        "config": parts.settings.path and str(parts.settings.path),
        "store": parts.store.name,
        "demo": parts.roster.is_demo,
        "seats": seats,
        "problems": problems,
    }


async def _examine(parts: Parts, name: str, live: bool) -> dict[str, Any]:
    defaults = parts.settings.config.defaults
    row: dict[str, Any] = {"name": name}
    try:
        seat = parts.roster.seat(name)
        row |= seat.model_dump(include={"adapter", "model", "role", "billing"})
        row["warnings"] = parts.adapters.warnings(seat.adapter)
        refuse_unpriced([seat], None if defaults.allow_unpriced else defaults.max_usd, parts)
    except MootError as error:
        return row | {"ok": False, "reason": "config", "problem": str(error)}
    fault = parts.adapters.get(seat.adapter).problem()
    if live and not fault:
        began = time.monotonic()
        probe = _small(seat)
        _, fault = await attempt(parts.adapters.get(seat.adapter), probe, prompt_for(probe, _PROBE))
        row["latency_ms"] = round((time.monotonic() - began) * 1000)
    # A model that spends so small an allowance on reasoning has still shown that it can serve.
    if fault is None or fault.reason == "truncated":
        return row | {"ok": True, "reason": None, "problem": None}
    problem = parts.adapters.redactor.error(fault.message)
    return row | {"ok": False, "reason": fault.reason, "problem": problem}


def _small(seat: Seat) -> Seat:
    timeout = seat.timeout if seat.stand_in else min(seat.timeout, _PROBE_SECONDS)
    limits = {"max_tokens": _PROBE_TOKENS, "timeout": timeout, "system": "", "role_text": ""}
    return seat.model_copy(update=limits)
