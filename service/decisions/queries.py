"""Answers questions about stored decisions."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from ...decision_graph.contradictions import CERTAIN
from ...decision_graph.memory import SqlMemory
from ...models.api.requests import MAX_QUESTION_BYTES, Operation, QueryDecisions
from ...models.base import clip, one_line, plural
from ...models.checkout import split_checkout
from ...models.config import DecisionGraph
from ...models.decision import Edge, Match, Record
from ...models.errors import BadRequest
from ...models.protocols import Embedder
from ...models.wording.compare import alike
from ..config.roots import Roots
from .lookup import project_named, record_named, shown

Json = dict[str, Any]

_NEAR_MISSES = 3
_TOPIC = 500
"""The most decisions that `query_text` selects for an operation other than search."""
_LONGER_LIMIT = 20
_LINES = ("follows", "supersedes", "contradicts")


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
        case "trace_evolution":
            return _evolution(memory, request, project, limit, config)
        case "analyze_patterns":
            return _patterns(memory, request, project, limit)


def _nearest(
    memory: SqlMemory, request: QueryDecisions, project: str | None, limit: int
) -> list[Match]:
    if not (text := request.query_text.strip()):
        raise BadRequest("Give `query_text`: a question or topic to look for.")
    return memory.search(text, limit, [project] if project else None)


def _topic(memory: SqlMemory, request: QueryDecisions, project: str | None) -> set[str] | None:
    if not request.query_text.strip():
        return None
    nearest = _nearest(memory, request, project, _TOPIC)
    return {match.decision.id for match in nearest if match.score >= request.threshold}


def _search(
    memory: SqlMemory,
    request: QueryDecisions,
    project: str | None,
    embedder: Callable[[], Embedder],
    config: DecisionGraph,
) -> Json:
    nearest = _nearest(memory, request, project, max(request.limit, _NEAR_MISSES))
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
        answer["diagnostics"] = _diagnostics(
            memory, nearest[:_NEAR_MISSES], request.threshold, project, config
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
    chose = (f"{_quoted(r.choice)} on {r.decision.timestamp:%Y-%m-%d}" for r in (old, new))
    return {
        "decision_id_1": old.decision.id,
        "decision_id_2": new.decision.id,
        "question_1": old.decision.question,
        "question_2": new.decision.question,
        "severity": "high" if edge.score == CERTAIN else "medium",
        "description": ", then ".join(chose) + ".",
    }


def _evolution(
    memory: SqlMemory,
    request: QueryDecisions,
    project: str | None,
    limit: int,
    config: DecisionGraph,
) -> Json:
    answer: Json = {"type": "evolution"}
    text = request.query_text.strip()
    if request.decision_id or memory.get(text):
        record = record_named(memory, request.decision_id or text)
        answer |= _about(memory, record, request.format != "summary")
        decision = record.decision
        nearest = memory.search(
            decision.question,
            limit,
            {decision.checkout, None} if decision.project else None,
            stand_ins=decision.stand_in,
        )
        line = _line_of(memory, [decision.id], limit)
    else:
        nearest, line = _nearest(memory, request, project, limit), []
    close = [match.decision.id for match in nearest if match.score >= request.threshold]
    # A follow-up's question seldom names its topic, so only its edge leads to it.
    ids = _line_of(memory, list(dict.fromkeys([*line, *close]))[:limit], 2 * limit)
    kin = memory.kin(project)
    records = [r for r in memory.records(ids).values() if not kin or r.decision.checkout in kin]
    records.sort(key=lambda each: each.decision.timestamp.timestamp())
    answer["timeline"] = [
        shown(record, detailed=False) | {"change": _change(records[:at], record, memory)}
        for at, record in enumerate(records)
    ]
    if not records:
        answer["diagnostics"] = _diagnostics(
            memory, nearest[:_NEAR_MISSES], request.threshold, project, config
        )
    return answer | {"count": len(records)}


def related(memory: SqlMemory, decision_id: str) -> list[tuple[Record, list[str]]]:
    """The decisions that are joined to this one, each with what this one is to it."""
    ties: dict[str, list[str]] = {}
    for edge in memory.edges(decision_id):
        outward = edge.source == decision_id
        named = _RELATIONS[edge.kind][not outward]
        ties.setdefault(edge.target if outward else edge.source, []).append(named)
    # The ties that say most come first, since a much-cited decision has thousands.
    closest = sorted(ties, key=lambda each: {*ties[each]} <= {"similar", "informed", "informed by"})
    records = memory.records(closest[:_LONGER_LIMIT])
    return [(other, ties[each]) for each, other in records.items()]


def _about(memory: SqlMemory, record: Record, detailed: bool) -> Json:
    decision = record.decision
    return shown(record, detailed=detailed) | {
        "decision_id": decision.id,
        "status": decision.status,
        "rounds": decision.rounds,
        "related_decisions": [
            {"id": other.decision.id, "question": other.decision.question, "relations": relations}
            for other, relations in related(memory, decision.id)
        ],
    }


_RELATIONS = {
    "similar": ("similar", "similar"),
    "follows": ("follows", "followed by"),
    "informed": ("informed by", "informed"),
    "supersedes": ("supersedes", "superseded by"),
    "contradicts": ("contradicts", "contradicts"),
}
"""What a decision is to the one at the other end, as an edge's source and as its target."""


def _line_of(memory: SqlMemory, ids: list[str], limit: int) -> list[str]:
    """These, and then the decisions that they continue, replace or go against."""
    found = list(ids)
    for each in found:
        if len(found) >= limit:
            break
        ends = (end for e in memory.edges(each) if e.kind in _LINES for end in (e.source, e.target))
        found += [end for end in dict.fromkeys(ends) if end not in found]
    return found[:limit]


def _change(earlier: Sequence[Record], record: Record, memory: SqlMemory) -> str:
    """Against the decision that it follows or replaces, or else the last of its project."""
    decision, now = record.decision, record.decision.winning_option
    if now is None:
        unvoted = decision.is_plan or decision.outcome == "open" or decision.source == "adr"
        return decision.headline if unvoted else "Left undecided."
    visible = {*memory.kin(decision.checkout), None}
    peers = [
        other
        for other in (each.as_of(decision.timestamp) for each in earlier)
        if other.course
        and other.decision.stand_in == decision.stand_in
        and other.decision.checkout in visible
    ]
    tied = [o for o in peers if o.decision.id == decision.follows or o.superseded_by == decision.id]
    if not (last := next(reversed(tied or peers), None)):
        return f"First decided: {_quoted(now)}."
    if not alike(last.course or "", now):
        return f"From {_quoted(last.course)} to {_quoted(now)}."
    before = {condition.text for condition in last.decision.conditions}
    added = sum(condition.text not in before for condition in decision.conditions)
    return f"Kept {_quoted(now)}" + (f", with {plural(added, 'new condition')}." if added else ".")


def _patterns(memory: SqlMemory, request: QueryDecisions, project: str | None, limit: int) -> Json:
    from ...decision_graph.search.themes import themes  # scikit-learn takes a second to import.

    found, total = themes(memory, project, _topic(memory, request, project), limit)
    return {"type": "patterns", "count": len(found), "total_decisions": total, "themes": found}


def _quoted(option: str | None) -> str:
    return f'"{clip(one_line(option or ""), 120)}"'


def _diagnostics(
    memory: SqlMemory,
    nearest: Sequence[Match],
    threshold: float,
    project: str | None,
    config: DecisionGraph,
) -> dict[str, Any]:
    total = memory.count(project)
    best = nearest[0].score if nearest else None
    suggested = math.floor(best * 20) / 20 if best and best >= 0.05 else None
    if best is not None:
        message = (
            f"None of the {plural(total, 'stored decision')} reaches the threshold of {threshold}; "
            f"the nearest scores {best:.2f}. Reword the query"
        )
        message += f", or set the threshold to {suggested}." if suggested else "."
    elif project:
        path, _ = split_checkout(project)
        message = f"No decision is stored for the project {path}. Leave `project` out."
    elif config.enabled:
        message = f"No decision is stored yet in {memory.store.name}. A debate adds one."
    else:
        message = "No decision is stored, because decision_graph.enabled is false in the config."
    return {
        "total_decisions": total,
        "best_match_score": best and round(best, 3),
        "near_misses": [
            {
                "id": m.decision.id,
                "question": clip(m.decision.question, 200),
                "score": round(m.score, 3),
            }
            for m in nearest
        ],
        "suggested_threshold": suggested,
        "message": message,
    }
