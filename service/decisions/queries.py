"""Answers questions about stored decisions."""

from collections.abc import Callable

from ...decision_graph.contradictions import CERTAIN
from ...decision_graph.memory import SqlMemory
from ...models.api.requests import MAX_QUESTION_BYTES, Operation, QueryDecisions
from ...models.base import day_of
from ...models.config import DecisionGraph
from ...models.decision import Edge, Record
from ...models.errors import BadRequest
from ...models.protocols import Embedder
from ..config.roots import Roots
from .due import due
from .evolution import evolution
from .lookup import Json, project_named, quoted_option, shown
from .matches import NEAR_MISSES, diagnostics, nearest_to

_TOPIC = 500
"""The most decisions that `query_text` selects for an operation other than search."""
_LONGER_LIMIT = 20


def operation_of(request: QueryDecisions) -> Operation:
    """The one that is named, or else implied by the other arguments."""
    implied: list[Operation] = []
    if request.find_contradictions:
        implied.append("find_contradictions")
    if request.decision_id:
        implied.append("trace_evolution")
    operation = request.operation or (implied[0] if implied else "search")
    if any(other != operation for other in implied):
        raise BadRequest(
            "decision_id goes with trace_evolution, and find_contradictions with no other "
            "operation. Give one of them."
        )
    return operation


def query(
    request: QueryDecisions,
    memory: SqlMemory,
    roots: Roots,
    embedder: Callable[[], Embedder],
    config: DecisionGraph,
) -> Json:
    if len(request.query_text.encode()) > MAX_QUESTION_BYTES:
        raise BadRequest("`query_text` is over 100 kB. Give a question or topic to look for.")
    project = project_named(memory, roots, request.project)
    limit = request.limit if "limit" in request.model_fields_set else _LONGER_LIMIT
    match operation_of(request):
        case "search":
            return _search(memory, request, project, embedder, config)
        case "find_contradictions":
            return contradictions(memory, request, project, limit)
        case "due":
            return dict(due(memory, roots, project, limit))
        case "trace_evolution":
            return evolution(memory, request, project, limit, config)
        case "analyze_patterns":
            return _patterns(memory, request, project, limit)


def _topic(memory: SqlMemory, request: QueryDecisions, project: str | None) -> set[str] | None:
    if not request.query_text.strip():
        return None
    nearest = nearest_to(memory, request, project, _TOPIC)
    return {match.decision.id for match in nearest if match.score >= request.threshold}


def _search(
    memory: SqlMemory,
    request: QueryDecisions,
    project: str | None,
    embedder: Callable[[], Embedder],
    config: DecisionGraph,
) -> Json:
    nearest = nearest_to(memory, request, project, max(request.limit, NEAR_MISSES))
    found = [match for match in nearest if match.score >= request.threshold][: request.limit]
    answer: Json = {
        "type": "similar_decisions",
        "count": len(found),
        "results": [
            shown(match, detailed=request.format != "summary") | {"score": round(match.score, 3)}
            for match in found
        ],
    }
    if not found:
        answer["diagnostics"] = diagnostics(
            memory, nearest[:NEAR_MISSES], request.threshold, project, config
        )
    if nearest and (notice := embedder().notice):
        answer["warnings"] = [notice]
    return answer


def contradictions(
    memory: SqlMemory, request: QueryDecisions, project: str | None, limit: int
) -> Json:
    edges = memory.contradictions(project)
    if (topic := _topic(memory, request, project)) is not None:
        edges = [edge for edge in edges if {edge.source, edge.target} & topic]
    records = memory.records([end for e in edges[:limit] for end in (e.target, e.source)])
    results = [
        _contradiction(records[edge.target], records[edge.source], edge)
        for edge in edges[:limit]
        if edge.target in records and edge.source in records
    ]
    return {
        "type": "contradictions",
        "count": len(results),
        "total": len(edges),
        "results": results,
    }


def _contradiction(old: Record, new: Record, edge: Edge) -> Json:
    chose = (
        f"{quoted_option(r.choice or r.decision.question)} on {day_of(r.decision.timestamp)}"
        for r in (old, new)
    )
    return {
        "decision_id_1": old.decision.id,
        "decision_id_2": new.decision.id,
        "question_1": old.decision.question,
        "question_2": new.decision.question,
        "severity": "high" if edge.score == CERTAIN else "medium",
        "description": ", then ".join(chose) + ".",
    }


def _patterns(memory: SqlMemory, request: QueryDecisions, project: str | None, limit: int) -> Json:
    from ...decision_graph.themes import themes  # scikit-learn takes a second to import.

    found, total = themes(memory, project, _topic(memory, request, project), limit)
    return {"type": "patterns", "count": len(found), "total_decisions": total, "themes": found}
