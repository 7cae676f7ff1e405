"""The decision graph: decisions, their outcomes and the edges between them.

A decision says what a panel chose, and an outcome says what the team then did or found. Together
they give its `choice`, the course that is in force, which is kept in a column so that SQL can
look for rivals. An edge leads from one decision to another:

    informed      the panel was shown the other as advice
    follows       it was asked as a follow-up to the other
    similar       its question is near the other's (memory.py adds these after storing)
    contradicts   it answers the same question differently (contradictions.py is the judge)
    supersedes    it has taken the other's place

Being newer is not enough to supersede. A contradiction stays in sight until someone settles it:
the team adopts one side, a follow-up asks the same again, or an ADR says which replaces which.
succession.py says which of those edges still hold, and `records` gives every reader its answer.
When an outcome changes a decision's course, its contradictions are worked out again.

Storing needs no embedder, and does not compare a decision with all the others. Each row holds a
hash of its question's subject, and rivals are sought among the latest with a matching one.

`link` keeps three things true: an edge has both its ends, a stand-in's decision neither
contradicts nor supersedes, and no chain of successors is a circle. Every function here works
inside the caller's transaction, so a decision, its words and its edges are stored all or none.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime

from sqlalchemy import (
    ColumnElement,
    Connection,
    bindparam,
    case,
    delete,
    exists,
    insert,
    or_,
    select,
    update,
)

from ..models.decision import Decision, Edge, OutcomeNote, Record
from ..models.wording.languages import spaced
from .checkouts import BY_ORIGIN, Projects, drop_unused, outgrown, register
from .contradictions import disagreement, in_words, panels_word, subject_of, subjects_of_rivals
from .projects import project_of
from .schema.full_text import words_of
from .schema.tables import decisions, edges, marks, outcomes
from .succession import as_of_now, chain_of

RIVALS = 20
"""A decision is checked against this many of the latest on its subject, and never all."""
CONTRADICTIONS = 5
SIMILAR_EDGES = 3
_WORDS_CHARS = 20_000
_AT_ONCE = 500
_row, _edge = decisions.c, edges.c

# Built once, since SQLAlchemy takes longer to build a small query than the database to answer it.
_IDS = bindparam("ids", type_=_row.id.type, expanding=True)
_BODIES = select(_row.id, _row.body).where(_row.id.in_(_IDS))
_REPORTS = select(outcomes).where(outcomes.c.decision_id.in_(_IDS)).order_by(outcomes.c.seq)
_SUPERSEDES = _edge.kind == "supersedes"
_ASKED = select(_row.id).where(_row.id.in_(_IDS)).cte(recursive=True)
_LINEAGE = _ASKED.union(
    select(case((_edge.source == _ASKED.c.id, _edge.target), else_=_edge.source)).where(
        _SUPERSEDES, or_(_edge.source == _ASKED.c.id, _edge.target == _ASKED.c.id)
    )
)
_CHAINS = select(edges).where(_SUPERSEDES, _edge.target.in_(select(_LINEAGE.c.id)))
_STAND_INS = select(_row.stand_in).where(_row.id.in_(_IDS))
_LINKED = select(exists().where(*(key == bindparam(key.name) for key in edges.primary_key)))


def records(db: Connection, ids: Sequence[str]) -> dict[str, Record]:
    """The stored ones among `ids`, as they stand today, in the order asked for."""
    found: dict[str, Record] = {}
    for some in (ids[at : at + _AT_ONCE] for at in range(0, len(ids), _AT_ONCE)):
        chains = [Edge.model_validate(row) for row in db.execute(_CHAINS, {"ids": some}).mappings()]
        ends = {end for edge in chains for end in (edge.source, edge.target)}
        stored = _stored(db, ends.union(some))
        whole = (edge for edge in chains if edge.source in stored and edge.target in stored)
        today = as_of_now(stored, whole)
        found |= {each: today[each] for each in some if each in today}
    return found


def _stored(db: Connection, ids: Collection[str]) -> dict[str, Record]:
    """The records with their outcomes, but without `superseded_by` or `went_back_to`."""
    reports = defaultdict[str, list[OutcomeNote]](list)
    for row in db.execute(_REPORTS, {"ids": list(ids)}):
        reports[row.decision_id].append(OutcomeNote.model_validate(row.body))
    return {
        row.id: Record(decision=Decision.model_validate(row.body), outcomes=reports[row.id])
        for row in db.execute(_BODIES, {"ids": list(ids)})
    }


def in_force(db: Connection, kin: Collection[str]) -> list[Record]:
    """What a project's team has decided and still holds to, oldest first, shared ones included."""
    reported = exists().where(outcomes.c.decision_id == _row.id)
    by_team = or_(reported, _row.body["source"].as_string() == "adr")
    query = select(_row.id).where(by_team, _advising(kin), ~_row.stand_in).order_by(_row.at)
    found = records(db, db.scalars(query).all()).values()
    return [record for record in found if record.by_team and record.in_force]


def _advising(kin: Collection[str]) -> ColumnElement[bool]:
    return or_(_row.shared, _row.project.in_(kin) if kin else _row.project.is_(None))


def record_of(db: Connection, decision_id: str) -> Record | None:
    return records(db, [decision_id]).get(decision_id)


def edges_of(db: Connection, decision_id: str) -> list[Edge]:
    query = select(edges).where(_touches(decision_id)).order_by(*edges.primary_key)
    return [Edge.model_validate(row) for row in db.execute(query).mappings()]


def put(
    db: Connection,
    decision: Decision,
    projects: Projects = BY_ORIGIN,
    rivals_up_to: int | None = None,
) -> None:
    """Store, index and link a decision. Rivals are sought up to that number, or among all."""
    if decision.project is None and decision.working_directory:
        decision = decision.model_copy(update={"project": project_of(decision.working_directory)})
    if decision.checkout and (earlier := outgrown(db, decision.checkout)):
        for each in db.scalars(select(_row.id).where(_row.project.in_(earlier))).all():
            move(db, each, {"origin": decision.origin}, projects)
        drop_unused(db)
    _write(db, decision, projects, rivals_up_to)


def move(db: Connection, decision_id: str, place: Mapping[str, object], projects: Projects) -> None:
    """Gives a stored decision another project, origin or sharing. It keeps its outcomes and edges.

    What it contradicts is worked out again.
    """
    kept = [edge for edge in edges_of(db, decision_id) if edge.kind != "contradicts"]
    decision = records(db, [decision_id])[decision_id].decision
    _write(db, decision.model_copy(update=place), projects, None)
    link(db, kept)


def _write(
    db: Connection, decision: Decision, projects: Projects, rivals_up_to: int | None
) -> None:
    if decision.checkout:
        register(db, decision.checkout)
    record = Record(decision=decision)
    if known := db.scalar(select(_row.number).where(_row.id == decision.id)):
        db.execute(delete(decisions).where(_row.number == known))
        derived = or_(_edge.kind != "supersedes", _edge.target == decision.follows)
        db.execute(delete(edges).where(_edge.source == decision.id, derived))
    row = {
        "id": decision.id,
        "question": decision.question,
        "stand_in": decision.stand_in,
        "body": decision.model_dump(mode="json"),
        "project": decision.checkout,
        "shared": decision.shared,
        "at": decision.timestamp,
        "subject": subject_of(decision.question),
        "choice": record.choice,
    }
    number = db.execute(insert(decisions).returning(_row.number), row).scalar_one()
    index_words(db, number, decision)
    link(db, (Edge(source=decision.id, kind="informed", target=t) for t in decision.informed_by))
    if decision.follows:
        link(db, [Edge(source=decision.id, kind="follows", target=decision.follows)])
    if known:
        _reconsider(db, decision.id, projects)
    else:
        _find_rivals(db, record, projects, rivals_up_to)


def index_words(db: Connection, number: int, decision: Decision) -> None:
    text = f"{decision.question[:_WORDS_CHARS]}\n{reasons_of(decision)[:_WORDS_CHARS]}"
    words_of(db).index_words(db, number, spaced(text))


def reasons_of(decision: Decision) -> str:
    """All that a decision says beside its question, the weightiest first."""
    texts = [
        decision.winning_option or "",
        decision.consensus,
        *decision.options,
        decision.crux,
        *(why for case in decision.cases for why in case.reasons if why not in decision.consensus),
        *decision.revisit_if,
        *(stance.rationale for stance in decision.stances),
        *(condition.text for condition in decision.conditions),
        *(text for vote in decision.dissent for text in (vote.option, vote.rationale)),
        *(text for vote in decision.dissent for _, text in vote.terms),
    ]
    return "\n".join(dict.fromkeys(text for text in texts if text.strip()))


def set_outcomes(db: Connection, decision_id: str, reports: Sequence[OutcomeNote]) -> None:
    db.execute(delete(outcomes).where(outcomes.c.decision_id == decision_id))
    for seq, report in enumerate(reports):
        body = report.model_dump(mode="json")
        db.execute(insert(outcomes), {"decision_id": decision_id, "seq": seq, "body": body})
    choice = _stored(db, [decision_id])[decision_id].choice
    db.execute(update(decisions).where(_row.id == decision_id).values(choice=choice))


def add_outcome(db: Connection, before: Record, report: OutcomeNote, projects: Projects) -> None:
    decision = before.decision
    set_outcomes(db, decision.id, [*before.outcomes, report])
    adopted = report.outcome == "adopted"
    replaced = records(db, report.supersedes)
    if replaced or (adopted and before.superseded_by):
        # The team's word outranks whatever had replaced this decision.
        if (heir := in_its_place(db, before)) and heir.in_force and heir is not before:
            replaced[heir.decision.id] = heir
        db.execute(delete(edges).where(_edge.target == decision.id, _SUPERSEDES))
    after = records(db, [decision.id])[decision.id]
    if after.choice and after.choice != before.choice:
        _reconsider(db, decision.id, projects)
    if adopted:
        replaced |= {rival.decision.id: rival for rival, _ in opponents(db, decision.id)}
    kin = projects.kin(db, decision.checkout)
    losers = [id_ for id_, old in replaced.items() if may_replace(decision, old.decision, kin)]
    # An edge that the team has made has no score, and so takes the place of a follow-up's.
    own = (_edge.source == decision.id, _SUPERSEDES, _edge.target.in_(losers))
    db.execute(delete(edges).where(*own))
    link(db, (Edge(source=decision.id, kind="supersedes", target=each) for each in losers))


def may_replace(new: Decision, old: Decision, kin: Collection[str]) -> bool:
    """Whether `new` may supersede `old`. Only a shared decision may replace a shared one."""
    return new.shared if old.shared else old.advises(kin)


def in_its_place(db: Connection, record: Record) -> Record | None:
    """The record itself, or else the last in the chain of those that have replaced it."""
    seen: set[str] = set()
    while later := record.superseded_by or record.went_back_to:
        if later in seen:
            return None
        seen.add(later)
        record = records(db, [later])[later]
    return None if record.standing == "superseded" else record


def open_contradictions(db: Connection, among: ColumnElement[bool]) -> list[Edge]:
    """The edges `among` these that join two decisions which disagree and are both in force.

    That includes a follow-up's `supersedes` edge that has not taken effect.
    """
    differ = or_(_edge.kind == "contradicts", _SUPERSEDES & _edge.score.is_not(None))
    new, old = (select(_row.at).where(_row.id == end) for end in (_edge.source, _edge.target))
    order = (_edge.score.desc(), new.scalar_subquery().desc(), old.scalar_subquery().desc())
    rows = db.execute(select(edges).where(differ, among).order_by(*order)).mappings()
    found = list({frozenset((r["source"], r["target"])): Edge(**r) for r in rows}.values())
    ends = list({end for edge in found for end in (edge.source, edge.target)})
    holding = {
        each
        for at in range(0, len(ends), _AT_ONCE)
        for each, record in records(db, ends[at : at + _AT_ONCE]).items()
        if record.in_force
    }
    return [edge for edge in found if {edge.source, edge.target} <= holding]


def opponents(db: Connection, decision_id: str) -> list[tuple[Record, float]]:
    """The decisions that this one has an open contradiction with, newest first, and how surely."""
    scores = {
        edge.target if edge.source == decision_id else edge.source: edge.score or 0
        for edge in open_contradictions(db, _touches(decision_id))
    }
    found = [(record, scores[each]) for each, record in records(db, list(scores)).items()]
    return sorted(found, key=lambda pair: pair[0].decision.timestamp.timestamp(), reverse=True)


def link(db: Connection, wanted: Iterable[Edge]) -> None:
    """Add the edges that are new and have both ends.

    A stand-in's decision overrules nothing, and no chain of successors runs in a circle.
    """
    for edge in wanted:
        stand_ins = db.scalars(_STAND_INS, {"ids": [edge.source, edge.target]}).all()
        if len(stand_ins) < 2 or (any(stand_ins) and edge.kind in ("supersedes", "contradicts")):
            continue
        if edge.kind == "supersedes" and edge.source in _replaced_by(db, edge.target):
            continue
        if not db.scalar(_LINKED, edge.model_dump()):
            db.execute(insert(edges), edge.model_dump())


def _replaced_by(db: Connection, decision_id: str) -> list[str]:
    earlier = defaultdict[str, list[str]](list)
    for row in db.execute(_CHAINS, {"ids": [decision_id]}):
        earlier[row.source].append(row.target)
    return chain_of(decision_id, earlier)


def remove(db: Connection, decision_id: str) -> None:
    db.execute(delete(decisions).where(_row.id == decision_id))
    db.execute(delete(outcomes).where(outcomes.c.decision_id == decision_id))
    db.execute(delete(edges).where(_touches(decision_id)))


def marked(db: Connection, name: str) -> datetime | None:
    return db.scalar(select(marks.c.at).where(marks.c.name == name))


def mark(db: Connection, name: str, at: datetime | None = None) -> None:
    db.execute(delete(marks).where(marks.c.name == name))
    db.execute(insert(marks), {"name": name, "at": at or datetime.now(UTC)})


def _touches(decision_id: str) -> ColumnElement[bool]:
    return or_(_edge.source == decision_id, _edge.target == decision_id)


def _reconsider(db: Connection, decision_id: str, projects: Projects) -> None:
    """Works out again what a decision contradicts, after its course has changed."""
    record = records(db, [decision_id])[decision_id]
    set_outcomes(db, decision_id, record.outcomes)
    db.execute(delete(edges).where(_touches(decision_id), _edge.kind == "contradicts"))
    _find_rivals(db, record, projects, None)


_RIVALS = (
    select(_row.id)
    .where(_row.choice.is_not(None), ~_row.stand_in)
    .order_by(_row.number.desc())
    .limit(RIVALS)
)


def _find_rivals(db: Connection, record: Record, projects: Projects, up_to: int | None) -> None:
    decision = record.decision
    if decision.stand_in or not record.in_force or up_to == 0:
        return
    query = _RIVALS.where(
        _row.subject.in_(subjects_of_rivals(decision)),
        _row.id != decision.id,
        _row.choice != record.choice,
    )
    kin = projects.kin(db, decision.checkout)
    query = query.where(_advising(kin))
    if up_to:
        query = query.where(_row.number <= up_to)
    # If a panel said that two decisions conflict, they are rivals however they are worded.
    shown = [each.id for each in decision.compared if each.departs]
    shown_to = select(_edge.source).where(_edge.target == decision.id, _edge.kind == "informed")
    later = records(db, db.scalars(shown_to).all())
    shown += [each for each, other in later.items() if panels_word(other, record)]
    ids = dict.fromkeys([*shown, *db.scalars(query)])
    found: list[Edge] = []
    for rival in records(db, list(ids)).values():
        if (
            rival.in_force
            and len(found) < CONTRADICTIONS
            and (score := disagreement(record, rival))
        ):
            old, new = sorted((rival.decision, decision), key=lambda d: d.timestamp.timestamp())
            # A follow-up that asks the same question is meant to replace the earlier decision.
            revisited = new is decision and new.follows == old.id and in_words(record, rival)
            replaces = revisited and not rival.by_team and may_replace(new, old, kin)
            kind = "supersedes" if replaces else "contradicts"
            found.append(Edge(source=new.id, kind=kind, target=old.id, score=score))
    link(db, found)
