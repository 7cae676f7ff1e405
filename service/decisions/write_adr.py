"""Writes a decision as an ADR, and updates the status of the records that it bears on."""

import os
import re
import stat
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ...decision_graph.adr.locate import day_of, number_of, pages_in, record_folders
from ...decision_graph.adr.read import FORMATS
from ...decision_graph.adr.restate import adr_in, restated, with_outcome
from ...decision_graph.checkouts import checkout_of
from ...decision_graph.memory import SqlMemory
from ...decision_graph.projects import adr_folders, project_of, repository
from ...decision_graph.store.journal import SqlJournal
from ...models.checkout import split_checkout
from ...models.decision import Decision, OutcomeNote, Record
from ...models.errors import BadRequest
from ...models.wording.compare import alike
from ..config.roots import Roots
from ..histories import readable_history
from ..whole_files import write_whole
from .adr_page import (
    NO_BACKGROUND,
    Background,
    adr_title,
    background_of,
    outcomes,
    page_of,
    status_of,
)

_SLUG_CHARS = 70


class Written(NamedTuple):
    path: Path
    """The record of the course that the outcome is about."""
    updated: list[str]
    warnings: list[str]


def write_adrs(
    before: Record,
    report: OutcomeNote,
    memory: SqlMemory,
    journal: SqlJournal,
    roots: Roots,
    needed: Sequence[str],
) -> Written:
    """Brings the clone's records in line with an outcome that is about to be stored.

    A course gets one record. After that, its file is only given a new status, or told how it went.
    If decisions are `needed`, nothing is written unless the clone has a record of one of them.
    """
    top, folder = _place(before.decision, memory, roots)
    chain = memory.foresee(before.decision.id, report)
    record = chain.pop(before.decision.id)
    files = _files_of([record, *chain.values()], top)
    if needed and files.keys().isdisjoint(needed):
        raise BadRequest(f"The record of {needed[0]} is not in {top}.")
    own, back = files.get(record.decision.id), files.get(record.went_back_to or "")
    replaced = [each for each, old in chain.items() if old.superseded_by == record.decision.id]
    outdated = [files[each] for each in replaced if each in files]
    statuses: dict[Path, tuple[str, Path | None]] = {}
    try:
        if path := back or (own and files.get(record.superseded_by or "")):
            statuses |= {own: ("superseded", path)} if own else {}
            statuses |= {back: ("accepted", None)} if back else {}
            path = own or path
        elif own and not _has_new_course(record):
            path, statuses[own] = own, (status_of(record), None)
        elif own and needed and record.decision.source == "adr":
            path, statuses[own] = own, ("deprecated", None)  # The team writes its own successor.
        else:
            outdated += [own] if own else []
            path = _write_new(record, folder, outdated, journal)
    except OSError as error:
        raise BadRequest(
            f"No ADR can be written in {folder}: {error.strerror}. Nothing was recorded. "
            "Check the folder, or leave write_adr out."
        ) from None
    statuses |= dict.fromkeys(outdated, ("superseded", path))
    written = Written(path, [], [])
    for each in replaced:
        if each not in files and _was_written(chain[each]):
            written.warnings.append(f"The record of {each} is not in {top}, so it is unchanged.")
    changes = [
        (
            file,
            partial(
                restated, suffix=file.suffix, status=status, successor=to and _link(to, file.parent)
            ),
        )
        for file, (status, to) in statuses.items()
    ]
    if path == own and record.decision.source != "adr":
        changes.append((path, partial(with_outcome, line=outcomes([report]))))
    for file, change in changes:
        try:
            if (new := change(old := file.read_bytes())) != old:
                write_whole(file, new, stat.S_IMODE(file.stat().st_mode))
                if str(file) not in written.updated:
                    written.updated.append(str(file))
        except (OSError, ValueError) as error:
            written.warnings.append(f"Bring {file} up to date by hand: {error}.")
    return written


def outdated_by(record: Record, report: OutcomeNote, memory: SqlMemory) -> list[str]:
    """The decisions with a record whose course or force the outcome changes."""
    after = memory.foresee(record.decision.id, report)
    return [
        decision_id
        for decision_id, old in memory.records(list(after)).items()
        if _was_written(old)
        and (old.in_force, old.choice) != (after[decision_id].in_force, after[decision_id].choice)
    ]


def _was_written(record: Record) -> bool:
    return record.decision.source == "adr" or any(each.adr_path for each in record.outcomes)


def _has_new_course(record: Record) -> bool:
    """Whether the team has taken another course since its record was last written."""
    last = max((at for at, each in enumerate(record.outcomes, 1) if each.adr_path), default=0)
    then = record.model_copy(update={"outcomes": record.outcomes[:last]})
    was = then.course or record.decision.winning_option
    return bool(record.choice) and not alike(was or "", record.choice or "")


def _files_of(records: Sequence[Record], top: Path) -> dict[str, Path]:
    """Each decision's latest record in this clone, by id. One of moot's may have been renamed."""
    named: dict[str | Path | None, Path] = {}
    folders = record_folders(top, lambda _path, _cause: None)
    pages = (page for folder in folders for page in pages_in(folder, lambda _path, _cause: None))
    for page in sorted(pages, key=lambda each: (number_of(each) or 0, each.stem)):
        if top in Path(os.path.realpath(page)).parents:
            named[page.relative_to(top)] = page
            with suppress(OSError, ValueError):
                named[adr_in(page.read_bytes(), page.suffix).written_for] = page
    found: dict[str, Path] = {}
    for decision in (record.decision for record in records):
        source, home = Path(decision.source_path or ""), decision.project or top
        inside = source.relative_to(home) if source.is_relative_to(home) else source
        if file := named.get(decision.id) or (not decision.shared and named.get(inside)):
            found[decision.id] = file
    return found


def _write_new(record: Record, folder: Path, replaces: Sequence[Path], journal: SqlJournal) -> Path:
    """Named after the others, and never over a file that is there."""
    decision = record.decision
    if decision.source == "adr":
        raise BadRequest(f"This decision is already an ADR. Edit {decision.source_path} instead.")
    links = [_link(file, folder) for file in replaces]
    page, slug = page_of(record, _background(record, journal), links), _slug(adr_title(record))
    folder.mkdir(parents=True, exist_ok=True)
    names = (f"{start}-{slug}.md" for start in _starts(folder, record.outcomes[-1].at))
    path = next(folder / name for name in names if not os.path.lexists(folder / name))
    with path.open("x", encoding="utf-8") as file:
        file.write(page)
    return path


def _link(file: Path, folder: Path) -> str:
    return Path(os.path.relpath(file, folder)).as_posix()


def _background(record: Record, journal: SqlJournal) -> Background:
    run_id = record.decision.run_id
    history = readable_history(journal, run_id) if run_id else None
    return background_of(history) if history else NO_BACKGROUND


def _slug(title: str) -> str:
    plain = unicodedata.normalize("NFKD", title.casefold()).encode("ascii", "ignore").decode()
    words = " ".join(re.findall(r"[a-z0-9]+", plain))
    return textwrap.shorten(words, _SLUG_CHARS, placeholder="").replace(" ", "-") or "decision"


def _starts(folder: Path, today: datetime) -> Iterator[str]:
    """What a name may begin with, in the style of the last: 0007, 007, adr-007 or a date."""
    others = [file for file in folder.iterdir() if file.suffix.lower() in FORMATS]
    last = max(others, key=lambda file: number_of(file) or 0, default=Path())
    if style := number_of(last) is not None and re.match(r"(\D*)(\d+)", last.name):
        return (f"{style[1]}{n:0{len(style[2])}}" for n in count(int(style[2]) + 1))
    if any(map(day_of, others)):
        return (f"{today:%Y-%m-%d}{f'-{n}' if n > 1 else ''}" for n in count(1))
    return (f"{n:04}" for n in count(1))


def _place(decision: Decision, memory: SqlMemory, roots: Roots) -> tuple[Path, Path]:
    """The top of the clone, and the folder for a new record."""
    if decision.stand_in:
        raise BadRequest("This decision was a demonstration, so no ADR is written of it.")
    if (place := local_clone(decision, memory, roots)) is None:
        raise BadRequest(
            "An ADR goes into the decision's project, and this one has none on this machine. "
            "Nothing was recorded: leave write_adr out, or first put the decision into a project "
            "with `moot move`."
        )
    roots.check_project(str(place))
    top = repository(place) or place
    folder = next(iter([*adr_folders(place), *adr_folders(top)]), top / "docs" / "decisions")
    if top not in Path(os.path.realpath(folder)).parents:
        raise BadRequest(f"{folder} leads out of the project, so no ADR is written there.")
    return top, folder


def local_clone(decision: Decision, memory: SqlMemory, roots: Roots) -> Path | None:
    """The clone that the caller is in, else where it was decided, else the only one that is here.

    A path counts for what it holds today, which may be another repository.
    """
    if not (decision.checkout and decision.project):
        return None
    with memory.store.reading() as db:
        clones = memory.projects.clones(db, decision.checkout)

        def holds_it(folder: str | Path | None) -> bool:
            there = folder and os.path.isdir(folder) and checkout_of(folder)  # noqa: PTH112
            return bool(there and decision.checkout in memory.projects.clones(db, there))

        current = roots.callers_repository()
        elsewhere = current if current and project_of(current) != decision.project else None
        known = [*filter(holds_it, {split_checkout(clone)[0] for clone in clones})]
        only = known[0] if len(known) == 1 else None
        places = (elsewhere, decision.working_directory, decision.project, only)
        return next((Path(place) for place in places if place and holds_it(place)), None)
