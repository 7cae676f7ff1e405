"""Backlog: the entries of one run that the store does not have yet.

Recording an event only adds it to the run's history. One task follows behind: it offers the store
the whole history, and the store takes what it lacks, in one transaction. If that fails, the task
tries again, for as long as the process lives. So the store always holds a prefix of the history,
and one rule covers a lock, a full disk, a commit whose answer was lost, and a deleted file.

Only two things wait for the store.

- A call is sent once its `Asked` is stored, and with it all that came before. A kill therefore
  loses at most the answers to the calls that were last sent. Their worst case is on record, so the
  cap still holds on a resume, and nothing earlier is bought again.
- A decision is stored after the run that led to it, and a caller is told of the ending after both.

Neither waits for ever. The backlog is *overdue* once the store has held it up for
`PATIENCE_SECONDS`, or at once if waiting is unlikely to help, as with a damaged file. The run then
goes on from memory, and a kill loses what is unwritten. There is one exception. A claim on a shared
store lapses while its holder is cut off, and another process may then buy the same calls. So a run
that such a store knows of buys nothing more until the store is back.

ClaimLost alone ends the attempts: the run is another process's now, and these entries are void.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from ...models.errors import ClaimLost, StoreBusy, StoreError
from ...models.journal.history import History
from ...models.protocols import Journal
from .store_threads import StoreThreads

T = TypeVar("T")

PATIENCE_SECONDS = 30
CLOSING_SECONDS = 10
"""How long a process that is shutting down waits for the store."""
_PROMPT_SECONDS = 1
"""A store that is well answers within this."""
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.05, 10

log = logging.getLogger(__name__)


class Backlog:
    def __init__(
        self,
        history: History,
        journal: Journal,
        threads: StoreThreads,
        *,
        shared: bool,
        patient: bool = False,
    ) -> None:
        """`history` is as the store has it, unless `begin` follows.

        A `patient` backlog is never overdue. That suits a worker, for which no caller waits.
        """
        self._history, self._journal, self._threads = history, journal, threads
        self._shared, self._patient = shared, patient
        self._stored = len(history.entries)
        self.error: StoreError | None = None
        """Why the last attempt failed, if it did."""
        self._stuck_since: float | None = None
        """When the entries that are unwritten began to wait."""
        self._then_since: float | None = None
        self._writer: asyncio.Task[None] | None = None
        self._changed, self._closing = asyncio.Event(), asyncio.Event()

    @property
    def behind(self) -> bool:
        return self._stored < len(self._history.entries)

    @property
    def overdue(self) -> bool:
        since = min(filter(None, [self._stuck_since, self._then_since]), default=None)
        if self._patient or since is None:
            return False
        return self._hopeless or time.monotonic() - since > PATIENCE_SECONDS

    @property
    def _hopeless(self) -> bool:
        """A lock passes, and so may an outage of a server that was there. Little else does."""
        return not (
            self.error is None or isinstance(self.error, StoreBusy) or self._claim_may_lapse
        )

    @property
    def _claim_may_lapse(self) -> bool:
        return self._shared and self._stored > 0

    async def begin(self) -> str:
        """Offer a new run. Returns its id, or that of a live run for the same request.

        If the store does not answer promptly, the run is one of its own and is written later.
        """
        run_id = self._history.run_id
        answer: asyncio.Future[str] = asyncio.get_running_loop().create_future()

        async def offer() -> None:
            live = run_id
            with suppress(StoreError):  # The next attempt meets it again.
                first = self._history.entries[0]
                live = await self._threads.write(self._journal.begin, run_id, first)
                self._stored = int(live == run_id)
            if not answer.done():
                answer.set_result(live)
                if live != run_id:
                    return
            await self._write_all()

        self._stored, self._stuck_since = 0, time.monotonic()
        self._writer = asyncio.create_task(offer())
        await asyncio.wait([answer], timeout=_PROMPT_SECONDS)
        if not answer.done():
            answer.set_result(run_id)
        return answer.result()

    def follow(self) -> None:
        """The history has grown."""
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write_all())

    async def stored(self) -> bool:
        """Wait until all that is recorded by now is stored. False if that is overdue."""
        wanted = len(self._history.entries)
        while True:
            if isinstance(self.error, ClaimLost):
                raise self.error
            if self._stored >= wanted or self.overdue:
                return self._stored >= wanted
            self._changed.clear()
            await _set_within(self._changed, _PROMPT_SECONDS)  # Time alone can make it overdue.

    async def clear_to_spend(self) -> None:
        """Wait until a call may be sent, or raise StoreError."""
        if not await self.stored() and self._claim_may_lapse:
            raise self.error or StoreBusy("The store does not answer.")

    async def drained(self) -> None:
        """Wait until every entry is stored, however long that takes."""
        while self._writer and not self._writer.done():
            await asyncio.wait([self._writer])
        if isinstance(self.error, ClaimLost):
            raise self.error

    async def then(self, write: Callable[[], T]) -> T:
        """Make a write that must not be stored without the run, however long that takes.

        It raises StoreError only if it fails a second time while the journal can be written.
        """
        self._then_since = time.monotonic()
        try:
            return await self._write_after_entries(write)
        finally:
            self._then_since = None

    async def _write_after_entries(self, write: Callable[[], T]) -> T:
        failed_before = False
        while True:
            await self.drained()
            try:
                return await self._threads.write(write)
            except StoreBusy:
                await asyncio.sleep(_SHORTEST_PAUSE)
            except StoreError:
                if failed_before:
                    raise
                failed_before = True
                self._stored -= 1  # Offering an entry again is harmless, and waits out an outage.
                self.follow()

    async def last_chance(self, filing: asyncio.Task[None]) -> None:
        """At shutdown: try again at once, and wait a while for `filing` if the store may yield."""
        deadline = time.monotonic() + CLOSING_SECONDS
        self._closing.set()
        await asyncio.wait([filing], timeout=_PROMPT_SECONDS)
        if not self._hopeless:
            await asyncio.wait([filing], timeout=deadline - time.monotonic())

    async def release(self) -> None:
        """Give up the claim, and with it whatever is still unwritten."""
        if self._writer:
            self._writer.cancel()
            await asyncio.wait([self._writer])
        with suppress(StoreError):  # The claim ends with this process in any case.
            await self._threads.write(self._journal.release, self._history.run_id)

    async def _write_all(self) -> None:
        run_id = self._history.run_id
        while self.behind and not isinstance(self.error, ClaimLost):
            self._stuck_since = since = self._stuck_since or time.monotonic()
            entries = list(self._history.entries)
            try:
                await self._threads.write(self._journal.append, run_id, entries)
            except Exception as error:  # Even after a bug, those who wait must be told.
                self._note_failure(error)
            else:
                self._stored, self.error, self._stuck_since = len(entries), None, None
            self._changed.set()
            if self.error and not isinstance(self.error, ClaimLost):
                await self._pause(time.monotonic() - since)
        self._stuck_since = None

    async def _pause(self, stuck_for: float) -> None:
        """Longer as the failure goes on, but short again at shutdown."""
        await asyncio.sleep(_SHORTEST_PAUSE)
        await _set_within(self._closing, min(stuck_for / 10, _LONGEST_PAUSE))

    def _note_failure(self, error: Exception) -> None:
        if not isinstance(error, StoreError):
            error = StoreError(f"moot itself failed to write it ({type(error).__name__}).")
        if self.error is None and not isinstance(error, ClaimLost):
            log.warning("Run %s is waiting to be stored. %s", self._history.run_id, error)
        self.error = error


async def _set_within(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
