"""Roles, templates, chains and what callers read: the user's files, over the bundled ones."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...deliberation.prompting import templates as bundle
from ...deliberation.prompting.templates import fill, placeholders
from ...models.base import clip, slug
from ...models.config import Section
from ...models.errors import REFUSALS, BadRequest, ConfigError, MootError, unknown
from ...models.plan.chain import Chain
from .user_files import read_json, read_text, read_yaml, validated

_BUNDLED = Path(bundle.__file__).parents[1]
_OVERRIDES = "texts.yaml"
_CHAIN_SUFFIXES = (".yaml", ".yml", ".json")
# Wider than a placeholder, so that `{Question}` is refused and not sent as it stands.
_MEANT_AS_PLACEHOLDER = re.compile(r"\{( *[A-Za-z_][\w-]* *)\}")


class Overrides(Section):
    """The schema of texts.yaml. In each text, `{default}` stands for moot's own."""

    instructions: str = ""
    tools: dict[str, str] = {}
    arguments: dict[str, str] = {}
    """By `argument`, or by `tool.argument`."""
    refusals: dict[str, str] = {}


@dataclass(frozen=True)
class Texts:
    base: Path
    roles: dict[str, str]
    templates: dict[str, str]
    plan_templates: dict[str, str]
    """Both hold only the user's own."""
    chains: dict[str, Chain | str]
    """Each chain, or what is wrong with its file: one chain's fault must not stop the rest."""
    overrides: Overrides

    def chain(self, given: str) -> tuple[str, Chain]:
        if (name := given.strip().casefold()) not in self.chains:
            message = unknown("chain", given, self.chains)
            raise BadRequest(f"{message} Or add a file to {self.base / 'chains'}.")
        if isinstance(chain := self.chains[name], str):
            raise ConfigError(chain)
        return name, chain

    def role(self, name: str, others: Iterable[str] = ()) -> str:
        """`others` are only named in the refusal."""
        by_slug = {slug(role): text for role, text in self.roles.items() if slug(role)}
        if text := self.roles.get(name.strip().casefold()) or by_slug.get(slug(name)):
            return text
        known = list(dict.fromkeys([*self.roles, *others]))
        message = f"{unknown('role', name, known)} Or add a Markdown file to {self.base}/roles."
        raise BadRequest(message, "unknown_role", name=clip(name, 80), known=", ".join(known))

    def instructions(self, default: str) -> str:
        return _over(default, self.overrides.instructions)

    def tool(self, name: str, default: str) -> str:
        return _over(default, self.overrides.tools.get(name))

    def argument(self, tool: str, name: str, default: str) -> str:
        given = self.overrides.arguments
        return _over(default, given.get(f"{tool}.{name}") or given.get(name))

    def refusal(self, error: MootError) -> str:
        if not isinstance(error, BadRequest):
            return str(error)
        given = self.overrides.refusals
        return _over(str(error), given.get(error.kind) or given.get("other"), **error.values)

    def check_tools(self, tools: Mapping[str, Collection[str]]) -> None:
        """`tools` has the arguments of each tool that there is."""
        path = self.base / _OVERRIDES
        _check_names(f"{path}: tools", "tool", self.overrides.tools, tools)
        anywhere = sorted({name for names in tools.values() for name in names})
        for key in self.overrides.arguments:
            tool, _, name = key.rpartition(".")
            _check_names(f"{path}: arguments", "tool", [tool] if tool else [], tools)
            _check_names(f"{path}: arguments", "argument", [name], tools.get(tool, anywhere))


def _over(default: str, override: str | None, **values: object) -> str:
    return fill((override or "").strip(), default=default, **values) or default


def load_texts(base: Path) -> Texts:
    files = _files(_BUNDLED / "roles") | _files(base / "roles")
    roles = {name: _text(path) for name, path in files.items()}
    return Texts(
        base,
        roles,
        _templates(base, "prompts"),
        _templates(base, "prompts/plan"),
        _bundled_chains() | _chains(base),
        _overrides(base / _OVERRIDES),
    )


def text_files(base: Path) -> list[Path]:
    """The user's files that `load_texts` reads."""
    folders = ("roles", "prompts", "prompts/plan", "chains")
    found = (path for name in folders for path in base.glob(f"{name}/[!.]*"))
    kept = (path for path in found if path.suffix.lower() in (".md", *_CHAIN_SUFFIXES))
    return [base / _OVERRIDES, *kept]


@cache
def _bundled_chains() -> dict[str, Chain | str]:
    """Parsing these is most of the cost of loading a config, and they never change."""
    return _chains(_BUNDLED)


def _chains(base: Path) -> dict[str, Chain | str]:
    return {name: _chain(path) for name, path in _files(base / "chains", _CHAIN_SUFFIXES).items()}


def _chain(path: Path) -> Chain | str:
    try:
        data = read_json(path) if path.suffix.lower() == ".json" else read_yaml(path)
        if data is None:
            return f"{path} is empty. Write in it, or remove it."
        return validated(Chain, data, path)
    except ConfigError as error:
        return str(error)


def _templates(base: Path, folder: str) -> dict[str, str]:
    originals, own = bundle.bundled(folder), dict[str, str]()
    for name, path in _files(base / folder).items():
        _check_names(str(path), "template", [name], originals)
        own[name] = _text(path)
        _check_placeholders(str(path), own[name], sorted(placeholders(originals[name])))
    return own


def _overrides(path: Path) -> Overrides:
    given = validated(Overrides, read_yaml(path) if path.is_file() else {}, path)
    _check_names(f"{path}: refusals", "refusal", given.refusals, REFUSALS)
    _check_placeholders(f"{path}: instructions", given.instructions, ["default"])
    for section, texts in (("tools", given.tools), ("arguments", given.arguments)):
        for name, text in texts.items():
            _check_placeholders(f"{path}: {section}.{name}", text, ["default"])
    for kind, text in given.refusals.items():
        _check_placeholders(f"{path}: refusals.{kind}", text, ["default", *REFUSALS[kind]])
    return given


def _check_placeholders(where: str, text: str, known: Collection[str]) -> None:
    _check_names(where, "placeholder", _MEANT_AS_PLACEHOLDER.findall(text), known)


def _check_names(where: str, what: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise ConfigError(f"{where}: {unknown(what, name, known)}")


def _files(folder: Path, suffixes: tuple[str, ...] = (".md",)) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in sorted(folder.glob("[!.]*")):
        name = path.stem.casefold()
        if path.suffix.lower() in suffixes and name != "readme":
            if name in files:
                raise ConfigError(f"{files[name]} and {path.name} have one name. Remove either.")
            files[name] = path
    return files


def _text(path: Path) -> str:
    if not (text := "\n".join(line.rstrip() for line in read_text(path).split("\n")).strip()):
        raise ConfigError(f"{path} is empty. Write in it, or remove it.")
    return text
