"""Keeps the store in line with folders of ADRs, as their files are added, edited and removed."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, exists, select, union

from ...models.base import clip, storable
from ...models.checkout import placed_in, split_checkout
from ...models.decision import Decision, Edge, Record
from ...models.decoding import text_with_warning
from .. import graph
from ..checkouts import checkout_of
from ..forgetting import tombstone
from ..projects import adr_folders, project_of, repository
from ..schema.tables import decisions, edges, outcomes
from ..transfer.batches import batches
from ..transfer.importer import Intake
from .clones import IS_ADR, SOURCE_PATH, SharedRecords
from .locate import References, day_of, number_of, pages_in, place_of, record_folders
from .read import Adr, read_adr
from .restore import edited, restored

MAX_ADR_BYTES = 1_000_000
_FROM_ADR = outcomes.c.body["from_adr"].as_boolean()
_NOT_YET = ("proposed", "draft", "rejected")
"""A record of such a status replaces nothing, whatever it says."""
_UNREAD_DATE = (
    "only its date, {!r}, which is not one plain day, so the file's own date is used. "
    "Write it with the year first, as in 2024-03-05"
)


class _Stored(NamedTuple):
    """A stored record, and where its file would be in the main worktree and in this one."""

    id: str
    in_main: str
    here: Path


@dataclass(frozen=True)
class AdrSync:
    intake: Intake
    page_of: Callable[[Record], str]
    """What moot writes of a decision after its last outcome."""

    own_only: bool = False
    """Whether to leave alone the records that moot did not write."""

    def project(self, working_directory: Path, allowed: Callable[[Path, Path], bool]) -> None:
        """A project's own folders, before a debate or a search there.

        `allowed` takes a root and a file under it, and says whether seats may be shown the file.
        """
        top = repository(working_directory) or working_directory
        for folder in dict.fromkeys(
            [*record_folders(top, _unsaid), *adr_folders(working_directory)]
        ):
            root = working_directory if folder.is_relative_to(working_directory) else top
            files = [file for file in pages_in(folder, _unsaid) if allowed(root, file)]
            self._sync(folder, files, unasked=True)
        self._drop_deleted(top)

    def path(self, path: Path) -> None:
        """One record, a folder of them, or a project that has such folders."""
        if not path.is_dir():
            self._sync(path, [path], unasked=False)
            return
        is_project = repository(path) == path or adr_folders(path)
        for folder in (is_project and record_folders(path, self._skip)) or [path]:
            self._sync(folder, pages_in(folder, self._skip), unasked=False)
        self._drop_deleted(repository(path) or path)

    def _sync(self, path: Path, files: Sequence[Path], *, unasked: bool) -> None:
        """`unasked` keeps out what was forgotten, and passes over pages that are not ADRs."""
        read = {file: adr for file in files if (adr := self._read(file, unasked))}
        if self.own_only:
            read = {file: adr for file, adr in read.items() if adr.own}
        series = _by_decision(read)
        for *_, last in series:
            self._restore(last, read[last], unasked)
        references = References(read)
        succeeded = {f for f in read for to in read[f].superseded_by if references.find(to, f)}
        outdated = {file for written in series for file in written[:-1]}
        ids: dict[Path, str] = {}
        shared: dict[str, SharedRecords] = {}
        for batch in batches(read.items()):
            made = [(file, adr, self._decision(file, adr)) for file, adr in batch]
            with self.intake.store.writing() as db:
                for file, adr, found in made:
                    if (home := found.checkout) and home not in shared:
                        shared[home] = SharedRecords(db, self.intake.projects, home)
                    decision = shared[home].identify(db, found) if home else found
                    ids[file] = self._index(
                        db, adr, decision, unasked, file in outdated, file in succeeded
                    )
        replaced = [_replaces(ids[new], ids[old]) for each in series for old, new in pairwise(each)]
        with self.intake.store.writing() as db:
            _set_successions(db, {*ids.values()}, [*replaced, *_successions(read, ids, references)])
            if path.is_dir() and not self.own_only:
                _drop_others(db, self._stored_under(db, path), {*ids.values()})

    def _restore(self, file: Path, adr: Adr, unasked: bool) -> None:
        """Stores the decision that moot wrote this record of, or brings it up to date."""
        if not (adr.own and adr.own.outcomes):
            return
        intake, found, told = self.intake, self._decision(file, adr), adr.own
        decision_id = told.decision.id
        with intake.store.writing() as db:
            if known := _origin(db, adr, intake.projects.kin(db, found.checkout)):
                then = Record(decision=known.decision, outcomes=told.outcomes)
                now = edited(known, told, self._as_moot_writes(then).own or then, found)
            elif graph.record_of(db, decision_id) or (
                unasked and graph.marked(db, tombstone(decision_id))
            ):
                return
            else:
                now = restored(told, found)
                graph.put(db, now.decision, intake.projects)
            if now == known:
                return
            graph.set_outcomes(db, decision_id, now.outcomes)
            graph.move(db, decision_id, dict(now.decision), intake.projects)
        intake.unlinked.append(decision_id)
        (intake.updated if known else intake.added).append(decision_id)

    def _index(
        self,
        db: Connection,
        adr: Adr,
        decision: Decision,
        unasked: bool,
        outdated: bool,
        succeeded: bool,
    ) -> str:
        """Returns the id under which the record is known.

        One that moot wrote stands for its decision, until the team edits it to say otherwise.
        """
        origin = _origin(db, adr, self.intake.projects.kin(db, decision.checkout))
        if origin and (outdated or self._as_written(adr, decision, origin, succeeded)):
            if self.intake.shared and not origin.decision.shared:
                graph.move(db, origin.decision.id, {"shared": True}, self.intake.projects)
                self.intake.updated.append(origin.decision.id)
            elif origin.decision.id not in self.intake.unlinked:
                self.intake.unchanged += 1
            return origin.decision.id
        self._put(db, adr, decision, unasked)
        if origin:
            graph.link(db, [_replaces(decision.id, origin.decision.id)])
        return decision.id

    def _read(self, file: Path, quietly: bool) -> Adr | None:
        try:
            if file.stat().st_size > MAX_ADR_BYTES:
                cause = "it is over the limit of 1 MB"
            else:
                adr = read_adr(self.intake.clean(_text(file)), file.suffix)
                if adr.unread_date and not (quietly or adr.date or day_of(file)):
                    self._skip(file, _UNREAD_DATE.format(clip(adr.unread_date, 60)))
                return adr._replace(date=adr.date or day_of(file))
        except OSError as error:
            cause = str(error.strerror)
        except ValueError as error:
            if quietly and number_of(file) is None and not day_of(file):
                return None
            cause = str(error)
        self._skip(file, cause)
        return None

    def _skip(self, path: Path, cause: str) -> None:
        self.intake.skipped.append(storable(f"{path}: {cause}."))

    def _decision(self, file: Path, adr: Adr) -> Decision:
        place = place_of(file)
        checkout = self.intake.project or (place.project and checkout_of(place.project))
        saved = datetime.fromtimestamp(int(file.stat().st_mtime), UTC)
        here = {"shared": self.intake.shared, **placed_in(checkout)}
        return adr.decision(place.id, place.path, saved).model_copy(update=here)

    def _as_moot_writes(self, record: Record) -> Adr:
        return read_adr(self.intake.clean(self.page_of(record)))

    def _as_written(self, adr: Adr, read: Decision, origin: Record, succeeded: bool) -> bool:
        """Whether it still has the choice that moot gave it, and a status that fits."""
        in_force = Record(decision=read).standing == "standing"
        replaced = adr.status == "superseded" and (
            succeeded or bool(origin.superseded_by or origin.went_back_to)
        )
        written = [count for count, report in enumerate(origin.outcomes, 1) if report.adr_path]
        for count in range(written[0], len(origin.outcomes) + 1) if written else ():
            then = origin.model_copy(update={"outcomes": origin.outcomes[:count]})
            wrote = self._as_moot_writes(then)
            same_status = in_force if wrote.status == "accepted" else wrote.status == adr.status
            if wrote.chosen == adr.chosen and (same_status or replaced):
                return True
        return False

    def _put(self, db: Connection, adr: Adr, decision: Decision, unasked: bool) -> None:
        intake, names = self.intake, filter(None, [adr.written_for, decision.id])
        if known := graph.record_of(db, decision.id):
            kept: dict[str, object] = {"timestamp": adr.date or known.decision.timestamp}
            if known.decision.shared and (unasked or not intake.project):
                kept["shared"] = True
            if not intake.project and known.decision.source_path == decision.source_path:
                kept |= placed_in(known.decision.checkout)
            decision = decision.model_copy(update=kept)
        elif unasked and any(graph.marked(db, tombstone(name)) for name in names):
            return
        if known and known.decision == decision:
            intake.unchanged += 1
        else:
            graph.put(db, decision, intake.projects)
            intake.unlinked.append(decision.id)
            (intake.updated if known else intake.added).append(decision.id)

    def _drop_deleted(self, top: Path) -> None:
        """The project's records in folders that are gone, and so were not looked through."""
        with self.intake.store.reading() as db:
            stored = self._stored_under(db, top, project_of(top))
        if gone := [s.id for s in stored if not any(map(os.path.lexists, (s.here, s.in_main)))]:
            with self.intake.store.writing() as db:
                for decision_id in gone:
                    graph.remove(db, decision_id)

    def _stored_under(
        self, db: Connection, folder: Path, project: str | None = None
    ) -> list[_Stored]:
        """Those with an outcome that was recorded here are left out: they outlast their files."""
        row, place = decisions.c, place_of(folder / "_")
        inside = place.path.removesuffix("_")
        kin = self.intake.projects.kin(db, place.project and checkout_of(place.project))
        records = select(row.id, row.project, SOURCE_PATH).where(~_has_own_outcome(row.id))
        restored = row.id.in_(select(outcomes.c.decision_id).where(_FROM_ADR.is_not(None)))
        query = union(records.where(*IS_ADR), records.where(restored))
        stored: list[_Stored] = []
        for decision_id, checkout, path in db.execute(query):
            owner = checkout and split_checkout(checkout)[0]
            # Another repository may have been at this path before.
            foreign = owner and owner == place.project and checkout not in kin
            if project in (None, owner) and path and path.startswith(inside) and not foreign:
                stored.append(_Stored(decision_id, path, folder / path.removeprefix(inside)))
        return stored


def _has_own_outcome(decision_id: ColumnElement[str]) -> ColumnElement[bool]:
    return exists().where(outcomes.c.decision_id == decision_id, _FROM_ADR.is_(None))


def _unsaid(path: Path, cause: str) -> None:
    """An import names each index and template that it leaves. Before a debate, that is noise."""


def _by_decision(read: dict[Path, Adr]) -> list[list[Path]]:
    """The records that moot wrote of each decision, oldest first."""
    written: dict[str, list[Path]] = {}
    told = {file: len(adr.own.outcomes) if adr.own else 0 for file, adr in read.items()}
    for file in sorted(read, key=lambda each: (told[each], number_of(each) or 0)):
        if decision_id := read[file].written_for:
            written.setdefault(decision_id, []).append(file)
    return list(written.values())


def _origin(db: Connection, adr: Adr, kin: Collection[str]) -> Record | None:
    """The decision of which moot wrote this, unless the file is now in another project."""
    record = graph.record_of(db, adr.written_for) if adr.written_for else None
    return record if record and (not kin or record.decision.checkout in kin) else None


def _replaces(new: str, old: str) -> Edge:
    return Edge(source=new, kind="supersedes", target=old)


def _successions(
    read: dict[Path, Adr], ids: dict[Path, str], references: References
) -> Iterator[Edge]:
    for file, adr in read.items():
        for reference in adr.superseded_by:
            if later := references.find(reference, file):
                yield _replaces(ids[later], ids[file])
    # These come last, and so give way: a record that is put back changes only in its status.
    for file, adr in read.items():
        for reference in adr.supersedes * (adr.status not in _NOT_YET):
            if earlier := references.find(reference, file):
                yield _replaces(ids[file], ids[earlier])


def _set_successions(db: Connection, ids: Collection[str], wanted: Sequence[Edge]) -> None:
    """Among these records, only what their files say. One with an outcome may have earned more."""
    edge = edges.c
    earned = _has_own_outcome(edge.source)
    among = edge.source.in_(ids), edge.target.in_(ids)
    db.execute(delete(edges).where(edge.kind == "supersedes", *among, ~earned))
    graph.link(db, wanted)


def _drop_others(db: Connection, records: Sequence[_Stored], kept: Collection[str]) -> None:
    for stored in records:
        # A worktree on an older branch lacks records that the project has.
        elsewhere = not os.path.lexists(stored.here) and os.path.lexists(stored.in_main)
        if stored.id not in kept and not elsewhere:
            graph.remove(db, stored.id)


def _text(file: Path) -> str:
    text = text_with_warning(file.read_bytes(), str(file))
    return text.replace("\r\n", "\n").replace("\r", "\n")
