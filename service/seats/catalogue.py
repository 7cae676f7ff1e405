"""What a call may name: seats, models and roles."""

import asyncio
from typing import cast

from ...adapters.registry import Adapters
from ...models.api import answers
from ...models.api.requests import ListModels
from ...models.call import CallFailed
from ...models.config import Config, Defaults
from ...models.errors import MootError
from ..config.settings import Settings
from .roster import Roster

_LIST_SECONDS = 20


async def list_models(
    request: ListModels, settings: Settings, roster: Roster, adapters: Adapters
) -> answers.Catalogue | answers.AdapterCatalogue:
    config, only = settings.config, request.adapter or request.provider
    answer = _one(only, config, roster) if only else _all(settings, roster, adapters)
    if request.live or request.provider:
        names = [only] if only else _providers(config, adapters)
        answer["providers"] = await asyncio.gather(
            *(_served(name, config, adapters) for name in names)
        )
    return answer


def _one(adapter: str, config: Config, roster: Roster) -> answers.AdapterCatalogue:
    return {
        "adapter": adapter,
        "models": _registered(config, adapter),
        "recommended_default": roster.recommended(adapter),
        "session_default": roster.session.get(adapter),
    }


def _all(settings: Settings, roster: Roster, adapters: Adapters) -> answers.Catalogue:
    config = settings.config
    names = [name for name in config.model_registry if name in adapters.names]
    return {
        "models": {name: _registered(config, name) for name in names},
        "recommended_defaults": {n: m for n in names if (m := roster.recommended(n))},
        "session_defaults": roster.session,
        "seats": [_seat(roster, name) for name in roster.enabled],
        "roles": list(settings.texts.roles),
        "adapters": adapters.names,
    }


def _registered(config: Config, adapter: str) -> list[answers.RegisteredModel]:
    entries = config.model_registry.get(adapter, [])
    enabled = {entry.id: entry for entry in entries if entry.enabled}
    rows = [entry.model_dump(exclude={"enabled"}, exclude_none=True) for entry in enabled.values()]
    return cast(list[answers.RegisteredModel], rows)


def _seat(roster: Roster, name: str) -> answers.SeatRow:
    try:
        seat = roster.seat(name)
    except MootError as error:
        return {"name": name, "problem": str(error)}
    row = answers.SeatRow(name=name, adapter=seat.adapter, model=seat.model, role=seat.role)
    if fault := roster.problem(seat):
        row["problem"] = fault.message
    return row


def list_participants(
    roster: Roster, defaults: Defaults, enabled_only: bool
) -> answers.ParticipantList:
    rows: list[answers.ParticipantRow] = []
    for name in roster.enabled if enabled_only else roster.entries:
        entry = roster.entries[name]
        seat = _seat(roster, name)
        row = answers.ParticipantRow(
            id=name,
            provider=entry.adapter,
            model=seat.get("model", entry.model),
            enabled=entry.enabled,
            available="problem" not in seat,
        )
        if "problem" in seat:
            row["problem"] = seat["problem"]
        rows.append(row)
    return {
        "participants": rows,
        "defaultRounds": min(defaults.rounds, defaults.max_rounds),
        "defaultSynthesizer": defaults.synthesizer,
    }


def _providers(config: Config, adapters: Adapters) -> list[str]:
    """The adapters that the config uses, and the hosted ones for which the user has a key."""
    used = {*config.all_adapters, *(seat.adapter for seat in config.seats.values() if seat.enabled)}
    return [
        name
        for name in adapters.names
        if name in used
        or (adapters.get(name).traits.billing == "metered" and not adapters.get(name).problem())
    ]


async def _served(name: str, config: Config, adapters: Adapters) -> answers.ServedModels:
    """What a provider says that it serves, less the models that the config disables."""
    entries = config.model_registry.get(name, [])
    disabled = {entry.id for entry in entries if not entry.enabled}
    try:
        async with asyncio.timeout(_LIST_SECONDS):
            models = await adapters.get(name).list_models()
        return {"provider": name, "models": [m for m in models if m not in disabled], "error": None}
    except CallFailed as failure:
        error = adapters.redactor.error(failure.fault.message)
    except TimeoutError:
        error = f"No answer within {_LIST_SECONDS} s."
    return {"provider": name, "models": [], "error": error}
