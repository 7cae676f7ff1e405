"""Finds installed CLIs, keys in the environment and local servers. It spends nothing."""

import asyncio
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...adapters import prices
from ...adapters.acp.presets import AGENTS
from ...adapters.cli.presets import PRESETS as CLI_PRESETS
from ...adapters.http.presets import PRESETS as HTTP_PRESETS
from ...adapters.registry import Adapters
from ...models.call import CallFailed

_LOCAL_SECONDS = 2
_SYSTEM_FOLDERS = (Path("/usr/bin"), Path("/bin"))
_GEMINI_LACKS = "an enterprise licence, as Google has closed it to personal accounts"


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
    command: str | None = None
    """A CLI's full path, since a desktop host's PATH is seldom the shell's."""
    extra_path: str | None = None
    """The folder of the CLI's interpreter, where such a host would not find it."""
    cloud: tuple[str, ...] = ()
    """The variables of its Bedrock or Vertex login that are set, the switch first."""


async def discover(adapters: Adapters, env: Mapping[str, str]) -> list[Found]:
    """Subscriptions come first, as they are already paid for, and local servers last."""
    local = [name for name in HTTP_PRESETS if adapters.get(name).traits.billing == "free"]
    hosted = [name for name in HTTP_PRESETS if name not in local]
    found = [
        *(_cli(adapters, name, env) for name in CLI_PRESETS),
        *(_hosted(adapters, name, env) for name in hosted),
        *(_agent(adapters, name) for name in AGENTS),
        *await asyncio.gather(*(_local(adapters, name) for name in local)),
    ]
    return [each for each in found if each]


def _cli(adapters: Adapters, name: str, env: Mapping[str, str]) -> Found | None:
    if (found := _installed(adapters, name)) is None:
        return None
    preset = CLI_PRESETS[name]
    found = replace(found, lab=preset.lab or name, model=preset.default_model)
    if login := next((each for each in preset.logins if each.cloud and each.is_on(env)), None):
        variables = (login.variable, *filter(env.get, login.brings))
        return replace(found, key=login.variable, cloud=variables)
    if name == "gemini":
        return replace(found, lacks=_GEMINI_LACKS)
    needs_model = adapters.get(name).traits.needs_model and not found.model
    return replace(found, lacks="a model" if needs_model else None)


def _agent(adapters: Adapters, name: str) -> Found | None:
    """An agent can reach many labs, and only its user knows which of them it is logged in to."""
    found = _installed(adapters, name)
    return found and replace(found, lacks="a model that its login serves")


def _installed(adapters: Adapters, name: str) -> Found | None:
    program = adapters.program(name)
    if program is None or adapters.get(name).problem():
        return None
    path = program.path()
    folder = _interpreters_folder(path, program.env["PATH"])
    return Found(name, "installed", name, None, command=str(path), extra_path=folder)


def _interpreters_folder(script: Path, search: str) -> str | None:
    """A script that starts `#!/usr/bin/env node` needs node on PATH."""
    first = b""
    with suppress(OSError), script.open("rb") as file:
        first = file.readline(200)
    named = re.match(rb"#! */usr/bin/env +(?:-S +)?([\w.-]+)", first)
    found = named and shutil.which(named[1].decode(), path=search)
    if not found or Path(found).parent in (script.parent, *_SYSTEM_FOLDERS):
        return None
    return str(Path(found).parent)


def _hosted(adapters: Adapters, name: str, env: Mapping[str, str]) -> Found | None:
    preset, adapter = HTTP_PRESETS[name], adapters.get(name)
    keys = [*preset.key_variables, *([preset.token_variable] if adapters.address(name) else [])]
    if (key := next((k for k in keys if env.get(k, "").strip()), None)) is None:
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
    model = next((model for model in models if _is_local_chat(model)), None)
    return Found(name, "running", name, model, lacks=None if model else "a chat model")


def _is_local_chat(model: str) -> bool:
    return "embed" not in model.lower() and not prices.is_relayed(model)
