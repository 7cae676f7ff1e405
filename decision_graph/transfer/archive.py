"""The whole store as JSON Lines, out and back in.

A `project` is given here as its checkouts. With none, the whole store is meant.
"""

import logging
from collections.abc import Collection, Iterator
from datetime import datetime

from sqlalchemy import Connection, select

from ...models.base import Value, printable_json
from ...models.decision import Decision, Edge, OutcomeNote, Record
from ...models.errors import DamagedRun
from ...models.journal.events import Entry
from .. import graph
from ..schema.tables import decisions, edges, marks, runs
from ..store.journal import read_entries
from .batches import batches

VERSION = 2

log = logging.getLogger(__name__)


class StoredRun(Value):
    id: str
    entries: list[Entry]


class Bookmark(Value):
    name: str
    at: datetime


class Line(Value):
    """The first line has `moot`. Each other has a decision and its outcomes, or one other thing."""

    moot: int | None = None
    decision: Decision | None = None
    outcomes: list[OutcomeNote] | None = None
    edge: Edge | None = None
    run: StoredRun | None = None
    mark: Bookmark | None = None


def all_records(db: Connection, project: Collection[str]) -> Iterator[Record]:
    """In the order in which they were stored."""
    query = select(decisions.c.id).order_by(decisions.c.number)
    ids = db.scalars(query.where(decisions.c.project.in_(project)) if project else query).all()
    for batch in batches(ids):
        yield from graph.records(db, batch).values()


def all_edges(db: Connection, project: Collection[str]) -> Iterator[Edge]:
    query = select(edges).order_by(*edges.primary_key)
    if project:
        inside = select(decisions.c.id).where(decisions.c.project.in_(project))
        query = query.where(edges.c.source.in_(inside), edges.c.target.in_(inside))
    return (Edge.model_validate(row) for row in db.execute(query).mappings())


def lines(db: Connection, project: Collection[str]) -> Iterator[str]:
    """Of one project, only its decisions, their runs and the edges between them."""
    for line in _lines(db, project):
        yield printable_json(line.model_dump_json(include=line.model_fields_set)) + "\n"


def _lines(db: Connection, project: Collection[str]) -> Iterator[Line]:
    yield Line(moot=VERSION)
    own: set[str | None] = set()
    for record in all_records(db, project):
        own.add(record.decision.run_id)
        yield Line(decision=record.decision, outcomes=record.outcomes)
    yield from (Line(edge=edge) for edge in all_edges(db, project))
    ids: list[str] = list(db.scalars(select(runs.c.id).order_by(runs.c.started_at, runs.c.id)))
    for run_id in ids:
        if not project or run_id in own:
            try:
                yield Line(run=StoredRun(id=run_id, entries=read_entries(db, run_id)))
            except DamagedRun as damage:
                log.warning("A run is left out of the export. %s", damage)
    if not project:
        for row in db.execute(select(marks).order_by(marks.c.name)).mappings():
            yield Line(mark=Bookmark.model_validate(row))
