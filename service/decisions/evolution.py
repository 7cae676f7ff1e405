"""How a decision came about and what became of it: its timeline, and its ties to others."""

from collections.abc import Sequence

from ...decision_graph.memory import SqlMemory
from ...models.api.requests import QueryDecisions
from ...models.base import plural
from ...models.config import DecisionGraph
from ...models.decision import Record
from ...models.wording.compare import alike
from .lookup import Json, quoted_option, record_named, shown
from .matches import NEAR_MISSES, diagnostics, nearest_to

_MOST_RELATED = 20
_LINES = ("follows", "supersedes", "contradicts")
_RELATIONS = {
    "similar": ("similar", "similar"),
    "follows": ("follows", "followed by"),
    "informed": ("informed by", "informed"),
    "supersedes": ("supersedes", "superseded by"),
    "contradicts": ("contradicts", "contradicts"),
}
"""What a decision is to the one at the other end, as an edge's source and as its target."""
_ONCE = {"supersedes": "once superseded", "superseded by": "once superseded by"}
_MOST_TELLING = (
    *("superseded by", "supersedes", "contradicts", "once superseded by", "once superseded"),
    *("follows", "followed by", "once contradicted", "informed by", "informed", "similar"),
)


def evolution(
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
            {decision.checkout},
            stand_ins=decision.stand_in,
            shared=True,
        )
        line = _line_of(memory, [decision.id], limit)
    else:
        nearest, line = nearest_to(memory, request, project, limit), []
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
        answer["diagnostics"] = diagnostics(
            memory, nearest[:NEAR_MISSES], request.threshold, project, config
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
    records = memory.records(closest[:_MOST_RELATED])
    # A reversal may have put a superseded decision back in force.
    own = memory.records([decision_id]).get(decision_id)
    for each, other in records.items():
        undone = {"supersedes": other, "superseded by": own}
        lapsed = {name for name, old in undone.items() if old and not old.superseded_by}
        ties[each] = [_ONCE[name] if name in lapsed else name for name in ties[each]]
    return [(other, ties[each]) for each, other in records.items()]


def chief_relation(relations: Sequence[str], *, opposed: bool) -> str:
    """The one that says most. `opposed` is whether the two still go against each other."""
    settled = {} if opposed else {"contradicts": "once contradicted"}
    return min((settled.get(name, name) for name in relations), key=_MOST_TELLING.index)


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
    kin = memory.kin(decision.checkout)
    peers = [
        other
        for other in (each.as_of(decision.timestamp) for each in earlier)
        if other.course
        and other.decision.stand_in == decision.stand_in
        and other.decision.advises(kin)
    ]
    tied = [o for o in peers if o.decision.id == decision.follows or o.superseded_by == decision.id]
    if not (last := next(reversed(tied or peers), None)):
        return f"First decided: {quoted_option(now)}."
    if not alike(last.course or "", now):
        return f"From {quoted_option(last.course)} to {quoted_option(now)}."
    before = {condition.text for condition in last.decision.conditions}
    added = sum(condition.text not in before for condition in decision.conditions)
    return f"Kept {quoted_option(now)}" + (
        f", with {plural(added, 'new condition')}." if added else "."
    )
