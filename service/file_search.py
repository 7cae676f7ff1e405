"""Answers a search by file: the decisions in force that bear on some files of a project."""

import os
from datetime import UTC, datetime
from pathlib import Path

from ..decision_graph.adr.in_tree import UNDATED
from ..decision_graph.projects import repository
from ..models.api.requests import QueryDecisions
from ..models.base import clip, plural, user_path
from ..models.bearing import Found, Topic, bearing, passages
from ..models.checkout import split_checkout
from ..models.errors import BadRequest
from .briefs.project import guard_of
from .decisions.lookup import Json, project_named, shown
from .decisions.queries import operation_of
from .governing import Governing, governing
from .wiring import Parts

_PASSAGES_BYTES = 1_500
_TOPIC_CHARS = 1_000_000


def search_by_file(request: QueryDecisions, parts: Parts) -> Json:
    """It reads the records on disk, so it needs no store, and no embedder."""
    if operation_of(request) != "search":
        raise BadRequest("`files` goes with a search, and with no other operation.")
    folder = _folder(request, parts)
    parts.roots.check_project(str(folder))
    top = repository(folder) or folder
    paths = [_from_top(given, folder, top) for given in request.files]
    guard = guard_of(str(top), parts.settings)
    memory = parts.memory if parts.settings.config.decision_graph.enabled else None
    known = governing(str(top), "", lambda root: parts.workspace(root, guard), memory, set(paths))
    code = "\n".join(text[: _TOPIC_CHARS // len(paths)] for text in known.also.values())
    topic = Topic(paths, code, request.query_text)
    found = bearing(known.decisions, topic, request.limit)
    answer: Json = {
        "type": "similar_decisions",
        "count": len(found),
        "results": [_row(each, known, top, topic, request.format != "summary") for each in found],
    }
    if not found:
        total = len(known.decisions)
        answer["diagnostics"] = {
            "total_decisions": total,
            "best_match_score": None,
            "near_misses": [],
            "suggested_threshold": None,
            "message": f"{top} has {plural(total, 'decision')} in force, and none bears on that.",
        }
    return answer | ({"warnings": known.warnings} if known.warnings else {})


def _folder(request: QueryDecisions, parts: Parts) -> Path:
    """Where the paths start: the project that is named, or else where the caller is."""
    name, first = (request.project or "").strip(), user_path(request.files[0])
    if name and parts.roots.hold(name) and os.path.isdir(user_path(name)):  # noqa: PTH112
        return Path(os.path.realpath(user_path(name)))
    if checkout := project_named(parts.memory, parts.roots, name):
        return Path(split_checkout(checkout)[0])
    if first.is_absolute():
        parts.roots.check(first, "The file")
        if top := repository(Path(os.path.realpath(first))):
            return top
    if parts.roots.folders is not None:
        raise BadRequest("`files` needs `project`: the path of the repository that they are in.")
    return Path(os.path.realpath(parts.roots.started_in))


def _from_top(given: str, folder: Path, top: Path) -> str:
    """It need not exist, since an agent may be about to write it."""
    path = Path(os.path.realpath(folder / user_path(given.strip())))
    if top not in path.parents:
        raise BadRequest(f"{clip(given, 200)!r} is not a file in {top}. Name its `project`.")
    return path.relative_to(top).as_posix()


def _row(found: Found, known: Governing, top: Path, topic: Topic, detailed: bool) -> Json:
    decision = found.decision
    stored = (record for record in known.stored if record.decision.id == decision.id)
    record = next(stored, None) or known.tree.records[decision.path or ""]
    row = shown(record, detailed=detailed)
    if record.decision.timestamp == UNDATED:
        changed = (top / (decision.path or "")).stat().st_mtime
        row["timestamp"] = datetime.fromtimestamp(int(changed), UTC).isoformat()
    return row | {
        "id": decision.id,
        "score": round(min(found.score, 1), 3),
        "path": decision.path,
        "passages": passages(decision, topic, _PASSAGES_BYTES),
    }
