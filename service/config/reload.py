"""The settings as the files now have them, or the last good ones."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ...models.errors import ConfigError
from ...models.plan.chain import Chain
from .settings import Settings, load_settings, user_config
from .texts import text_files
from .user_files import MAX_FILE_BYTES

log = logging.getLogger(__name__)


class Live:
    def __init__(self, settings: Settings, *checks: Callable[[Settings], object]) -> None:
        self._settings, self.checks = settings, list(checks)
        """Each raises ConfigError for an edit that its owner could not serve."""
        self._seen = _contents(settings)

    def current(self) -> Settings:
        """The same object for as long as no file changes."""
        if (contents := _contents(self._settings)) != self._seen:
            self._seen = contents
            try:
                self._settings = self._reloaded()
                log.info("The config was read again.")
            except ConfigError as error:
                stale = f"An edit is broken, so the last good config is still in use. {error}"
                self._settings = replace(self._settings, stale=stale)
                log.warning(stale)
        return self._settings

    def _reloaded(self) -> Settings:
        settings = load_settings(self._settings.path)
        for name, chain in self._settings.texts.chains.items():
            # A chain that never worked has no last good form, and is refused when it is used.
            edited = settings.texts.chains.get(name)
            if isinstance(chain, Chain) and isinstance(edited, str):
                raise ConfigError(edited)
        for check in self.checks:
            check(settings)
        return settings


def _contents(settings: Settings) -> dict[Path, bytes | None]:
    # Not their times, which two quick edits can share.
    paths = [settings.path or user_config(), settings.base / ".env", *text_files(settings.base)]
    return {path: _content(path) for path in paths}


def _content(path: Path) -> bytes | None:
    try:
        if not path.is_file():  # A pipe, as from `--config <(...)`, can be read only once.
            return None
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError:
        return None
