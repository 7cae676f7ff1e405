"""Writes a decision as an ADR: which clone and folder it goes into, and its name."""

import os
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from datetime import datetime
from itertools import count
from pathlib import Path

from ...decision_graph.adr.locate import day_of, number_of
from ...decision_graph.adr.read import FORMATS
from ...decision_graph.checkouts import checkout_of
from ...decision_graph.memory import SqlMemory
from ...decision_graph.projects import adr_folders, project_of, repository
from ...models.checkout import split_checkout
from ...models.decision import Decision, Record
from ...models.errors import BadRequest
from ...models.protocols import Journal
from ..config.roots import Roots
from ..histories import readable_history
from .adr_page import NO_BACKGROUND, Background, adr_title, background_of, page_of

_SLUG_CHARS = 70


def write_adr(record: Record, memory: SqlMemory, journal: Journal, roots: Roots) -> Path:
    """Named after the others, and never over a file that is there."""
    folder, background = _folder(record.decision, memory, roots), _background(record, journal)
    slug = _slug(adr_title(record))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = (f"{start}-{slug}.md" for start in _starts(folder, record.outcomes[-1].at))
        path = next(folder / name for name in names if not os.path.lexists(folder / name))
        with path.open("x", encoding="utf-8") as file:
            file.write(page_of(record, background))
    except OSError as error:
        raise BadRequest(
            f"No ADR can be written in {folder}: {error.strerror}. Nothing was recorded. "
            "Check the folder, or leave write_adr out."
        ) from None
    return path


def _background(record: Record, journal: Journal) -> Background:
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


def _folder(decision: Decision, memory: SqlMemory, roots: Roots) -> Path:
    if decision.source == "adr":
        raise BadRequest(f"This decision is already an ADR. Edit {decision.source_path} instead.")
    if decision.stand_in:
        raise BadRequest("This decision was a demonstration, so no ADR is written of it.")
    if (place := _local_clone(decision, memory, roots)) is None:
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
    return folder


def _local_clone(decision: Decision, memory: SqlMemory, roots: Roots) -> Path | None:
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
