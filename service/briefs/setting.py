"""Where a run takes place: its folder, its project, and the decision that it follows."""

from contextlib import suppress
from pathlib import Path

from ...decision_graph.checkouts import checkout_of
from ...decision_graph.memory import SqlMemory
from ...decision_graph.projects import repository
from ...models.base import clip, user_path
from ...models.checkout import Where, project_name
from ...models.decision import Decision
from ...models.errors import BadRequest
from ...models.evidence import is_uncommitted
from ...models.journal.events import AnyBrief
from ...models.review.brief import ReviewBrief
from ..config.roots import Roots
from ..decisions.indexing import read_records
from ..decisions.lookup import record_named
from ..names import id_named
from ..wiring import Parts
from .project import guard_of


def place_of(
    given: str | None, follows: str | None, stand_in: bool, parts: Parts
) -> tuple[str | None, str | None, str | None]:
    """The run's folder, its checkout, and the id of the decision that it follows.

    `given` is the caller's working directory, and `stand_in` whether the panel is a mock-up.
    """
    roots, memory = parts.roots, parts.memory
    folder = working_directory(given, roots)
    place = folder or roots.callers_repository()
    checkout = checkout_of(place) if place else None
    if not follows:
        return folder, checkout, None
    if not parts.settings.config.decision_graph.enabled:
        raise BadRequest("`follows` needs stored decisions. Set decision_graph.enabled to true.")
    read_records_at(parts, folder)
    earlier = record_named(memory, id_named(parts, follows, "decision", folder)).decision
    if earlier.stand_in and not stand_in:
        raise BadRequest(f"{earlier.id} was a demonstration, which a real panel cannot follow.")
    if not (folder or earlier.shared):
        # In any other project, the follow-up would carry the earlier one's business there.
        return _same_folder(earlier, roots, memory), earlier.checkout, earlier.id
    if earlier.advises(memory.kin(checkout)):
        return folder, checkout, earlier.id
    if earlier.project:
        raise BadRequest(
            f"{earlier.id} belongs to another project, {earlier.project}. Give a "
            "working_directory in that project, or none."
        )
    raise BadRequest(
        f"{earlier.id} belongs to no project. Put it into this one with `moot move {earlier.id}`, "
        "or give no working_directory."
    )


def callers_checkout(roots: Roots) -> str | None:
    return checkout_of(top) if (top := roots.callers_repository()) else None


def where_of(brief: AnyBrief, parts: Parts) -> Where | None:
    """The project, branch and commit of a run. It blocks."""
    if not (checkout := brief.memory_project):
        return None
    name, folder = project_name(checkout), brief.working_directory
    if not folder and checkout == callers_checkout(parts.roots):
        folder = str(parts.roots.callers_repository())
    # With no folder, it follows a decision of a project that the caller is not in.
    if not (folder and repository(Path(folder))):
        return Where(project=name)
    workspace = parts.workspace(folder, guard_of(folder, parts.settings))
    if not (isinstance(brief, ReviewBrief) and brief.diff):
        return workspace.where(name, None)
    where = workspace.where(name, brief.diff)
    # New files count too, where they are what is reviewed.
    is_new = is_uncommitted(brief.diff) and bool(brief.digests)
    return where.model_copy(
        update={"commit": brief.commit or where.commit, "dirty": where.dirty or is_new}
    )


def read_records_at(parts: Parts, given: str | None = None, *, own_only: bool = False) -> None:
    """Index the records of this folder, or else of the caller's repository. It blocks."""
    place = None
    with suppress(BadRequest):  # It may be a project's name, which is looked up later.
        place = working_directory(given, parts.roots)
    place = place or parts.roots.callers_repository()
    if place and parts.settings.config.decision_graph.enabled:
        guard = guard_of(str(place), parts.settings)
        read_records(parts.memory, parts.world, Path(place), guard, own_only=own_only)


def _same_folder(earlier: Decision, roots: Roots, memory: SqlMemory) -> str | None:
    """A follow-up reads the project that the earlier panel read, if this caller still can."""
    try:
        folder = working_directory(earlier.working_directory, roots)
    except BadRequest:
        return None
    return folder if folder and earlier.checkout in memory.kin(checkout_of(folder)) else None


def working_directory(given: str | None, roots: Roots) -> str | None:
    if not given:
        return None
    roots.check_project(given)
    try:
        folder = user_path(given).resolve(strict=True)
    except (OSError, ValueError, RuntimeError):
        folder = None
    if folder is None or not folder.is_dir():
        raise BadRequest(f"working_directory {clip(given, 200)} is not a folder. Check the path.")
    return str(folder)
