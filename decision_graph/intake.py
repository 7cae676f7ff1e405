"""Brings decisions in: from ADRs, from moot's own export, and from AI Counsel."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError
from sqlalchemy import Connection, func, select

from ..models.base import clip, storable
from ..models.decision import Decision, Edge, Report
from ..models.errors import BadRequest
from ..models.events import Started
from . import graph
from .adr import Adr, read_adr
from .archive import VERSION, Line, StoredRun
from .counsel import read_counsel
from .erasure import tombstone
from .journal import record_entry
from .projects import ADR_FOLDERS, adr_folders, project_of, repository
from .store import Store
from .tables import decisions, runs

T = TypeVar("T")

MAX_ADR_BYTES = 1_000_000
MAX_ADRS = 5000
_BATCH = 100
"""Records in one write, which a debate's journal may be waiting for."""
_NOT_A_RECORD = re.compile(
    r"(?i)readme|_?index|toc|(?:adr[-_])?(?:[0x]+[-_])?(?:m?adr[-_])?template.*"
)


@dataclass
class Intake:
    """One import, and its tally. With `project`, that is the project of all that it brings in."""

    store: Store
    clean: Callable[[str], str]
    """Takes keys out of a text."""
    project: str | None = None
    added: list[str] = field(default_factory=list[str])
    updated: list[str] = field(default_factory=list[str])
    unlinked: list[str] = field(default_factory=list[str])
    """ADRs that have no `similar` edges yet. The other sources bring their own."""
    unchanged: int = 0
    runs: int = 0
    skipped: list[str] = field(default_factory=list[str])

    def project_adrs(self, working_directory: Path, allowed: Callable[[Path, Path], bool]) -> None:
        """Bring the store into line with a project's own ADR folders.

        `allowed` takes a root and a file under it, and says whether seats may be shown the file.
        """
        top = repository(working_directory) or working_directory
        for folder in dict.fromkeys([*adr_folders(top), *adr_folders(working_directory)]):
            root = working_directory if folder.is_relative_to(working_directory) else top
            self._adrs(folder, [file for file in _pages(folder) if allowed(root, file)], True)

    def adrs(self, path: Path) -> None:
        self._adrs(path, _pages(path) if path.is_dir() else [path], False)

    def _adrs(self, path: Path, files: Sequence[Path], unasked: bool) -> None:
        """`unasked` keeps out what was forgotten, and passes over pages that are not ADRs."""
        read = {file: adr for file in files if (adr := self._read(file, unasked))}
        ids: dict[Path, str] = {}
        for batch in _batches(read.items()):
            made = [(file, adr, self._of_adr(file, adr)) for file, adr in batch]
            with self.store.writing() as db:
                for file, adr, decision in made:
                    ids[file] = self._put_adr(db, adr, decision, unasked)
        with self.store.writing() as db:
            graph.link(db, _successions(read, ids))
            if path.is_dir():
                _drop_missing(db, path, files)

    def counsel(self, path: Path, threshold: float) -> None:
        found, edges, skipped = read_counsel(path, threshold)
        self.skipped += skipped
        for batch in _batches(found):
            with self.store.writing() as db:
                for decision in batch:
                    cleaned = Decision.model_validate_json(self.clean(decision.model_dump_json()))
                    self._put_new(db, cleaned, [], None)
        for some in _batches(edges):
            with self.store.writing() as db:
                graph.link(db, some)

    def archive(self, path: Path) -> None:
        with self.store.reading() as db:
            # The file has the edges among its own decisions. Only those to others are sought.
            before = db.scalar(select(func.max(decisions.c.number))) or 0
        edges: list[Edge] = []
        for batch in _batches(self._lines(path)):
            with self.store.writing() as db:
                for line in batch:
                    if line.decision:
                        self._put_new(db, line.decision, line.outcomes or [], before)
                    if line.run:
                        self._put_run(db, line.run)
                    if line.mark and not graph.marked(db, line.mark.name):
                        graph.mark(db, line.mark.name, line.mark.at)
            edges += [line.edge for line in batch if line.edge]
        # An edge between two decisions that were here already may have been undone since.
        new = set(self.added)
        for some in _batches(e for e in edges if e.source in new or e.target in new):
            with self.store.writing() as db:
                graph.link(db, some)

    def _lines(self, path: Path) -> Iterator[Line]:
        headed = False
        with path.open("rb") as file:
            for number, data in enumerate(file, 1):
                if not data.strip():
                    continue
                line = self._line(data)
                if not (headed := headed or bool(line and line.moot)):
                    break
                if line is None:
                    self.skipped.append(f"{path}, line {number}: it is damaged or cut short.")
                elif (line.moot or 0) > VERSION:
                    raise BadRequest(f"{path} was written by a newer moot. Upgrade moot.")
                else:
                    yield line
        if not headed:
            raise BadRequest(
                f'{path} is not what `moot export` writes: UTF-8 lines that begin {{"moot":1}}. '
                "Give such a file, a folder of ADRs, or AI Counsel's decision_graph.db."
            )

    def _line(self, data: bytes) -> Line | None:
        try:
            line = Line.model_validate_json(self.clean(data.decode("utf-8-sig")))
        except (ValidationError, UnicodeDecodeError):
            return None
        return line if line.model_fields_set and (not line.run or _whole(line.run)) else None

    def _put_new(
        self, db: Connection, decision: Decision, reports: list[Report], up_to: int | None
    ) -> None:
        if db.scalar(select(decisions.c.number).where(decisions.c.id == decision.id)):
            known = graph.records(db, [decision.id])[decision.id].outcomes
            if news := [report for report in reports if report not in known]:
                merged = sorted([*known, *news], key=lambda report: report.at.timestamp())
                graph.set_outcomes(db, decision.id, merged)
                self.updated.append(decision.id)
            else:
                self.unchanged += 1
            return
        project = self.project or decision.project
        graph.put(db, decision.model_copy(update={"project": project}), up_to)
        if reports:
            graph.set_outcomes(db, decision.id, reports)
        self.added.append(decision.id)

    def _put_run(self, db: Connection, run: StoredRun) -> None:
        if not db.scalar(select(runs.c.id).where(runs.c.id == run.id)):
            for entry in run.entries:
                record_entry(db, run.id, entry)
            self.runs += 1

    def _read(self, file: Path, quietly: bool) -> Adr | None:
        try:
            if file.stat().st_size > MAX_ADR_BYTES:
                cause = "it is over the limit of 1 MB"
            else:
                return read_adr(self.clean(file.read_text("utf-8-sig")))
        except OSError as error:
            cause = str(error.strerror)
        except UnicodeDecodeError:
            cause = "it is not UTF-8 text. Save it as UTF-8"
        except ValueError as error:
            if quietly and number_of(file) is None:
                return None
            cause = str(error)
        self.skipped.append(storable(f"{file}: {cause}."))
        return None

    def _of_adr(self, file: Path, adr: Adr) -> Decision:
        project, path = _place(file)
        label = f"ADR, {adr.status}" if adr.status else "ADR"
        return Decision(
            id=f"adr-{sha256(path.encode()).hexdigest()[:12]}",
            run_id=None,
            question=adr.title,
            timestamp=adr.date or datetime.fromtimestamp(int(file.stat().st_mtime), UTC),
            headline=f"{label}: {clip(adr.chosen, 160)}" if adr.chosen else f"{label}.",
            outcome=None,
            winning_option=adr.chosen,
            consensus=adr.reasons,
            participants=[],
            rounds=0,
            status=adr.status,
            options=adr.options,
            project=self.project or project,
            source="adr",
            source_path=path,
        )

    def _put_adr(self, db: Connection, adr: Adr, decision: Decision, unasked: bool) -> str:
        """Returns the id under which the record is known."""
        names = [name for name in (adr.written_for, decision.id) if name]
        stored = graph.records(db, names)
        if adr.written_for in stored:
            self.unchanged += 1
            return str(adr.written_for)
        if known := stored.get(decision.id):
            kept = {
                "timestamp": adr.date or known.decision.timestamp,
                "project": self.project or known.decision.project,
            }
            decision = decision.model_copy(update=kept)
        elif unasked and any(graph.marked(db, tombstone(name)) for name in names):
            return decision.id
        if known and known.decision == decision:
            self.unchanged += 1
        else:
            graph.put(db, decision)
            self.unlinked.append(decision.id)
            (self.updated if known else self.added).append(decision.id)
        return decision.id


def number_of(file: Path) -> int | None:
    """The 7 of 0007-use-x.md or adr-007.md."""
    found = re.match(r"(?i)(?:adr[-_ ]?)?(\d+)", file.name)
    return int(found[1]) if found else None


def _pages(folder: Path) -> list[Path]:
    pages: list[Path] = []
    for parent, inner, names in os.walk(folder):
        inner[:] = [name for name in inner if name[0] != "." and name != "node_modules"]
        pages += (
            file
            for file in (Path(parent, name) for name in names if name[0] != ".")
            if file.suffix.lower() in (".md", ".markdown")
            and not _NOT_A_RECORD.fullmatch(file.stem)
            # A link may lead out of the project, and a pipe would never end.
            and not (file.is_symlink() or file.is_fifo())
        )
        if len(pages) > MAX_ADRS:
            raise BadRequest(
                f"{folder} has over {MAX_ADRS:,} pages. Name the folder of ADRs in it."
            )
    return sorted(pages)


def _place(file: Path) -> tuple[str | None, str]:
    """A record's project, and its path, which is the same in every worktree."""
    if top := repository(file.parent):
        project = project_of(top)
        return project, storable(str(project / file.relative_to(top)))
    inside = (file.as_posix().rpartition(f"/{name}/")[0] for name in ADR_FOLDERS)
    top = min(filter(None, inside), key=len, default=None)
    return top and str(Path(top)), storable(str(file))


def _drop_missing(db: Connection, folder: Path, files: Sequence[Path]) -> None:
    """A record that was renamed or deleted stops giving advice, unless it has an outcome."""
    inside = _place(folder / "_")[1].removesuffix("_")
    path = decisions.c.body["source_path"].as_string()
    # A range, which the index on ids can serve: "." is the character after "-".
    query = select(decisions.c.id, path).where(decisions.c.id > "adr-", decisions.c.id < "adr.")
    here = {storable(str(file.relative_to(folder))) for file in files}
    for decision_id, source in db.execute(query).all():
        gone = source and source.startswith(inside) and source.removeprefix(inside) not in here
        if gone and not graph.records(db, [decision_id])[decision_id].outcomes:
            graph.remove(db, decision_id)


def _successions(read: dict[Path, Adr], ids: dict[Path, str]) -> Iterator[Edge]:
    numbered: dict[tuple[Path, int | None], list[str]] = {}
    for file in read:
        numbered.setdefault((file.parent, number_of(file)), []).append(ids[file])
    for file, adr in read.items():
        for number in (*adr.supersedes, *adr.superseded_by):
            # Two records with one number cannot be told apart.
            if len(others := numbered.get((file.parent, number), [])) == 1:
                new, old = (ids[file], *others)[:: 1 if number in adr.supersedes else -1]
                if number in adr.superseded_by or adr.status not in (
                    "proposed",
                    "draft",
                    "rejected",
                ):
                    yield Edge(source=new, kind="supersedes", target=old)


def _whole(run: StoredRun) -> bool:
    in_order = [entry.seq for entry in run.entries] == list(range(len(run.entries)))
    return bool(run.entries) and in_order and isinstance(run.entries[0].event, Started)


def _batches(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, _BATCH)):
        yield batch
