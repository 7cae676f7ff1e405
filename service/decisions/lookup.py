"""Finds the decision or the project that a caller names, or says why not."""

import os
from pathlib import Path
from typing import Any

from ...decision_graph.memory import SqlMemory
from ...decision_graph.projects import project_of
from ...models.base import clip, storable
from ...models.decision import Record
from ...models.errors import BadRequest, unknown
from ..config.roots import Roots

_SUMMARY = {
    "id",
    "run_id",
    "question",
    "headline",
    "consensus",
    "winning_option",
    "outcome",
    "strength",
    "participants",
    "timestamp",
    "project",
}
_SUMMARY_CHARS = 1000


def record_named(memory: SqlMemory, decision_id: str) -> Record:
    wanted = storable(decision_id.strip())
    if (record := memory.records([wanted]).get(wanted)) is None:
        raise BadRequest(
            f"No decision has the id {clip(wanted, 60)!r}. "
            "Find it with query_decisions or `moot search`."
        )
    return record


def project_named(memory: SqlMemory, roots: Roots, name: str | None) -> str | None:
    """By a path in it, or by its folder's name."""
    if not (name := storable(name or "").strip()):
        return None
    known = memory.projects()
    if name in known:
        return name
    folder = os.path.expanduser(name)  # noqa: PTH111
    is_folder = roots.hold(folder) and os.path.isdir(folder)  # noqa: PTH112
    if is_folder and project_of(folder) in known:
        return project_of(folder)
    named = [project for project in known if Path(project).name.casefold() == name.casefold()]
    if len(named) == 1:
        return named[0]
    if not named and is_folder:
        return project_of(folder)
    raise BadRequest(f"{unknown('project', name, named or known[:20])} Or give its folder's path.")


def shown(record: Record, *, detailed: bool) -> dict[str, Any]:
    decision = record.decision
    fields = decision.model_dump(mode="json", include=None if detailed else _SUMMARY)
    fields["standing"] = record.standing
    if not detailed:
        fields["consensus"] = clip(decision.consensus, _SUMMARY_CHARS)
    if decision.stand_in:
        fields["stand_in"] = True
    if record.superseded_by:
        fields["superseded_by"] = record.superseded_by
    if detailed or record.outcomes:
        fields["outcomes"] = [r.model_dump(mode="json", exclude_none=True) for r in record.outcomes]
    return fields
