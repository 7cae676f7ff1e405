"""A checkout is a project's path together with its origin. decision_graph/checkouts.py says why."""

import re
from pathlib import PurePath

from .base import Text, Value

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


def project_name(checkout: str) -> str:
    """The name of its folder, which is the same for each worktree of a repository."""
    path, _ = split_checkout(checkout)
    return PurePath(path).name.removesuffix(".git") or path


class Where(Value):
    """Where a run was asked. For a review, the branch and the commit are those reviewed."""

    project: Text
    branch: Text | None = None
    commit: str | None = None
    dirty: bool = False

    def __str__(self) -> str:
        """Such as `shop, branch main at 1a2b3c4, with uncommitted changes`."""
        version = f"branch {self.branch}" if self.branch else ""
        if self.commit:
            version += f"{' at' if self.branch else 'commit'} {self.commit[:7]}"
        changes = "with uncommitted changes" if self.dirty else ""
        return ", ".join(filter(None, (self.project, version, changes)))
