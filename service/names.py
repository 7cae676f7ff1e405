"""Turns what a caller gives for an id into the whole id. Every door does it here.

A name is an id, an ending that only one id has, or `last`. Case and outer spaces do not matter.

`last` is the caller's own newest run, among those of the kind that the call acts on. In a project,
it is that project's or none: a run elsewhere is never taken in its place.

These functions block.
"""

import re
from pathlib import Path

from ..decision_graph import names
from ..decision_graph.checkouts import checkout_of
from ..decision_graph.names import Kind
from ..decision_graph.projects import repository
from ..models.base import clip, one_line, storable
from ..models.checkout import project_name
from ..models.errors import BadRequest
from .histories import readable_history
from .wiring import UNKNOWN_CALLER, Parts

LAST = "last"
RUN_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")
SURE_ENDING = 6
"""So many characters are a run's whole random part, and fit no other id by a slip."""
_LISTED = 10
_REVIEWS_SEARCHED = 50


def whole_id(given: str) -> str | None:
    """A run's id needs no look-up, so it serves even while the store cannot be read."""
    return name if RUN_ID.fullmatch(name := given.strip().lower()) else None


def is_sure(given: str) -> bool:
    """Whether it cannot name a run by chance, as a letter or a short word can."""
    return len(name := given.strip().lower()) >= SURE_ENDING or name == LAST


def id_named(parts: Parts, given: str, kind: Kind, folder: str | None = None) -> str:
    """A name that fits nothing is returned, for the caller to refuse in its own words.

    `folder` is the call's working directory, which stands in for where the caller is.
    """
    name = storable(given).strip()
    if not name or whole_id(name):
        return name.lower()
    if name.lower() == LAST:
        return _last(parts, kind, folder)
    with parts.store.reading() as db:
        found = names.ending_in(db, name, kind)
    fitting = [id_ for id_ in found if len(id_) == len(name)] or sorted(found, reverse=True)
    if len(fitting) > 1:
        listed = (f"\n  {id_}  {clip(one_line(found[id_]), 52)}" for id_ in fitting[:_LISTED])
        more = f"\n  and {len(fitting) - _LISTED} more" if fitting[_LISTED:] else ""
        raise BadRequest(
            f"{len(fitting)} ids end in {clip(name, 60)!r}. Give more of the one that you mean:"
            f"{''.join(listed)}{more}"
        )
    return fitting[0] if fitting else name


def find_runs(parts: Parts, text: str, limit: int) -> list[str]:
    """The ids, newest first, of the runs whose id, question or project holds each word."""
    with parts.store.reading() as db:
        return names.runs_with_words(db, text, limit)


def _last(parts: Parts, kind: Kind, folder: str | None) -> str:
    if parts.caller == UNKNOWN_CALLER:
        raise BadRequest(
            "This connection has no session, so the server cannot tell your last run from other "
            "people's. Give the id, or have your client send `Moot-Caller: a name of your own`."
        )
    with parts.store.reading() as db:
        used = names.checkouts_of_runs(db)
        checkout = checkout_of(folder) if folder else _callers_checkout(parts, used)
        kin = parts.memory.projects.kin(db, checkout, used)
        ids = names.newest(db, kind, parts.caller, kin, _REVIEWS_SEARCHED)
    tree = parts.roots.callers_repository() if kind == "review" else None
    # Each worktree has reviews of its own, and a dismissal is written where its review was.
    if found := next((id_ for id_ in ids if not tree or _ran_in(parts, id_, tree)), None):
        return found
    place = f" in {project_name(checkout)}" if checkout else ""
    raise BadRequest(
        f"`last` names nothing: you have no {'run' if kind == 'any' else kind}{place} yet. "
        "Give an id, from list_runs or `moot runs`."
    )


def _callers_checkout(parts: Parts, used: set[str]) -> str | None:
    """That of the caller's repository, or else of a plain folder that has had runs."""
    if top := parts.roots.callers_repository():
        return checkout_of(top)
    here = parts.roots.callers_folder()
    return next((str(f) for f in (here, *here.parents) if str(f) in used), None) if here else None


def _ran_in(parts: Parts, run_id: str, tree: Path) -> bool:
    """A damaged run may have, so it is not passed over for an older one."""
    history = readable_history(parts.journal, run_id)
    folder = history and history.started.brief.working_directory
    return not folder or repository(Path(folder)) == tree
