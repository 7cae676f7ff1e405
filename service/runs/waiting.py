"""Follows one run for a caller who waits: through its driver if that is here, or in the store."""

import asyncio
import time
from collections.abc import Callable

from ...deliberation.runtime import backlog
from ...models.errors import DamagedRun, StoreError
from ...models.journal.history import History
from ..wiring import Parts
from .driver import Driver
from .state import State, stored_state

POLL_SECONDS = 0.2
RETURN_SECONDS = 5
"""When a shared store restarts, every driver seems gone until it has connected again."""


class Onlooker:
    def __init__(
        self, run_id: str, driver_of: Callable[[str], Driver | None], parts: Parts
    ) -> None:
        self._run_id, self._driver_of, self._parts = run_id, driver_of, parts
        self._driver: Driver | None = None
        self._last: State | None = None
        self._read: History | None = None
        """What was read from the store. A driver's history may hold what never gets there."""
        self._seen_at = time.monotonic()
        self._orphaned_at: float | None = None

    @property
    def sure_of_ending(self) -> bool:
        if self._orphaned_at is not None:
            return time.monotonic() - self._orphaned_at > RETURN_SECONDS
        return bool(self._last and self._last.ending)

    async def pause(self, seconds: float) -> None:
        driver = self._driver_of(self._run_id)
        await (asyncio.wait([driver.task], timeout=seconds) if driver else asyncio.sleep(seconds))

    async def look(self) -> State:
        """A run that was last seen going is taken to go on through a short outage or doubt."""
        going = self._last is not None and self._last.ending is None
        try:
            state = await self._state()
        except StoreError as error:
            overdue = time.monotonic() - self._seen_at > backlog.PATIENCE_SECONDS
            if self._last is None or overdue or isinstance(error, DamagedRun):
                raise
            self._orphaned_at = None
            return self._last
        self._seen_at = time.monotonic()
        if going and self._orphaned_at is not None and not self.sure_of_ending:
            state = State(state.history, None)
        self._last = state
        return state

    async def _state(self) -> State:
        parts, orphaned_at, self._orphaned_at = self._parts, self._orphaned_at, None
        # One that has just finished is asked too: the verdict must not depend on reading it back.
        if driver := self._driver_of(self._run_id) or self._driver:
            self._driver, state = driver, driver.state()
            if state.ending or not driver.task.done():
                return state
        state = await parts.threads.read(stored_state, parts.journal, self._run_id, self._read)
        self._read = state.history
        if state.orphaned and parts.queue:
            self._orphaned_at = orphaned_at or time.monotonic()
        return state
