"""What driving a run takes. A run keeps the rig it began with, whatever becomes of the config."""

from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ...adapters.registry import Adapters
from ...decision_graph.memory import SqlMemory
from ...deliberation.runtime.backlog import Backlog
from ...deliberation.runtime.run import Run, World
from ...deliberation.runtime.store_threads import StoreThreads
from ...models.journal.history import History
from ...models.protocols import Journal
from ..config.settings import Settings

if TYPE_CHECKING:
    from ...decision_graph.store.postgres.queue import Queue

_SHARED_WRITERS = 4


@dataclass(frozen=True)
class Rig:
    settings: Settings
    journal: Journal
    queue: "Queue | None"
    """A shared store has one."""
    world: World
    adapters: Adapters
    memory: SqlMemory

    @cached_property
    def threads(self) -> StoreThreads:
        # SQLite admits one writer at a time, and a second would only sleep on its lock.
        return StoreThreads(_SHARED_WRITERS if self.queue else 1)

    async def history(self, run_id: str) -> History:
        return History(run_id, await self.threads.read(self.journal.read, run_id))

    def run(self, history: History, *, patient: bool = False) -> Run:
        shared = self.queue is not None
        backlog = Backlog(history, self.journal, self.threads, shared=shared, patient=patient)
        return Run(history, backlog, self.world)

    async def release(self, run_id: str) -> None:
        await self.threads.write(self.journal.release, run_id)

    @asynccontextmanager
    async def releasing_on_error(self, run_id: str) -> AsyncGenerator[None]:
        """Between a claim and its Driver. A claim that nobody drives would look like a live run."""
        try:
            yield
        except BaseException:
            await self.release(run_id)
            raise
