"""Logging, to stderr alone: on stdio, stdout is the protocol's."""

import logging
from collections.abc import Mapping

from ..models.errors import ConfigError, unknown


def start_logging(env: Mapping[str, str]) -> None:
    level = env.get("LOG_LEVEL", "warning").strip().upper()
    if level not in logging.getLevelNamesMapping():
        raise ConfigError(unknown("LOG_LEVEL", level, ("debug", "info", "warning", "error")))
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    # Only moot's own logger: at debug, an HTTP library's would print headers.
    logger = logging.getLogger("moot")
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(level)
