"""Keeps the index whole, a little at a time, so that a caller sees progress and can give up."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from ...decision_graph.adr.sync import AdrSync
from ...decision_graph.memory import SqlMemory
from ...decision_graph.transfer.importer import Intake
from ...deliberation.runtime.run import Run, World
from ...models.api.keywords import OnProgress
from ...models.base import clip
from ...models.debate.brief import Brief
from ...models.errors import BadRequest, StoreError
from ...models.evidence import ReadLimits, Refused
from ...models.plan.work import PlanBrief
from ...models.progress import HowFar
from .adr_page import page_of

log = logging.getLogger(__name__)

_LINKED = 25
"""Decisions linked at a time, which is all that an interruption or a search waits for."""


async def embed_all(memory: SqlMemory, report: OnProgress | None) -> None:
    """Embed what today's model has not, as after an import or a change of model."""
    done, total = await asyncio.to_thread(memory.index.embed_more)
    while done < total:
        if report:
            await report(HowFar.of("Embedding the stored decisions", done, total))
        done, total = await asyncio.to_thread(memory.index.embed_more)
        if report and done >= total:
            await report(HowFar.of("Embedding the stored decisions", total, total))


async def link_each(memory: SqlMemory, ids: Sequence[str]) -> None:
    for at in range(0, len(ids), _LINKED):
        await asyncio.to_thread(memory.link_similar, *ids[at : at + _LINKED])


def _allowed(world: World, guard: ReadLimits, root: Path, file: Path) -> bool:
    """An ADR reaches the seats as advice, so one that the guard withholds is not indexed."""
    try:
        return any(world.workspace(str(root), guard).versions(str(file.relative_to(root)), ()))
    except Refused:
        return False


def read_records(
    memory: SqlMemory, world: World, folder: Path, guard: ReadLimits, *, own_only: bool = False
) -> None:
    """Index a project's ADRs, outside any run. A run or an import names what cannot be read."""
    intake = Intake(memory.store, world.redactor.prose, None, memory.projects)
    with suppress(StoreError, BadRequest, OSError):
        AdrSync(intake, page_of, own_only).project(folder, partial(_allowed, world, guard))


async def index_for(run: Run, memory: SqlMemory, world: World) -> None:
    """Before a run: index its project's ADRs, and say so if embedding will hold it up."""
    brief = run.history.started.brief
    if not isinstance(brief, Brief | PlanBrief) or not brief.remember:
        return

    async def report(line: str) -> None:
        run.warn("indexing", "The run waited while stored decisions were embedded anew.")
        log.warning(line)

    intake = Intake(memory.store, world.redactor.prose, brief.memory_project, memory.projects)
    # The run itself reports a store that fails.
    with suppress(StoreError):
        try:
            if brief.working_directory and brief.project:
                allowed = partial(_allowed, world, brief.project.guard)
                sync = AdrSync(intake, page_of)
                await asyncio.to_thread(sync.project, Path(brief.working_directory), allowed)
        except (BadRequest, OSError) as error:
            intake.skipped.append(str(error))
        if intake.skipped:
            run.warn("adrs", f"Not indexed: {clip(' '.join(intake.skipped), 500)}")
        if brief.use_memory if isinstance(brief, PlanBrief) else brief.advice_from_round:
            await embed_all(memory, report)
        await link_each(memory, intake.unlinked)
