"""`moot init --from`: writes a config from another program's. It contacts nothing."""

from pathlib import Path
from typing import Any

import yaml
from dotenv import set_key

from ...models.decoding import doubt_of, encoding_of
from ...models.errors import BadRequest, ConfigError
from ...models.private import make_private_folder
from ...models.variables import variables
from ..config.settings import environment, saved_variables, write_config_file
from ..config.user_files import read_text
from ..council import Council
from ..peers.ai_discuss import read_ai_discuss
from ..peers.draft import Draft
from ..peers.legion import read_legion
from .init import serve_command, write
from .registration import registrations
from .variables import needed

_HEAD = (
    "# moot's config. Check it with `moot doctor`. Keys stay in the environment, or in .env.\n\n"
)


async def convert(source: Path, path: Path) -> dict[str, Any]:
    """Nothing is written until all of the source has been read."""
    base = path.parent
    draft = Draft(environment(base))
    found = _read(source, draft)
    if not draft.config["seats"]:
        raise ConfigError(" ".join([f"{source} has no seat to carry over.", *draft.left]))
    config = {name: part for name, part in draft.config.items() if part}
    config["mcp"] = {"toolsets": ["core", "panels"]}
    text = _HEAD + yaml.safe_dump(config, sort_keys=False, allow_unicode=True, width=100)
    notes = _write_beside(base, draft)
    if backup := write(path, text):
        notes.append(f"The old config is now {backup}.")
    async with Council(path) as council:
        health = await council.doctor()
    notes += [f"{seat['name']}: {seat['problem']}" for seat in health["seats"] if seat["problem"]]
    # A host must be told to pass on each variable that .env does not hold.
    saved, used = saved_variables(base), variables(yaml.safe_dump(config["adapters"]))
    used += needed(config["adapters"], draft.env)
    passed = [name for name in dict.fromkeys(used) if name not in saved]
    return {
        "config": str(path),
        "found": [found],
        "seats": list(config["seats"]),
        "not_carried": draft.left,
        "notes": notes,
        "registration": registrations(serve_command(path), passed, draft.env.get("MOOT_HOME")),
    }


def _read(source: Path, draft: Draft) -> str:
    for folder in (source, source / "config"):
        if (folder / "models").is_dir():
            read_legion(folder, draft)
            return f"Legion's config, in {folder}"
    if source.suffix.lower() in (".yaml", ".yml"):
        raise BadRequest(f"AI Counsel's config needs no converting. Use --config {source}.")
    if not (file := source / "ai-discuss.config.json" if source.is_dir() else source).is_file():
        raise BadRequest(
            f"--from {source} is neither an ai-discuss.config.json nor a Legion config folder "
            "(one with models/ in it)."
        )
    read_ai_discuss(file, draft)
    return f"ai-discuss's config, {file}"


def _write_beside(base: Path, draft: Draft) -> list[str]:
    """Keys and roles. What is already there stays as it is."""
    env = base / ".env"
    try:
        make_private_folder(base)
        for name, value in draft.secrets.items():
            env.touch(mode=0o600)
            data = env.read_bytes()
            # Latin-1 keeps each byte of a file whose encoding is in doubt.
            encoding = "latin-1" if doubt_of(data, env.name) else encoding_of(data)
            set_key(env, name, value, encoding=encoding, follow_symlinks=True)
        for name, text in draft.roles.items():
            file = base / "roles" / f"{name}.md"
            if not file.exists():
                write_config_file(file, f"{text}\n")
            elif read_text(file).strip() != text:
                draft.left.append(f"The role {name}: {file} already exists, and was kept.")
    except OSError as error:
        raise ConfigError(f"Cannot write in {base}: {error.strerror}. Try --config.") from None
    return [f"Saved in {env}: {', '.join(draft.secrets)}."] if draft.secrets else []
