"""Removes a decision and its run, and every copy that moot made of them in the store."""

import json
from hashlib import sha256
from typing import NamedTuple

from sqlalchemy import Connection, Text, cast, delete, select, update

from ..models.base import clip, storable
from ..models.decision import Decision
from ..models.errors import BadRequest, DamagedRun, StoreError
from ..models.journal.events import Event, Exported, Recalled, Remembered, Started
from ..models.protocols import Journal
from . import graph
from .advice import without
from .store.base import Store
from .store.journal import read_entries
from .store.tables import claims, decisions, entries, runs


class Erased(NamedTuple):
    decision: Decision | None
    transcripts: list[str]
    quoted_by: list[str]
    """The later runs whose journals quoted it."""


def tombstone(decision_id: str) -> str:
    """Its mark, which keeps an ADR from being indexed again and does not give its id away."""
    return f"forgotten/{sha256(storable(decision_id).encode()).hexdigest()}"


def erase(store: Store, journal: Journal, target: str) -> Erased:
    """`target` is a decision's id, or that of a run which left none."""
    with store.writing() as db:
        record = graph.records(db, [target]).get(target)
        run_id = (record and record.decision.run_id) or target
        is_run = db.scalar(select(runs.c.id).where(runs.c.id == run_id)) is not None
        if not (record or is_run or graph.marked(db, tombstone(target))):
            raise BadRequest(f"No decision or run has the id {clip(target, 60)!r}. Search for it.")
        paths = _exported(db, run_id)
        quoting = _unquote(db, target, run_id)
        # No run can be claimed during this write. A live one would write its copy back.
        if live := next(filter(journal.is_live, [run_id, *quoting]), None):
            raise BadRequest(
                f"Run {live} is still going and holds this decision, so nothing was removed. "
                f"Wait for it, or stop it with `moot cancel {live}`."
            )
        for edge in graph.edges_of(db, target):
            _unlink(db, edge.source, target)
        graph.remove(db, target)
        # It may be waiting for a worker, or be with one that has stalled.
        db.execute(delete(claims).where(claims.c.run_id == run_id))
        db.execute(delete(runs).where(runs.c.id == run_id))
        graph.mark(db, tombstone(target))
    return Erased(record.decision if record else None, paths, quoting)


def scrub(store: Store, target: str) -> None:
    """Deleted rows linger in free pages and in the log until this is done."""
    again = f"The decision is removed, but copies may linger. Run `moot forget {target}` again."
    try:
        clean = store.scrub()
    except StoreError as error:
        raise StoreError(f"{error} {again}") from None
    if not clean:
        raise StoreError(f"Another process is reading the store. {again}")


def _exported(db: Connection, run_id: str) -> list[str]:
    try:
        own = read_entries(db, run_id)
    except DamagedRun:
        return []  # Forgetting is the way to be rid of such a run.
    return [entry.event.path for entry in own if isinstance(entry.event, Exported)]


def _unquote(db: Connection, target: str, own_run: str) -> list[str]:
    # By text and not by edge, because a run that failed has quoted it and left no decision.
    mentions = cast(entries.c.body, Text).contains(json.dumps(target), autoescape=True)
    changed: list[str] = []
    later = select(entries.c.run_id).where(mentions, entries.c.run_id != own_run).distinct()
    for run_id in db.scalars(later.order_by(entries.c.run_id)).all():
        # A damaged run stops the forgetting, and is named: its copy could not be removed.
        for entry in read_entries(db, run_id):
            if (event := _less(entry.event, target)) != entry.event:
                body = entry.model_copy(update={"event": event}).model_dump(mode="json")
                place = (entries.c.run_id == run_id, entries.c.seq == entry.seq)
                db.execute(update(entries).where(*place).values(body=body))
                changed.append(run_id)
    return list(dict.fromkeys(changed))


def _less(event: Event, target: str) -> Event:
    match event:
        case Recalled():
            return event.model_copy(update={"advice": without(event.advice, target)})
        case Remembered():
            others = tuple(earlier for earlier in event.contradicts if earlier.id != target)
            return event.model_copy(update={"contradicts": others})
        case Started() if getattr(event.brief, "follows", None) == target:
            brief = event.brief.model_copy(update={"follows": None})
            return event.model_copy(update={"brief": brief})
        case _:
            return event


def _unlink(db: Connection, later_id: str, target: str) -> None:
    for record in graph.records(db, [later_id]).values():
        later = record.decision
        body = later.model_dump(mode="json") | {
            "follows": None if later.follows == target else later.follows,
            "informed_by": [each for each in later.informed_by if each != target],
        }
        db.execute(update(decisions).where(decisions.c.id == later_id).values(body=body))
