"""Logging, to stderr alone: on stdio, stdout is the protocol's."""

import logging
import sys
from collections.abc import Mapping

from ..models.base import printable
from ..models.credentials import masked
from ..models.errors import ConfigError, unknown

_COLOURS = {"DEBUG": 2, "INFO": 36, "WARNING": 33}
_RED = 31


class _Formatter(logging.Formatter):
    def __init__(self, coloured: bool) -> None:
        super().__init__()
        self._coloured = coloured

    def format(self, record: logging.LogRecord) -> str:
        level = record.levelname
        if self._coloured:
            level = f"\x1b[{_COLOURS.get(level, _RED)}m{level}\x1b[0m"
        # Indented and without codes, so that a model's words cannot pass for a line of the log.
        message = "\n    ".join(masked(printable(super().format(record))).splitlines())
        return f"{self.formatTime(record)} {level} {message}"


def start_logging(env: Mapping[str, str]) -> None:
    level = env.get("LOG_LEVEL", "warning").strip().upper()
    if level not in logging.getLevelNamesMapping():
        raise ConfigError(unknown("LOG_LEVEL", level, ("debug", "info", "warning", "error")))
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(sys.stderr.isatty() and not env.get("NO_COLOR")))
    # Only moot's own logger: at debug, an HTTP library's would print headers.
    logger = logging.getLogger("moot")
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(level)
