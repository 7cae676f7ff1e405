"""Finds installed CLIs, keys in the environment and local servers. It spends nothing."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from ...adapters import prices
from ...adapters.cli.presets import PRESETS as CLI_PRESETS
from ...adapters.http.presets import PRESETS as HTTP_PRESETS
from ...adapters.registry import Adapters
from ...models.call import CallFailed

_LOCAL_SECONDS = 2


@dataclass(frozen=True)
class Found:
    adapter: str
    how: str
    """What showed that the user has it."""
    lab: str
    model: str | None
    key: str | None = None
    """The variable that holds its key."""
    lacks: str | None = None
    """What the user must add before it can be seated."""


async def discover(adapters: Adapters, env: Mapping[str, str]) -> list[Found]:
    """Subscriptions come first, as they are already paid for, and local servers last."""
    local = [name for name in HTTP_PRESETS if adapters.get(name).traits.billing == "free"]
    hosted = [name for name in HTTP_PRESETS if name not in local]
    found = [
        *(_cli(adapters, name) for name in CLI_PRESETS),
        *(_hosted(adapters, name, env) for name in hosted),
        *await asyncio.gather(*(_local(adapters, name) for name in local)),
    ]
    return [each for each in found if each]


def _cli(adapters: Adapters, name: str) -> Found | None:
    preset, adapter = CLI_PRESETS[name], adapters.get(name)
    if adapter.problem():
        return None
    lacks = "a model" if adapter.traits.needs_model and not preset.default_model else None
    return Found(name, "installed", preset.lab or name, preset.default_model, lacks=lacks)


def _hosted(adapters: Adapters, name: str, env: Mapping[str, str]) -> Found | None:
    preset, adapter = HTTP_PRESETS[name], adapters.get(name)
    if (key := next((k for k in preset.key_variables if env.get(k, "").strip()), None)) is None:
        return None
    model, lacks = preset.default_model, None
    if adapter.problem():
        lacks = f"its address (see `moot models {name} --live`)"
    elif model is None:
        lacks = f"a model (see `moot models {name} --live`)"
    elif prices.tariff(adapter.traits.provider, model) is None:
        lacks = "a price"
    return Found(name, f"{key} is set", preset.lab or name, model, key, lacks)


async def _local(adapters: Adapters, name: str) -> Found | None:
    try:
        async with asyncio.timeout(_LOCAL_SECONDS):
            models = await adapters.get(name).list_models()
    except (CallFailed, TimeoutError):
        return None
    model = next((model for model in models if "embed" not in model.lower()), None)
    return Found(name, "running", name, model, lacks=None if model else "a chat model")
