"""Reads a Legion config folder."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from ...adapters.http.body import OMITTABLE
from ...models.base import slug
from ...models.config import Folded, Word
from ...models.errors import ConfigError
from ..config.settings import overridden_defaults, saved_variables
from ..config.user_files import read_json, read_text, validated
from .draft import Draft, Foreign

_SHARED = "legion"
_CARRIED = {"DEFAULT_BASE_URL", "DEFAULT_API_KEY", "MAX_ROUNDS", "TOKEN_BUDGET", "DYNAMIC_ROLES"}
_ELSEWHERE = {
    "description.md": "put it under `instructions` in texts.yaml, if it still holds",
    "tools": "put tools' descriptions under `tools` in texts.yaml",
    "schema.json": "put arguments' descriptions under `arguments` in texts.yaml",
    "errors.json": "put refusals under `refusals` in texts.yaml",
    "prompts.json": "moot's templates differ; override them in prompts/",
    "presets": "moot has no presets; give quorum the roles in its call",
}


class Model(Foreign):
    model: Word = Field(min_length=1)
    description: str = ""
    system: str = ""
    baseUrl: str = ""
    apiKey: Word = Field(default="", repr=False)
    omitParams: list[Annotated[str, Folded]] = []


def read_legion(folder: Path, draft: Draft) -> None:
    # Legion keeps its .env beside the folder that it calls config.
    saved = saved_variables(folder.parent) if folder.name == "config" else {}
    saved |= saved_variables(folder)
    files = [
        p for p in _listed(folder / "models", ".json") if not p.stem.lower().endswith(".example")
    ]
    if not files:
        raise ConfigError(f"{folder / 'models'} has no model file, apart from any *.example.json.")
    for path in files:
        _seat(path, saved, draft)
    for path in _listed(folder / "roles", ".md"):
        if text := read_text(path).strip():
            draft.roles[slug(path.stem) or path.stem] = text
        else:
            draft.left.append(f"roles/{path.name}: it is empty.")
    draft.config["defaults"] = overridden_defaults({k: saved[k] for k in saved.keys() & _CARRIED})
    draft.left += [
        f"{name}: {fix}." for name, fix in _ELSEWHERE.items() if (folder / name).exists()
    ]
    draft.left += [f"{name}, in Legion's .env." for name in saved if name not in _CARRIED]


def _listed(folder: Path, suffix: str) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() == suffix)


def _seat(path: Path, saved: dict[str, str], draft: Draft) -> None:
    model, where = validated(Model, read_json(path), path), f"models/{path.name}: "
    draft.leave_unknown(where, model)
    draft.left += [
        f"{where}moot cannot omit {name}." for name in model.omitParams if name not in OMITTABLE
    ]
    entry = model.model_dump(include={"model", "description", "system"})
    omitted = [name for name in model.omitParams if name in OMITTABLE]
    name = draft.seat(path.stem, {"adapter": _SHARED, **entry, "omit_params": omitted})
    adapter = f"{slug(name)}_api" if model.baseUrl or model.apiKey else _SHARED
    draft.config["seats"][name]["adapter"] = adapter
    draft.config["adapters"][adapter] = _adapter(path, model, saved, draft)


def _adapter(path: Path, model: Model, saved: dict[str, str], draft: Draft) -> dict[str, Any]:
    url = "${DEFAULT_BASE_URL}"
    if model.baseUrl:
        url = draft.address(path.stem, model.baseUrl, "/responses", f"{path}: baseUrl")
    elif default := saved.get("DEFAULT_BASE_URL"):
        url = draft.address(_SHARED, default, "/responses", "DEFAULT_BASE_URL")
    if model.apiKey.strip():
        key = draft.key(path.stem, model.apiKey)
    else:
        key = draft.variable("DEFAULT_API_KEY", saved.get("DEFAULT_API_KEY"))
    return {"type": "http", "protocol": "responses", "base_url": url, "api_key": key}
