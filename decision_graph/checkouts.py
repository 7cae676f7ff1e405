"""Which decisions are of one project.

A decision is made in a *checkout*: a path, and the origin that the repository there had at the
time. Neither is enough alone. Two clones differ in path, and a CI machine builds one client after
another at the same path. A decision keeps its checkout for good, and the project is worked out
when it is asked for, so joining and parting in the config also apply to what was decided before.

Checkouts are *kin*, which is to say one project, if the first of these that each has is the same:

    1. the name that the config gives its path
    2. the name that the config gives its origin
    3. its origin
    4. its path

A checkout with no origin, such as one from before a repository was first pushed, is linked to the
first origin that then appears at its path. The table `checkouts` has a row for each checkout that
has decisions, with the origin that it has or is linked to.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from sqlalchemy import Connection, delete, insert, select, update

from ..models.base import user_path
from ..models.checkout import checkout_key, is_folder, split_checkout
from .origins import digest, origin_of, remote_digest
from .projects import project_of
from .schema.tables import checkouts, decisions

_row = checkouts.c
_ALL = select(_row.key, _row.origin)


def checkout_of(folder: str | Path) -> str:
    project = project_of(folder)
    return checkout_key(project, origin_of(project))


class Projects:
    def __init__(self, configured: Mapping[str, Sequence[str]]) -> None:
        """`configured` has the folders and remotes that the config lists under each name."""
        self._configured = configured

    def kin(self, db: Connection, checkout: str | None) -> set[str]:
        """Every checkout of its project, itself included."""
        if checkout is None:
            return set()
        origins = _origins(db, checkout)
        own = self._project(checkout, origins[checkout])
        return {key for key, origin in origins.items() if self._project(key, origin) == own}

    def clones(self, db: Connection, checkout: str) -> set[str]:
        """Those of its kin that hold the same files, unlike repositories that the config joins."""
        origins = _origins(db, checkout)
        return {key for key in self.kin(db, checkout) if origins[key] == origins[checkout]}

    def _project(self, checkout: str, origin: str) -> tuple[str, str]:
        path, _ = split_checkout(checkout)
        name = self._names.get(path, self._names.get(origin))
        return ("origin", origin) if name is None else ("name", name)

    @cached_property
    def _names(self) -> dict[str, str]:
        """By a folder's project, or by a remote's digest."""
        listed = self._configured.items()
        return {_meant_by(entry): name for name, entries in listed for entry in entries}


BY_ORIGIN = Projects({})


def _meant_by(entry: str) -> str:
    return project_of(user_path(entry)) if is_folder(entry) else remote_digest(entry)


def _origins(db: Connection, checkout: str) -> dict[str, str]:
    """Of each checkout, as they will be once this one is registered.

    One that has none is its own origin, so that a local clone of it is its kin.
    """
    known: dict[str, str | None] = {key: origin for key, origin in db.execute(_ALL)}  # noqa: C416
    if checkout not in known:
        path, origin = split_checkout(checkout)
        if path in known:
            known[path] = known[path] or origin
        known[checkout] = origin
    return {key: origin or digest(key) for key, origin in known.items()}


def register(db: Connection, checkout: str) -> None:
    if not db.scalar(select(_row.key).where(_row.key == checkout)):
        path, origin = split_checkout(checkout)
        unlinked = _row.key == path, _row.origin.is_(None)
        db.execute(update(checkouts).where(*unlinked).values(origin=origin))
        db.execute(insert(checkouts), {"key": checkout, "origin": origin})


def drop_unused(db: Connection) -> None:
    used = select(decisions.c.project).where(decisions.c.project.is_not(None))
    db.execute(delete(checkouts).where(_row.key.not_in(used)))
