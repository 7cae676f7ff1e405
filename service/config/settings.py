"""Finds and reads the config, and says where things live."""

import os
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from typing import Any

from dotenv import dotenv_values
from platformdirs import user_config_path, user_data_path
from pydantic import ValidationError

from ...models.base import user_path
from ...models.config import Config, Defaults
from ...models.errors import ConfigError
from ...models.private import close_folder
from ...models.validation import explain
from ...models.variables import expand, unset
from ..whole_files import write_private
from .texts import Texts, load_texts
from .tool_names import check_seat_names
from .user_files import read_text, read_yaml, validated

OVERRIDES = {
    "MAX_ROUNDS": "max_rounds",
    "TOKEN_BUDGET": "token_budget",
    "MAX_USD_PER_RUN": "max_usd",
    "DYNAMIC_ROLES": "dynamic_roles",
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
    texts: Texts = field(repr=False)
    stale: str | None = None
    """Set while these are the last good settings, and says what is wrong with the files."""

    @property
    def data_dir(self) -> Path:
        home = self.env.get("MOOT_HOME")
        return user_path(home).absolute() if home else user_data_path("moot")

    @property
    def token_path(self) -> Path:
        """The ending makes it a secret file, which no seat is shown."""
        return self.data_dir / "token.key"

    @property
    def db_path(self) -> Path:
        return self._data(self.config.decision_graph.db_path, "decision_graph.db")

    @property
    def database_url(self) -> str | None:
        """It may hold a password, so it is never shown."""
        url = (self.config.decision_graph.url or "").strip()
        if missing := unset(url, self.env):
            raise ConfigError(f"{self.path}: decision_graph.url needs {missing[0]} to be set.")
        return expand(url, self.env) or None

    @property
    def transcripts_dir(self) -> Path:
        return self._data(self.config.storage.transcripts_dir, "transcripts")

    @property
    def runs_dir(self) -> Path:
        return self._data(self.config.storage.runs_dir, "runs")

    @property
    def tasks_dir(self) -> Path:
        return self.data_dir / "tasks"

    @property
    def roots(self) -> list[Path]:
        return [self._data(root, "") for root in self.config.server.roots]

    def _data(self, configured: str | None, default: str) -> Path:
        if configured is None:
            return self.data_dir / default
        if missing := unset(configured, self.env):
            raise ConfigError(f"{self.path}: the path {configured} needs {missing[0]} to be set.")
        return self.base / user_path(expand(configured, self.env))


@contextmanager
def needing_team() -> Generator[None]:
    """Around an import of what only a PostgreSQL store needs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ConfigError(
            f"decision_graph.url needs {error.name}. Install moot with its extra: moot[team]."
        ) from None


def config_path(given: str | Path | None, fallback: Path | None = None) -> Path | None:
    """Never the current folder: a cloned repository must not be able to name a command to run."""
    if named := given or os.environ.get("MOOT_CONFIG"):
        return user_path(named).absolute()
    return next((path for path in (fallback, user_config()) if path and path.exists()), None)


def user_config() -> Path:
    return user_config_path("moot") / "config.yaml"


def load_settings(given: str | Path | None = None, fallback: Path | None = None) -> Settings:
    path = config_path(given, fallback)
    base = (path or user_config()).parent
    env = environment(base)
    config = _read_config(path) if path else Config()
    settings = Settings(_overridden(config, env), path, base, env, load_texts(base))
    # Whoever made them may have left them open: an earlier moot, the user or a container.
    for folder in (user_config().parent, settings.data_dir):
        close_folder(folder)
    for name in ("transcripts", "runs", "tasks"):
        close_folder(settings.data_dir / name)
    return settings


def write_config_file(path: Path, text: str) -> None:
    """It is private in moot's own folder. Elsewhere it may be meant for a repository."""
    if path.is_relative_to(user_config().parent):
        write_private(path, text)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def environment(base: Path) -> dict[str, str]:
    # A host may pass on a variable that it has no value for, which must not hide the saved one.
    return saved_variables(base) | {name: value for name, value in os.environ.items() if value}


def saved_variables(folder: Path) -> dict[str, str]:
    file = folder / ".env"
    saved = dotenv_values(stream=StringIO(read_text(file))) if file.is_file() else {}
    return {name: value for name, value in saved.items() if value}


def _read_config(path: Path) -> Config:
    config = validated(Config, read_yaml(path), path)
    check_seat_names(config, path)
    return config


def _overridden(config: Config, env: Mapping[str, str]) -> Config:
    defaults = config.defaults.model_copy(update=overridden_defaults(env))
    return config.model_copy(update={"defaults": defaults})


def overridden_defaults(env: Mapping[str, str]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for variable, name in OVERRIDES.items():
        if value := env.get(variable, "").strip():
            try:
                checked = Defaults.model_validate({name: value})
            except ValidationError as error:
                problem = explain(error, Defaults, "key")
                raise ConfigError(f"The variable {variable} sets {problem}") from None
            found[name] = getattr(checked, name)
    return found
