"""Which decisions are of one project.

A decision is made in a *checkout*: a path, and the origin of the repository that is there, as
origins.py gives it. Neither is enough alone. Two clones differ in path, and a CI machine builds one
client after another at the same path. The project is worked out when it is asked for, so joining
and parting in the config also apply to what was decided before.

Checkouts are *kin*, which is to say one project, if the first of these that each has is the same:

    1. the name that the config gives its path
    2. the name that the config gives its origin
    3. its origin
    4. its path

A folder's origin changes when it becomes a repository, and again when it gains a remote. The
checkouts that it has *outgrown* are its kin, and graph.py gives their decisions the new origin when
it next stores one. The table `checkouts` lists those that have decisions.

An origin from an older store has no port. If its folder is gone it is *vague*, and is kin to each
repository that it may have been.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from sqlalchemy import Connection, delete, insert, select, update

from ..models.base import user_path
from ..models.checkout import checkout_key, is_folder, split_checkout
from .origins import birthmark, digest, is_restored, origin_as_0005, origin_of, remote_digest
from .projects import project_of
from .schema.tables import checkouts, decisions

_KEYS = select(checkouts.c.key)


def checkout_of(folder: str | Path) -> str:
    project = project_of(folder)
    return checkout_key(project, origin_of(project))


class Projects:
    def __init__(self, configured: Mapping[str, Sequence[str]]) -> None:
        """`configured` has the folders and remotes that the config lists under each name."""
        self._configured = configured

    def kin(self, db: Connection, checkout: str | None, others: Iterable[str] = ()) -> set[str]:
        """Its project's checkouts: itself, those that have decisions, and those among `others`."""
        if checkout is None:
            return set()
        origins = _origins(db, checkout, others)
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


def _origins(db: Connection, checkout: str, others: Iterable[str] = ()) -> dict[str, str]:
    """Of each checkout. Those that the repository at this one's path has outgrown get today's."""
    path, _ = split_checkout(checkout)
    keys = {checkout, *others, *db.scalars(_KEYS)}
    origins = {key: split_checkout(key)[1] or digest(key) for key in keys}
    if today := origin_of(path):
        alike = checkouts.c.key.startswith(f"{origin_as_0005(path)}@")
        vague = db.scalars(_KEYS.where(checkouts.c.vague, alike)).all()
        origins |= dict.fromkeys([*_earlier_forms(origins, path), *vague], today)
    return origins


def _earlier_forms(keys: Iterable[str], path: str) -> list[str]:
    """The checkouts that the repository at this path was before it had a remote."""
    mark = birthmark(path)

    def was_it(folder: str, origin: str | None) -> bool:
        if folder != path:
            return mark is not None and origin == mark
        return origin is None or (mark is not None and is_restored(origin, mark))

    return [key for key in keys if was_it(*split_checkout(key))]


def outgrown(db: Connection, checkout: str) -> list[str]:
    """The earlier forms of a checkout that is on this machine, whose origin is another."""
    path, origin = split_checkout(checkout)
    if origin is None or origin != origin_of(path):
        return []
    earlier = _earlier_forms(db.scalars(_KEYS), path)
    return [key for key in earlier if split_checkout(key)[1] != origin]


def register(db: Connection, checkout: str) -> None:
    if not db.scalar(_KEYS.where(checkouts.c.key == checkout)):
        db.execute(insert(checkouts), {"key": checkout})


def mark_vague(db: Connection, keys: Iterable[str]) -> None:
    """Of checkouts from format 0005, marks those whose folder does not bear out their origin."""
    for key in keys:
        path, origin = split_checkout(key)
        if origin and origin != origin_of(path):
            db.execute(update(checkouts).where(checkouts.c.key == key).values(vague=True))


def drop_unused(db: Connection) -> None:
    used = select(decisions.c.project).where(decisions.c.project.is_not(None))
    db.execute(delete(checkouts).where(checkouts.c.key.not_in(used)))
