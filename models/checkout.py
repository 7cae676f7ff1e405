"""A checkout is a project's path together with its origin. decision_graph/checkouts.py says why."""

import re

_KEY = re.compile(r"([0-9a-f]{16})@(.*)", re.DOTALL)


def checkout_key(path: str, origin: str | None) -> str:
    """One text for both. For a folder that is no repository, it is the path."""
    return f"{origin}@{path}" if origin else path


def split_checkout(key: str) -> tuple[str, str | None]:
    found = _KEY.fullmatch(key)
    return (found[2], found[1]) if found else (key, None)


def placed_in(checkout: str | None) -> dict[str, str | None]:
    """The fields that put a decision there."""
    project, origin = split_checkout(checkout) if checkout else (None, None)
    return {"project": project, "origin": origin}


def is_folder(entry: str) -> bool:
    """As opposed to a remote's address, where the config or a caller may give either."""
    return bool(re.match(r"[/~\\]|[A-Za-z]:[\\/]", entry))
