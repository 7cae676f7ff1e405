"""What a call may name: seats, models and roles."""

import asyncio
from typing import Any

from ...models.api.requests import ListModels
from ...models.call import CallFailed
from ...models.errors import MootError
from ..wiring import Parts

_LIST_SECONDS = 20


async def list_models(parts: Parts, request: ListModels) -> dict[str, Any]:
    only = request.adapter or request.provider
    answer = _one(parts, only) if only else _all(parts)
    if request.live or request.provider:
        names = [only] if only else _providers(parts)
        answer["providers"] = await asyncio.gather(*(served(parts, name) for name in names))
    return answer


def _one(parts: Parts, adapter: str) -> dict[str, Any]:
    return {
        "adapter": adapter,
        "models": _registered(parts, adapter),
        "recommended_default": parts.roster.recommended(adapter),
        "session_default": parts.roster.session.get(adapter),
    }


def _all(parts: Parts) -> dict[str, Any]:
    config = parts.settings.config
    names = [name for name in config.model_registry if name in parts.adapters.names]
    return {
        "models": {name: _registered(parts, name) for name in names},
        "recommended_defaults": {n: m for n in names if (m := parts.roster.recommended(n))},
        "session_defaults": parts.roster.session,
        "seats": [_seat(parts, name) for name in parts.roster.enabled],
        "roles": list(parts.settings.texts.roles),
        "adapters": parts.adapters.names,
    }


def _registered(parts: Parts, adapter: str) -> list[dict[str, Any]]:
    entries = parts.settings.config.model_registry.get(adapter, [])
    enabled = {entry.id: entry for entry in entries if entry.enabled}
    return [entry.model_dump(exclude={"enabled"}, exclude_none=True) for entry in enabled.values()]


def _seat(parts: Parts, name: str) -> dict[str, Any]:
    try:
        seat = parts.roster.seat(name)
    except MootError as error:
        return {"name": name, "problem": str(error)}
    fault = parts.adapters.get(seat.adapter).problem()
    shown = {"name": name, **seat.model_dump(include={"adapter", "model", "role"})}
    return shown | ({"problem": fault.message} if fault else {})


def list_participants(parts: Parts, enabled_only: bool) -> dict[str, Any]:
    roster, defaults = parts.roster, parts.settings.config.defaults
    rows: list[dict[str, Any]] = []
    for name in roster.enabled if enabled_only else roster.entries:
        entry = roster.entries[name]
        seat = _seat(parts, name)
        row = {"id": name, "provider": entry.adapter, "model": seat.get("model", entry.model)}
        state = {"enabled": entry.enabled, "available": "problem" not in seat}
        rows.append(row | state | {key: seat[key] for key in seat.keys() & {"problem"}})
    return {
        "participants": rows,
        "defaultRounds": min(defaults.rounds, defaults.max_rounds),
        "defaultSynthesizer": defaults.synthesizer,
    }


def _providers(parts: Parts) -> list[str]:
    """The adapters that the config uses, and the hosted ones for which the user has a key."""
    config, adapters = parts.settings.config, parts.adapters
    used = {*config.all_adapters, *(seat.adapter for seat in config.seats.values() if seat.enabled)}
    return [
        name
        for name in adapters.names
        if name in used
        or (adapters.get(name).traits.billing == "metered" and not adapters.get(name).problem())
    ]


async def served(parts: Parts, name: str) -> dict[str, Any]:
    """What a provider says that it serves, less the models that the config disables."""
    entries = parts.settings.config.model_registry.get(name, [])
    disabled = {entry.id for entry in entries if not entry.enabled}
    try:
        async with asyncio.timeout(_LIST_SECONDS):
            models = await parts.adapters.get(name).list_models()
        return {"provider": name, "models": [m for m in models if m not in disabled], "error": None}
    except CallFailed as failure:
        error = parts.adapters.redactor.error(failure.fault.message)
    except TimeoutError:
        error = f"No answer within {_LIST_SECONDS} s."
    return {"provider": name, "models": [], "error": error}
