"""Imports, exports and forgets."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from ...decision_graph.adr.read import FORMATS as ADR_FORMATS
from ...decision_graph.adr.sync import AdrSync
from ...decision_graph.checkouts import checkout_of
from ...decision_graph.forgetting import erase, scrub
from ...decision_graph.memory import SqlMemory
from ...decision_graph.transfer import archive
from ...decision_graph.transfer.importer import Intake
from ...deliberation.procedures import procedure_of
from ...models.api.answers import Forgotten
from ...models.base import clip, storable, user_path
from ...models.config import DecisionGraph
from ...models.errors import BadRequest, unknown
from ...models.journal.events import Ended, Exported
from ...models.journal.history import History
from ...models.protocols import Journal
from ...models.secrets import Redactor
from ..config.roots import Roots
from ..config.settings import Settings
from .formats import FORMATS
from .lookup import project_named
from .write_adr import page_of

_SQLITE = b"SQLite format 3\0"
_RUN_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")


def take_in(
    memory: SqlMemory,
    redactor: Redactor,
    config: DecisionGraph,
    source: str | Path,
    project: str | None,
) -> Intake:
    if project and not user_path(project).is_dir():
        raise BadRequest(f"The project {clip(project, 200)} is not a folder. Give its path.")
    owner = checkout_of(user_path(project)) if project else None
    intake = Intake(memory.store, redactor.prose, owner, memory.projects)
    try:
        path = user_path(source).resolve(strict=True)
        if not (path.is_dir() or path.is_file()):
            raise BadRequest(f"{source} is not a file or a folder. Save it to a file first.")
        if path.is_dir() or path.suffix.lower() in ADR_FORMATS:
            AdrSync(intake, page_of).path(path)
        elif _begins(path, _SQLITE):
            intake.counsel(path, config.similarity_threshold)
        else:
            intake.archive(path)
    except OSError as error:
        raise BadRequest(f"Cannot read {clip(str(source), 200)}: {error.strerror}.") from None
    if not (intake.added or intake.updated or intake.unchanged or intake.runs or intake.skipped):
        intake.skipped.append(f"{path}: it holds no decisions.")
    return intake


def _begins(path: Path, opening: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(opening)) == opening


def export(memory: SqlMemory, roots: Roots, file: TextIO, format: str, project: str | None) -> None:
    name, kin = format.strip().lower(), memory.kin(project_named(memory, roots, project))
    if name not in (known := ("jsonl", *FORMATS)):
        raise BadRequest(unknown("format", format, known))
    with memory.store.reading() as db:
        records, edges = archive.all_records(db, kin), archive.all_edges(db, kin)
        for text in archive.lines(db, kin) if name == "jsonl" else FORMATS[name](records, edges):
            try:
                file.write(text)
            except OSError as error:  # Left alone, it would be taken for the store's failure.
                raise BadRequest(f"The export could not be written: {error.strerror}.") from None


def forget(memory: SqlMemory, journal: Journal, settings: Settings, decision_id: str) -> Forgotten:
    target, store = storable(decision_id.strip()), memory.store
    decision, paths, quoted_by = erase(store, journal, target)
    run_id = (decision and decision.run_id) or target
    removed: list[str] = []
    left = [decision.source_path, decision.transcript_path] if decision else []
    left += paths
    for path in _transcripts(settings.transcripts_dir, run_id, paths):
        try:
            path.unlink()
            removed.append(str(path))
        except OSError:
            left.append(str(path))
    if _RUN_ID.fullmatch(run_id) and (folder := settings.runs_dir / run_id).is_dir():
        shutil.rmtree(folder, ignore_errors=True)
        (left if folder.exists() else removed).append(str(folder))
    for later in quoted_by:
        left += _rewrite(journal, settings, later)
    scrub(store, target)
    return {
        "forgotten": target,
        "removed": removed,
        "quoted_by": quoted_by,
        "left": [path for path in dict.fromkeys(left) if path and os.path.lexists(path)],
    }


def _transcripts(folder: Path, run_id: str, recorded: Iterable[str]) -> list[Path]:
    """Only files named as moot names them: an imported journal may give any path."""
    if not _RUN_ID.fullmatch(run_id):
        return []
    pattern = f"{run_id}*.md"
    paths = {*map(Path, recorded), *folder.glob(pattern)}
    return sorted(path for path in paths if path.match(pattern) and os.path.lexists(path))


def _rewrite(journal: Journal, settings: Settings, run_id: str) -> list[str]:
    """A later run's files, from its journal as that now is. Returns those that could not be."""
    history = History(run_id, journal.read(run_id))
    procedure, ending = procedure_of(history), history.ended or Ended(status="interrupted")
    paths = _transcripts(
        settings.transcripts_dir, run_id, (event.path for event in history.ever(Exported))
    )
    texts = dict.fromkeys(paths, procedure.transcript(history, ending))
    if _RUN_ID.fullmatch(run_id):
        folder = settings.runs_dir / run_id
        texts |= {folder / name: text for name, text in procedure.files(history, ending).items()}
    failed: list[str] = []
    for path in filter(os.path.exists, texts):
        try:
            path.write_text(texts[path], encoding="utf-8")
        except OSError:
            failed.append(str(path))
    return failed
