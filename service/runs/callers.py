"""Ties a run to the MCP calls that asked for it, so that cancelling them stops its spending.

A run is cancelled when every call that was waiting for it has been cancelled. Once one of them has
returned `running`, somebody holds the run's id, and only `cancel_run` stops it.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Generator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from ...models.errors import MootError

_CLOSING_SECONDS = 0.1
"""A server that shuts down drops its calls just before it interrupts its runs."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Caller:
    deadline: float
    """When the call must return, on the monotonic clock."""
    gave_up: asyncio.Future[bool]
    """Settled as the call ends."""


CALLER: ContextVar[Caller | None] = ContextVar("caller", default=None)


@contextmanager
def calling(wait: float) -> Generator[None]:
    """Around a call that may start a run. The time taken to read a project counts as waiting."""
    caller = Caller(time.monotonic() + wait, asyncio.get_running_loop().create_future())
    token, cancelled = CALLER.set(caller), False
    try:
        yield
    except asyncio.CancelledError:
        cancelled = True
        raise
    finally:
        caller.gave_up.set_result(cancelled)
        CALLER.reset(token)


class Callers:
    def __init__(self, cancel: Callable[[str], Awaitable[None]]) -> None:
        self._cancel = cancel
        self._waiting: dict[str, list[Caller]] = {}
        self._watches: set[asyncio.Task[None]] = set()

    def began(self, run_id: str) -> None:
        """The current call, if there is one, has started or resumed this run."""
        if caller := CALLER.get():
            waiting = self._waiting[run_id] = [caller]
            self._watches.add(watch := asyncio.create_task(self._watch(run_id, waiting)))
            watch.add_done_callback(self._watches.discard)

    def joined(self, run_id: str) -> None:
        waiting = self._waiting.get(run_id)
        if (caller := CALLER.get()) and waiting is not None and caller not in waiting:
            waiting.append(caller)

    def close(self) -> None:
        for watch in self._watches:
            watch.cancel()

    async def _watch(self, run_id: str, waiting: list[Caller]) -> None:
        try:
            for caller in waiting:  # It grows as calls join.
                if not await asyncio.shield(caller.gave_up):
                    return
                await asyncio.sleep(_CLOSING_SECONDS)
            if self._waiting.get(run_id) is waiting:  # Otherwise it has been resumed since.
                await self._cancel(run_id)
        except MootError as error:
            log.warning("Run %s could not be cancelled. %s", run_id, error)
        finally:
            if self._waiting.get(run_id) is waiting:
                del self._waiting[run_id]
