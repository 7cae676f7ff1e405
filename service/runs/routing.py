"""Who drives a run. The workers do if each of them could, and otherwise whoever started it."""

import logging
from pathlib import Path
from socket import gethostname
from typing import TYPE_CHECKING

from ...deliberation.runtime.run import Run
from ...models.errors import StoreError
from ...models.journal.events import AnyBrief
from ..wiring import Parts

if TYPE_CHECKING:
    from ...decision_graph.store.postgres.queue import Offer

log = logging.getLogger(__name__)


async def hand_over(run: Run, parts: Parts) -> bool:
    queue, threads, runs_dir = parts.queue, parts.threads, parts.settings.runs_dir
    if queue is None:
        return False
    try:
        offers = (await threads.read(queue.workers)).values()
        lacks = (lacking(offer, run.history.started.brief, runs_dir) for offer in offers)
        if lack := next(filter(None, lacks), None):
            log.info("Run %s stays in this process, because a worker lacks %s.", run.id, lack)
        if lack or not offers or not await run.backlog.stored():
            return False
        await threads.write(queue.put, run.id)
    except StoreError as error:
        # Safe even if it was queued after all: our claim would then fail its first check.
        log.warning("Run %s could not be queued. %s", run.id, error)
        return False
    return True


def lacking(offer: "Offer", brief: AnyBrief, runs_dir: Path) -> str | None:
    """What a worker would need to drive this run as this process would, and does not have."""
    here = offer.host == gethostname()
    for seat in brief.called:
        if seat.adapter not in offer.adapters or (seat.adapter in offer.local and not here):
            return f"the adapter {seat.adapter}"
    if (folder := brief.working_directory) and not _shares(offer, Path(folder)):
        return f"the folder {folder}"
    # A plan's result is its folder, so that must be where the caller will look.
    same = offer.runs_dir == str(runs_dir) and (here or _shares(offer, runs_dir))
    return f"the folder {runs_dir}" if brief.procedure == "plan" and not same else None


def _shares(offer: "Offer", folder: Path) -> bool:
    return any(folder.is_relative_to(shared) for shared in offer.folders)
