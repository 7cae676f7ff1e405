"""Finds and reads the config, and says where things live."""

import os
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from typing import Any

import yaml
from dotenv import dotenv_values
from platformdirs import user_config_path, user_data_path
from pydantic import ValidationError

from ..models.config import Config, Defaults
from ..models.errors import ConfigError
from ..models.validation import explain
from ..models.variables import expand, unset

MAX_FILE_BYTES = 1_000_000
_OVERRIDES = {
    "MAX_ROUNDS": "max_rounds",
    "TOKEN_BUDGET": "token_budget",
    "MAX_USD_PER_RUN": "max_usd",
}


@dataclass(frozen=True)
class Settings:
    config: Config
    path: Path | None
    """The config file, if there is one."""
    base: Path
    """The folder of the config file, `.env`, `roles/` and `prompts/`."""
    env: Mapping[str, str] = field(repr=False)
    """The environment, over `.env`."""

    @property
    def db_path(self) -> Path:
        return self._data(self.config.decision_graph.db_path, "decision_graph.db")

    @property
    def transcripts_dir(self) -> Path:
        return self._data(self.config.storage.transcripts_dir, "transcripts")

    @property
    def runs_dir(self) -> Path:
        return self._data(self.config.storage.runs_dir, "runs")

    @property
    def tasks_dir(self) -> Path:
        return self._data(None, "tasks")

    def _data(self, configured: str | None, default: str) -> Path:
        if configured is None:
            home = self.env.get("MOOT_HOME")
            return (
                Path(home).expanduser().absolute() if home else user_data_path("moot")
            ) / default
        if missing := unset(configured, self.env):
            raise ConfigError(f"{self.path}: the path {configured} needs {missing[0]} to be set.")
        return self.base / Path(expand(configured, self.env)).expanduser()


def config_path(given: str | Path | None, fallback: Path | None = None) -> Path | None:
    """Never the current folder: a cloned repository must not be able to name a command to run."""
    if named := given or os.environ.get("MOOT_CONFIG"):
        return Path(named).expanduser().absolute()
    return next((path for path in (fallback, user_config()) if path and path.exists()), None)


def user_config() -> Path:
    return user_config_path("moot") / "config.yaml"


def load_settings(given: str | Path | None = None, fallback: Path | None = None) -> Settings:
    path = config_path(given, fallback)
    base = (path or user_config()).parent
    env = environment(base)
    config = _read_config(path) if path else Config()
    return Settings(_overridden(config, env), path, base, env)


def environment(base: Path) -> dict[str, str]:
    file = base / ".env"
    saved = dotenv_values(stream=StringIO(read_text(file))) if file.is_file() else {}
    # A host may pass on a variable that it has no value for, which must not hide the saved one.
    return {name: value for name, value in (*saved.items(), *os.environ.items()) if value}


def read_text(path: Path) -> str:
    """A file that the user wrote."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ConfigError(f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if "\0" in text:
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    return text


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        """YAML keeps the last of two equal keys, which would drop a seat without a word."""
        seen: set[str] = set()
        for key, _ in node.value:
            if str(key.value) in seen and key.value != "<<":
                problem = f"the key {key.value} appears twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> Any:
    try:
        return yaml.load(read_text(path), _Loader)
    except yaml.MarkedYAMLError as error:
        # Not str(error): it quotes the line, which may hold a key.
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ConfigError(
            f"{path}{line}: this is not valid YAML ({error.problem}). "
            "Check the indentation (spaces, not tabs), colons and quotes."
        ) from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ConfigError(f"{path}: this is not valid YAML ({error}).") from None


def _read_config(path: Path) -> Config:
    try:
        config = Config.model_validate(read_yaml(path))
    except ValidationError as error:
        raise ConfigError(f"{path}: {explain(error, Config, 'key')}") from None
    if config.decision_graph.url:
        raise ConfigError(f"{path}: decision_graph.url is not supported. Use db_path (SQLite).")
    return config


def _overridden(config: Config, env: Mapping[str, str]) -> Config:
    defaults = config.defaults
    for variable, name in _OVERRIDES.items():
        if value := env.get(variable, "").strip():
            try:
                checked = Defaults.model_validate({name: value})
            except ValidationError as error:
                problem = explain(error, Defaults, "key")
                raise ConfigError(f"The variable {variable} sets {problem}") from None
            defaults = defaults.model_copy(update={name: getattr(checked, name)})
    return config.model_copy(update={"defaults": defaults})
