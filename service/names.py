"""Turns the name that a caller gives for a run or a decision into its whole id.

A name is an id, an ending that only one id has, or `last`. Case and outer spaces do not matter.

`last` is the caller's own newest run, among those of the kind that the call acts on. Inside a
project, only that project's runs count, even if it has none.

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
"""The length of a run id's random part. A typing slip is unlikely to match another id's."""
_LISTED = 10
_RUNS_SEARCHED = 50


def whole_id(given: str) -> str | None:
    """The id, if `given` is a whole run id. This needs no store, so it works in an outage."""
    return name if RUN_ID.fullmatch(name := given.strip().lower()) else None


def is_sure(given: str) -> bool:
    """Whether the name is `last`, or is too long to match an id's ending by chance."""
    return len(name := given.strip().lower()) >= SURE_ENDING or name == LAST


def id_named(parts: Parts, given: str, kind: Kind, folder: str | None = None) -> str:
    """The whole id that `given` names. If it names none, it is returned for the caller to refuse.

    `folder` is the call's working directory. If given, `last` is sought in that folder's project.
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
        ids = names.newest(db, kind, parts.caller, kin, _RUNS_SEARCHED)
        runs = names.newest(db, "run", parts.caller, kin, _RUNS_SEARCHED)
    if kind == "decision" and ids and ids[0] in runs:
        _refuse_a_later_question(parts, runs[: runs.index(ids[0])])
    tree = parts.roots.callers_repository() if kind == "review" else None
    # Each worktree has reviews of its own, and a dismissal is written where its review was.
    if found := next((id_ for id_ in ids if not tree or _ran_in(parts, id_, tree)), None):
        return found
    place = f" in {project_name(checkout)}" if checkout else ""
    raise BadRequest(
        f"`last` names nothing: you have no {'run' if kind == 'any' else kind}{place} yet. "
        "Give an id, from list_runs or `moot runs`."
    )


def _refuse_a_later_question(parts: Parts, later_runs: list[str]) -> None:
    """After a debate that failed, `last` must not quietly mean the decision before it."""
    for run_id in later_runs:
        history = readable_history(parts.journal, run_id)
        if history and history.started.brief.procedure in ("debate", "plan"):
            raise BadRequest(
                f"Your last question, run {run_id}, has left no decision. "
                "For an earlier one, give its id, from list_runs or `moot runs`."
            )


def _callers_checkout(parts: Parts, used: set[str]) -> str | None:
    """The caller's repository, or else the nearest folder around them that has had runs."""
    if top := parts.roots.callers_repository():
        return checkout_of(top)
    here = parts.roots.callers_folder()
    return next((str(f) for f in (here, *here.parents) if str(f) in used), None) if here else None


def _ran_in(parts: Parts, run_id: str, tree: Path) -> bool:
    """Whether the run was in this worktree. A damaged one counts, so no older run is picked."""
    history = readable_history(parts.journal, run_id)
    folder = history and history.started.brief.working_directory
    return not folder or repository(Path(folder)) == tree
