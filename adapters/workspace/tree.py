"""The outline of a project that seats are shown. It has little space, so the source comes first.

Docs, tests, examples, hidden files and the like are *extras*: they get the space that the source
leaves. Among the rest, shallow entries come before deep ones, and each folder's first entries
before any folder's last, so that one package of a monorepo cannot crowd out the others.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from ...models.evidence import Refused
from .file_kinds import has_binary_name, is_lock_file
from .files import MAX_DEPTH, Files
from .rules import SECRET

_NAMES_EXAMINED = 5_000
"""In one folder."""
_FILE_STEP, _FOLDER_STEP = 1 / 4, 1 / 24
"""In levels. A folder's fifth file ranks with the first files of the level below."""
_EXTRA = re.compile(
    r"""(?ix) \..* | __init__\.py
    | (.*[-_.])?(tests?|specs?|e2e|fixtures|mocks|snapshots|examples?|samples?|docs?)_*/
    | (testdata|testing|documentation|demos?|playgrounds?|bench(es|marks?)?|scripts|migrations)/
    | (vendor|third[-_]?party|node_modules|dist|build|assets|static|public|images|resources)/
    | (locales?|i18n)/
    | test_.* | .*[-_.](test|spec|stories)\.\w+ | .*\.(mdx?|rst|adoc|svg)
    """
)


class _Entry(NamedTuple):
    """The least is shown first."""

    late: bool
    rank: float
    path: str
    """A folder's ends in a slash."""
    extra: bool
    inner_level: int
    """That of the entries in it."""


def tree(files: Files, depth: int, most: int) -> tuple[str, list[str]]:
    """Up to `most` entries, and the secret files that were passed over."""
    waiting: list[_Entry] = []
    shown: list[str] = []
    secrets: list[str] = []

    def look_into(path: str, extra: bool, level: int) -> None:
        with suppress(*([Refused] if path else [])), files.place(path.rstrip("/")) as (place, _):
            kinds = sorted(place.kinds.items())[:_NAMES_EXAMINED]
            reasons = {f"{n}/" if kind == "folder" else n: place.withholds(n) for n, kind in kinds}
            secrets.extend(path + name for name, why in reasons.items() if why == SECRET)
            allowed = [name for name, why in reasons.items() if not why]
            for entry in _entries(path, allowed, extra, level, most):
                heappush(waiting, entry)

    if depth and most:
        look_into("", False, 1)
    while waiting and len(shown) < most:
        entry = heappop(waiting)
        shown.append(path := entry.path)
        if path.endswith("/") and entry.inner_level <= depth and path.count("/") < MAX_DEPTH:
            look_into(path, entry.extra, entry.inner_level)
    shown.sort(key=lambda path: path.rstrip("/").split("/"))
    lines = [re.sub(r"[^/]+/(?=.)", "  ", path) for path in shown]
    return "\n".join([*lines, "(There is more: use list_files.)"] if waiting else lines), secrets


def _entries(
    folder: str, names: list[str], in_extra: bool, level: int, most: int
) -> Iterator[_Entry]:
    source = {name for name in names if not (in_extra or _is_extra(name))}
    names = sorted(names, key=lambda name: (name not in source, not name.endswith("/")))
    folders, others = count(step=_FOLDER_STEP), count(step=_FILE_STEP)
    for number, name in enumerate(names):
        late = extra = name not in source
        rank = level + next(folders if name.endswith("/") else others)
        if not folder and not name.startswith(".") and number < most // 2:
            late, rank = False, 0  # The top tells what there is, the README and the tests included.
        # A folder that only leads on, as in src/main/java/com/acme, is no level of its own.
        leads_on = folder and not extra and (name == "src/" or len(source) == 1)
        yield _Entry(late, rank, folder + name, extra, level if leads_on else level + 1)


def _is_extra(name: str) -> bool:
    return bool(_EXTRA.fullmatch(name)) or is_lock_file(name) or has_binary_name(name)
