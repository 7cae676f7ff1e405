"""Imports, exports, and moves between projects."""

from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from ...decision_graph.adr.read import FORMATS as ADR_FORMATS
from ...decision_graph.adr.sync import AdrSync
from ...decision_graph.checkouts import checkout_of
from ...decision_graph.memory import SqlMemory
from ...decision_graph.transfer import archive
from ...decision_graph.transfer.importer import Intake
from ...models.api.answers import Moved
from ...models.base import clip, user_path
from ...models.checkout import split_checkout
from ...models.config import DecisionGraph
from ...models.errors import BadRequest, unknown
from ...models.secrets import Redactor
from ..config.roots import Roots, refuse_home
from .adr_page import page_of
from .formats import FORMATS
from .lookup import project_named, record_named

_SQLITE = b"SQLite format 3\0"


def take_in(
    memory: SqlMemory,
    redactor: Redactor,
    config: DecisionGraph,
    source: str | Path,
    project: str | None,
    shared: bool,
) -> Intake:
    owner = _checkout_at(project) if project else None
    intake = Intake(memory.store, redactor.prose, owner, memory.projects, shared)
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


def move(memory: SqlMemory, decision_ids: Sequence[str], project: str) -> Moved:
    """Moves none if any id is unknown."""
    checkout = _checkout_at(project)
    ids = list(dict.fromkeys(record_named(memory, each).decision.id for each in decision_ids))
    for each in ids:
        memory.move(each, checkout)
    return {"moved": ids, "project": split_checkout(checkout)[0]}


def _checkout_at(project: str) -> str:
    if not user_path(project).is_dir():
        raise BadRequest(f"The project {clip(project, 200)} is not a folder. Give its path.")
    refuse_home(project)
    return checkout_of(user_path(project))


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
