"""Keeps the user's paths out of a run's folder, which is made to be passed on."""

import re
from collections.abc import Mapping

_START = r"(?:file://|(?<![\w/\\.~…-]))"
_ANY_FOLDER = re.compile(rf"{_START}(?:[A-Za-z]:|~)?[\\/](?:[^\s\\/'\"`:]+[\\/]+)+")


def without_folders(text: str, folders: Mapping[str, str]) -> str:
    """For a task or an answer, where /api/users or /etc/hosts is content and must stay."""
    for folder in sorted(folders, key=len, reverse=True):
        # In JSON, each backslash of a Windows path is doubled.
        spelling = r"(?:/|\\{1,2})".join(map(re.escape, re.split(r"[\\/]", folder)))
        text = re.sub(rf"{_START}{spelling}(?![\w-]|\.\w)", folders[folder], text)
    return text


def without_paths(message: str, folders: Mapping[str, str]) -> str:
    """For a fault, a warning or a model's name, where any path is this machine's."""
    return _ANY_FOLDER.sub("…/", without_folders(message, folders))
