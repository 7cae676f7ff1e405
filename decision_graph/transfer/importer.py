"""Brings decisions in from moot's own export and from AI Counsel, and tallies any import."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from io import TextIOWrapper
from pathlib import Path

from sqlalchemy import Connection, func, select

from ...models.checkout import placed_in
from ...models.decision import Decision, Edge, OutcomeNote, Record
from ...models.decoding import encoding_of, text_with_warning
from ...models.errors import BadRequest
from ...models.journal.events import Started
from .. import graph
from ..checkouts import BY_ORIGIN, Projects, mark_vague
from ..cited_files import fill_files
from ..old_formats.rankings import take_strength
from ..old_formats.reviews import Json
from ..old_formats.runs import DAMAGE, all_masked, part_dissent, upgraded, without_its_run
from ..origins import origin_today
from ..schema.tables import decisions, runs
from ..store.base import Store
from ..store.journal import record_entry
from .ai_counsel import read_counsel
from .archive import VERSION, Line, StoredRun
from .batches import batches


@dataclass
class Intake:
    """One import, and its tally. With `project`, all that it brings in is of that checkout."""

    store: Store
    clean: Callable[[str], str]
    """Takes keys out of a text."""
    project: str | None = None
    projects: Projects = BY_ORIGIN
    shared: bool = False
    """Whether all that it brings in is to advise every project."""
    added: list[str] = field(default_factory=list[str])
    updated: list[str] = field(default_factory=list[str])
    unlinked: list[str] = field(default_factory=list[str])
    """ADRs that have no `similar` edges yet. The other sources bring their own."""
    unchanged: int = 0
    runs: int = 0
    skipped: list[str] = field(default_factory=list[str])

    def counsel(self, path: Path, threshold: float) -> None:
        found, edges, skipped = read_counsel(path, threshold)
        self.skipped += skipped
        for batch in batches(found):
            with self.store.writing() as db:
                for decision in batch:
                    cleaned = Decision.model_validate_json(self.clean(decision.model_dump_json()))
                    self._put_new(db, cleaned, [], None)
        self._link(edges)

    def archive(self, path: Path) -> None:
        with self.store.reading() as db:
            # The file has the edges among its own decisions. Only those to others are sought.
            before = db.scalar(select(func.max(decisions.c.number))) or 0
        edges: list[Edge] = []
        old_checkouts = set[str]()
        for batch in batches(self._lines(path, old_checkouts)):
            with self.store.writing() as db:
                for line in batch:
                    if line.decision:
                        self._put_new(db, line.decision, line.outcomes or [], before)
                    if line.run:
                        self._put_run(db, line.run)
                    if line.mark and not graph.marked(db, line.mark.name):
                        graph.mark(db, line.mark.name, line.mark.at)
            edges += [line.edge for line in batch if line.edge]
        with self.store.writing() as db:
            mark_vague(db, old_checkouts)
        # An edge between two decisions that were here already may have been undone since.
        new = set(self.added)
        self._link(edge for edge in edges if edge.source in new or edge.target in new)

    def _link(self, edges: Iterable[Edge]) -> None:
        for some in batches(edges):
            with self.store.writing() as db:
                graph.link(db, some)

    def _lines(self, path: Path, old_checkouts: set[str]) -> Iterator[Line]:
        """Adds the checkouts of the decisions in format 1 to `old_checkouts`."""
        texts = ((n, text) for n, text in enumerate(_text_lines(path), 1) if text.strip())
        version = _version(path, next(texts, (0, ""))[1])
        waiting: dict[str, Json] = {}
        for number, text in texts:
            try:
                read = json.loads(self.clean(text))
                if version == 1 and (read := _from_format_1(read, waiting)) is None:
                    continue
                line = Line.model_validate(read)
            except (*DAMAGE, RecursionError):
                line = Line()
            if line.moot:  # Two exports were joined into one file.
                version = _version(path, text)
            elif line.model_fields_set and (not line.run or _whole(line.run)):
                if version == 1 and line.decision and line.decision.checkout:
                    old_checkouts.add(line.decision.checkout)
                yield line
            else:
                self.skipped.append(f"{path}, line {number}: it is damaged or cut short.")
        for left in waiting.values():
            yield Line.model_validate(left)

    def _put_new(
        self, db: Connection, decision: Decision, reports: list[OutcomeNote], up_to: int | None
    ) -> None:
        if known := graph.record_of(db, decision.id):
            self._add_to(db, known, reports)
            return
        shared = self.shared or (decision.shared and not self.project)
        place = placed_in(self.project or decision.checkout) | {"shared": shared}
        graph.put(db, decision.model_copy(update=place), self.projects, up_to)
        if reports:
            graph.set_outcomes(db, decision.id, reports)
        self.added.append(decision.id)

    def _add_to(self, db: Connection, known: Record, reports: list[OutcomeNote]) -> None:
        """A stored decision gains the outcomes, the project and the sharing that it lacks."""
        decision = known.decision
        if news := [report for report in reports if report not in known.outcomes]:
            merged = sorted([*known.outcomes, *news], key=lambda report: report.at.timestamp())
            graph.set_outcomes(db, decision.id, merged)
        place: dict[str, object] = {}
        if self.project and not decision.project:
            place |= placed_in(self.project) | {"shared": self.shared}
        if self.shared and not decision.shared:
            place["shared"] = True
        if place:
            graph.move(db, decision.id, place, self.projects)
        if news or place:
            self.updated.append(decision.id)
        else:
            self.unchanged += 1

    def _put_run(self, db: Connection, run: StoredRun) -> None:
        if not db.scalar(select(runs.c.id).where(runs.c.id == run.id)):
            for entry in run.entries:
                record_entry(db, run.id, entry)
            fill_files(db, run.id, [entry.model_dump(mode="json") for entry in run.entries])
            self.runs += 1


def _version(path: Path, first_line: str) -> int:
    try:
        version = Line.model_validate_json(first_line).moot
    except ValueError:
        version = None
    if not version:
        raise BadRequest(
            f'{path} is not what `moot export` writes: lines that begin {{"moot":{VERSION}}}. '
            "Give such a file, a folder of ADRs, or AI Counsel's decision_graph.db."
        )
    if version > VERSION:
        raise BadRequest(f"{path} was written by a newer moot. Upgrade moot.")
    return version


def _from_format_1(line: Json, waiting: dict[str, Json]) -> Json | None:
    """The decision of a review or a ranking is kept `waiting` for its run, which comes later."""
    if run := line.get("run"):
        own = waiting.get(run["id"], {})
        entries = upgraded(run["entries"], own.get("outcomes") or [])
        line = {"run": run | {"entries": entries}}
        Line.model_validate(line)
        if waiting.pop(run["id"], None) and not own["decision"].get("review"):
            take_strength(own["decision"], entries)
            return own | line
        return line
    line = all_masked(line)
    if (decision := line.get("decision")) and decision.get("origin"):
        decision["origin"] = origin_today(decision["project"], decision["origin"])
    if decision and decision.get("review"):
        Line.model_validate(line)
        waiting[decision["id"]] = line | {"decision": without_its_run(decision)}
        return None
    part_dissent(decision or {}, [])
    if decision and decision.get("ranking"):
        Line.model_validate(line)
        waiting[decision["id"]] = line
        return None
    return line


def _text_lines(path: Path) -> Iterator[str]:
    """Each line is decoded alone, so that one which is cut short cannot garble the others."""
    with path.open("rb") as file:
        encoding = encoding_of(file.read(4))  # Enough for a byte order mark.
        file.seek(0)
        try:
            lines = TextIOWrapper(file, encoding, "surrogateescape", newline="\n")
            for number, line in enumerate(lines, 1):
                yield text_with_warning(line.encode(errors="surrogateescape"), str(path), number)
        except UnicodeDecodeError:
            raise BadRequest(f"{path} is damaged or cut short. Export it again.") from None


def _whole(run: StoredRun) -> bool:
    in_order = [entry.seq for entry in run.entries] == list(range(len(run.entries)))
    return bool(run.entries) and in_order and isinstance(run.entries[0].event, Started)
