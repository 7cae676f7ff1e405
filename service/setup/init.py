"""Proposes a panel from different labs, and writes it as a config."""

import json
import sys
from collections.abc import Sequence
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any

from ...adapters.http.presets import PRESETS as HTTP_PRESETS
from ...adapters.registry import Adapters
from ...models.config import DEMO_ROLES, AdapterConfig
from ...models.errors import ConfigError
from ..config.settings import environment, user_config, write_config_file
from ..config.user_files import read_text
from .discovery import Found, discover
from .registration import registrations
from .variables import needed

_PANEL = 3
_HEAD = """\
# moot's config. Check it with `moot doctor`. Keys stay in the environment, or in a .env beside it.

seats:  # the default panel; a seat may also have a role, a reasoning_effort or a price
"""
_ADAPTERS = """
adapters:  # by their full paths, since a desktop app starts moot with a short PATH
"""
_TAIL = """
defaults:
  rounds: 3   # at most; a panel that agrees stops sooner
  max_usd: 5  # the cap on each run; `none` lifts it
"""


async def initialise(path: Path) -> dict[str, Any]:
    env = environment(path.parent)
    # A local server that refuses is not running, so it is asked only once.
    once = dict.fromkeys(HTTP_PRESETS, AdapterConfig(max_retries=0))
    adapters = Adapters(once, env, path.parent)
    try:
        found = await discover(adapters, env)
    finally:
        await adapters.aclose()
    seats = propose(found)
    notes = _notes(found, seats)
    text = config_text(found, seats)
    if backup := write(path, text if seats else _as_placeholder(text)):
        notes.append(f"The old config is now {backup}.")
    logins = [name for each in found for name in each.cloud]
    passed = dict.fromkeys([*logins, *needed((each.adapter for each in found), env)])
    return {
        "config": str(path),
        "found": [f"{each.adapter} ({each.how})" for each in found],
        "seats": list(seats),
        "notes": notes,
        "registration": registrations(serve_command(path), list(passed), env.get("MOOT_HOME")),
    }


def propose(found: Sequence[Found]) -> dict[str, tuple[Found, str | None]]:
    """Each seat's source and role. Models of one lab tend to share their mistakes."""
    labs: dict[str, Found] = {}
    for each in found:
        if not each.lacks:
            labs.setdefault(each.lab, each)
    chosen = list(labs.values())[:_PANEL]
    if len(chosen) == 1:
        return {role: (chosen[0], role) for role in DEMO_ROLES}
    return {each.adapter: (each, None) for each in chosen}


def config_text(found: Sequence[Found], seats: dict[str, tuple[Found, str | None]]) -> str:
    seated = [source for source, _ in seats.values()]
    lines = [f"  {_entry(name, source, role)}" for name, (source, role) in seats.items()]
    lines += [
        f"  # {_entry(each.adapter, each, None)}"
        + (f"  # needs {each.lacks}" if each.lacks else "")
        for each in found
        if each not in seated
    ]
    lines = lines or ["  # claude: {adapter: claude, model: sonnet}", "  # codex: {adapter: codex}"]
    programs = "".join(f"  {_program(each)}\n" for each in found if each.command)
    return _HEAD + "\n".join(lines) + "\n" + (programs and _ADAPTERS + programs) + _TAIL


def _program(source: Found) -> str:
    fields = {
        "command": source.command,
        "extra_path": source.extra_path and [source.extra_path],
        "pass_env": source.cloud[:1],  # The switch brings the rest with it.
    }
    given = [f"{key}: {json.dumps(v, ensure_ascii=False)}" for key, v in fields.items() if v]
    return f"{source.adapter}: {{{', '.join(given)}}}"


def _entry(name: str, source: Found, role: str | None) -> str:
    # A local server chooses its models' names, so they are quoted.
    model = f", model: {json.dumps(source.model)}" if source.model else ""
    return f"{name}: {{adapter: {source.adapter}{model}{f', role: {role}' if role else ''}}}"


def _notes(found: Sequence[Found], seats: dict[str, tuple[Found, str | None]]) -> list[str]:
    sources = list(dict.fromkeys(source for source, _ in seats.values()))
    labs = {f.lab for f in found if not f.lacks}
    notes = [f"{f.adapter} is not seated: it needs {f.lacks}." for f in found if f.lacks]
    notes += [f"{f.adapter} is billed by the token, through {f.key}." for f in sources if f.key]
    if any(f.adapter == "gemini" and f.lacks for f in found) and "google" not in labs:
        notes.append("For Google's models, also if you use Antigravity, set GEMINI_API_KEY.")
    if not sources:
        notes.append(
            "No model is ready to be seated, so moot will run its demonstration. Install a coding "
            "CLI, set an API key or start a local server, and run `moot init` again. To seat a "
            'program of your own, see "Any other program" in docs/adapters.md.'
        )
    elif len(sources) == 1:
        notes.append("One model holds all three seats. Add another lab's for a second opinion.")
    elif len(sources) == 2:
        notes.append("Two seats can tie. Add a third to settle their disagreements.")
    return notes


def _as_placeholder(text: str) -> str:
    """Under a first line by which any edit will show."""
    digest = sha256(text.encode()).hexdigest()[:12]
    return f"# This seats nobody, so `moot init` replaces it unless you edit it. ({digest})\n{text}"


def holds_a_config(path: Path) -> bool:
    """Whether something is there to lose: anything but an unedited placeholder."""
    if not path.is_file():
        return path.exists()
    try:
        text = read_text(path)
    except ConfigError:
        return True
    return text != _as_placeholder(text.partition("\n")[2])


def write(path: Path, text: str) -> Path | None:
    """Returns where the file that was there has been moved."""
    names = (path.with_name(f"{path.name}.old{n or ''}") for n in count())
    worth_keeping = path.is_file() and holds_a_config(path)
    backup = next(name for name in names if not name.exists()) if worth_keeping else None
    try:
        if backup:
            path.rename(backup)
        write_config_file(path, text)
    except OSError as error:
        raise ConfigError(f"Cannot write {path}: {error.strerror}. Try --config.") from None
    return backup


def serve_command(path: Path) -> list[str]:
    # By its full path, since a host's PATH is seldom the shell's.
    program = str(Path(sys.argv[0]).absolute())
    return [program, "serve", *([] if path == user_config() else ["--config", str(path)])]
