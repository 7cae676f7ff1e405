"""A worker: it drives the runs that DBOS gives it, each from wherever its journal ends."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from socket import gethostname

from ...decision_graph.store.postgres.queue import Offer
from ...decision_graph.store.postgres.store import PostgresStore
from ...deliberation.runtime.run import Run
from ...models.base import plural
from ...models.errors import ConfigError, StoreError
from ...models.journal.events import Ended, Resumed
from ..config.reload import Live
from ..config.settings import Settings
from ..runs.driver import Driver
from ..runs.routing import lacking
from ..wiring import LiveParts, Parts
from . import durable

TICK_SECONDS = 1

log = logging.getLogger(__name__)


async def work(
    settings: Settings, most_runs: int, folders: Sequence[Path], tell: Callable[[str], None]
) -> None:
    def same_store(edited: Settings) -> None:
        if edited.database_url != settings.database_url:
            raise ConfigError("Restart the worker to give it another decision_graph.url.")

    parts = LiveParts(Live(settings, same_store))
    store = parts().store
    assert isinstance(store, PostgresStore)
    ready = f"Ready for up to {plural(most_runs, 'run')} at once from {store.name}."
    try:
        await Worker(parts, store, folders).serve(most_runs, lambda: tell(ready))
    finally:
        await parts.aclose()


class Worker:
    def __init__(
        self, parts: Callable[[], Parts], store: PostgresStore, folders: Sequence[Path]
    ) -> None:
        self._parts, self._store, self._queue = parts, store, store.queue
        self._threads = parts().threads
        self._folders = tuple(map(str, folders))
        self._drivers: set[Driver] = set()
        self._stopping = False

    async def serve(self, most_runs: int, on_ready: Callable[[], None]) -> None:
        """Until it is cancelled. Its runs are then left on the queue for another worker."""
        # A store that cannot be used is better explained by us than by DBOS.
        await self._threads.read(self._queue.workers)
        async with durable.launched(self._store, self._finish, most_runs):
            try:
                await self._threads.write(self._queue.enlist, self._offer())
                on_ready()
                await self._watch()
            finally:
                self._stopping = True
                await asyncio.gather(*(driver.close("abandoned") for driver in self._drivers))

    async def _watch(self) -> None:
        """Stay enlisted, and return the runs of the workers that have gone to the queue."""
        missed: set[int] = set()
        while True:
            await asyncio.sleep(TICK_SECONDS)
            try:
                present = await self._threads.read(self._queue.workers)
                if present.get(self._store.presence.number) != (offer := self._offer()):
                    await self._threads.write(self._queue.enlist, offer)
                with self._store.guarded():
                    absent = await durable.busy() - present.keys()
                    # Missed twice, because after a restart of the server all are absent briefly.
                    await durable.recover(absent & missed)
                    await durable.sweep()
                missed = absent
            except StoreError as error:
                log.warning("%s", error)

    async def _finish(self, run_id: str) -> None:
        """Returns only once the run is off the queue, for DBOS then forgets it."""
        while True:
            try:
                if not self._stopping:
                    if await self._threads.write(self._queue.take, run_id):
                        await self._drive(run_id)
                    if not await self._threads.read(self._queue.has, run_id):
                        return
            except StoreError as error:
                log.warning("Run %s is waiting for the store. %s", run_id, error)
            except Exception:
                log.exception("Run %s could not be driven", run_id)
            await asyncio.sleep(TICK_SECONDS)

    async def _drive(self, run_id: str) -> None:
        parts = self._parts()
        async with parts.releasing_on_error(run_id):
            cancelled = await parts.threads.read(parts.journal.cancel_requested, run_id)
            run = parts.run(await parts.history(run_id), patient=True)
            if self._stopping or not self._prepare(run):
                await run.backlog.drained()
                return await run.backlog.release()
        log.info("Driving run %s.", run_id)
        self._drivers.add(driver := Driver(run, parts))
        if cancelled:
            driver.halt("cancelled")
        try:
            await asyncio.wait([driver.task])
        finally:
            self._drivers.remove(driver)

    def _prepare(self, run: Run) -> bool:
        """Whether there is anything for this worker to do."""
        history = run.history
        if history.ended:
            return False
        if lack := lacking(self._offer(), history.started.brief, self._parts().settings.runs_dir):
            message = f"The worker that took this run lacks {lack}. Resume the run to go on."
            run.record(Ended(status="interrupted", message=message))
            return False
        if cut_off := len(history.outstanding):
            run.record(Resumed(max_usd=history.max_usd))
            run.warn(
                f"takeover/{len(history.entries)}",
                f"A worker was lost with {plural(cut_off, 'call')} unanswered. "
                "The run went on from its journal, so only those may be billed twice.",
            )
        return True

    def _offer(self) -> Offer:
        adapters = self._parts().adapters
        ready = {n: a.traits for n in adapters.names if not (a := adapters.get(n)).problem()}
        local = (name for name, it in ready.items() if it.billing == "free" and not it.stand_in)
        return Offer(
            host=gethostname(),
            adapters=tuple(ready),
            local=tuple(local),
            folders=self._folders,
            runs_dir=str(self._parts().settings.runs_dir),
        )
