"""The files that a caller means by a name, a folder or a glob."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from ...models.base import clip
from ...models.evidence import Missing, Refused
from .clock import Deadline
from .files import Files, Withheld
from .reading import glob
from .rules import is_plain


def matching(files: Files, given: str, deadline: Deadline) -> tuple[str, list[str], dict[str, str]]:
    """A file, folder or glob as a path from the root, its files, and why others are withheld."""
    path = files.relative(_through_root(given, files.root))
    withheld: dict[str, str] = {}
    walk = partial(files.walk, deadline=deadline, on_withheld=withheld.__setitem__)
    found: list[str] | None = None
    try:
        # A file or folder of that very name wins, as `[id].tsx` must.
        with suppress(Missing, *([Withheld] if "*" in path else [])):
            found = [p.prefix + name for p, name in walk(path) if p.kinds[name] == "file"]
    except Withheld as refusal:
        return path, [], {path: refusal.reason}
    if found is None and set(path) & set("*?["):
        found = [place.prefix + name for place, name in walk("", wanted=glob([path]))]
    if not found and not withheld:
        raise Refused(f"No readable file in {files.root} matches {clip(path, 200)!r}.")
    return path, found or [], withheld


def _through_root(given: str, root: Path) -> str:
    """A caller may know the working directory by another name, as /tmp is on a Mac."""
    path = Path(given)
    if path.is_absolute() and is_plain(given):
        for folder in (*reversed(path.parents), path):
            if Path(os.path.realpath(folder)) == root:
                return str(path.relative_to(folder))
    return given
