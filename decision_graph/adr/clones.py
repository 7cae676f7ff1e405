"""One record for an ADR, however many clones of its repository hold the file.

A record is known by its file's path inside the repository. Whichever clone was read last says what
is in it, but it stays the property of the clone that first stored it, and only that one drops it.
So a clone on an older branch, which lacks the file, takes nothing from the others.
"""

import os
from collections import defaultdict
from collections.abc import Collection
from pathlib import PurePath

from sqlalchemy import Connection, select

from ...models.checkout import split_checkout
from ...models.decision import Decision, Record
from .. import graph
from ..checkouts import Projects
from ..forgetting import tombstone
from ..schema.tables import decisions, outcomes
from .locate import AdrLocation

IS_ADR = (decisions.c.id > "adr-", decisions.c.id < "adr.")
"""A range, which the index on ids can serve: "." is the character after "-"."""
SOURCE_PATH = decisions.c.body["source_path"].as_string()


class SharedRecords:
    """The ADRs that the clones of one checkout have stored."""

    def __init__(self, db: Connection, projects: Projects, checkout: str) -> None:
        self._checkout = checkout
        self._ids = defaultdict[str | None, list[str]](list)
        query = select(decisions.c.id, decisions.c.project, SOURCE_PATH).where(
            *IS_ADR, decisions.c.project.in_(projects.clones(db, checkout))
        )
        for decision_id, owner, path in db.execute(query.order_by(decisions.c.id)):
            self._ids[_inside(owner, path)].append(decision_id)

    def identify(self, db: Connection, read: Decision) -> Decision:
        """What was read from a file, with the id and the owner that its record is to have."""
        if (inside := _inside(self._checkout, read.source_path)) is None:
            return read
        if not (stored := list(graph.records(db, self._ids[inside]).values())):
            return read.model_copy(update={"id": self._new_id(db, read, inside)})
        # Clones that were indexed before they were linked have a record each.
        kept, *twins = sorted(stored, key=lambda record: not record.outcomes)
        for twin in twins:
            if not twin.outcomes:
                graph.remove(db, twin.decision.id)
        first = kept.decision
        # Where all clones are on one machine, a folder that is gone has been moved or deleted.
        orphaned = db.dialect.name == "sqlite" and not os.path.lexists(first.project or "")
        own = orphaned or first.project == read.project
        fields = ["id"] if own else ["id", "project", "origin", "source_path"]
        return read.model_copy(update={name: getattr(first, name) for name in fields})

    def _new_id(self, db: Connection, read: Decision, inside: str) -> str:
        """The same in every clone if it can be, so that what one has forgotten stays forgotten."""
        shared = [AdrLocation(None, f"{read.origin}/{inside}").id] if read.origin else []
        taken = graph.records(db, [*shared, read.id])
        if read.id in taken and taken[read.id].decision.project != read.project:
            return read.id  # An import put this very file in another project, or in none.
        if graph.marked(db, tombstone(read.id)):
            return read.id
        # The first is taken if the config parts two clones, the second if a path is used again.
        free = (each for each in (*shared, read.id) if each not in taken)
        return next(free, AdrLocation(None, f"{self._checkout}/{inside}").id)


def written_for(db: Connection, decision_id: str) -> Record | None:
    """The last ADR that bears this decision's id, though it does not hold the count."""
    bears_it = decisions.c.body["written_for"].as_string() == decision_id
    query = select(decisions.c.id).where(*IS_ADR, bears_it).order_by(SOURCE_PATH.desc())
    return graph.record_of(db, found) if (found := db.scalar(query.limit(1))) else None


def neighbours(db: Connection, record: Decision, kin: Collection[str]) -> dict[str, str]:
    """The id of each record of its project, by the path that leads there from its own folder."""
    row, written_to = decisions.c, outcomes.c.body["adr_path"].as_string()
    ours = row.project.in_(kin) if kin else row.project.is_(None)
    written = select(row.id, row.project, written_to).join(
        outcomes, outcomes.c.decision_id == row.id
    )
    read = select(row.id, row.project, SOURCE_PATH).where(*IS_ADR)

    def place(owner: str | None, path: str) -> str:
        return os.path.join(os.sep, (owner and _inside(owner, path)) or path)  # noqa: PTH118

    folder = PurePath(place(record.checkout, record.source_path or "")).parent
    return {
        PurePath(os.path.relpath(place(owner, path), folder)).as_posix(): decision_id
        for query in (written, read)
        for decision_id, owner, path in db.execute(query.where(ours))
        if path
    }


def _inside(checkout: str, path: str | None) -> str | None:
    file, top = PurePath(path or ""), split_checkout(checkout)[0]
    return file.relative_to(top).as_posix() if file.is_relative_to(top) else None
