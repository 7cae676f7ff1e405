"""Starts, finds, waits for, resumes and cancels runs, in this process or another."""

import asyncio
import secrets
import time
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TypeVar

from ...deliberation.procedures import procedure_of
from ...deliberation.runtime import backlog
from ...deliberation.runtime.run import Run
from ...models.api.answers import RunList
from ...models.api.keywords import OnProgress
from ...models.base import plural
from ...models.errors import BadRequest, StoreBusy, StoreError
from ...models.journal import keys
from ...models.journal.events import Answered, Awaited, Ended, Entry, Remembered, Started
from ...models.journal.history import History
from ..decisions.today import as_it_stands
from ..wiring import Parts
from . import listing
from .callers import CALLER, Callers
from .driver import Driver
from .folders import clear_folder, retire_answers
from .progress import describe, doing
from .routing import hand_over
from .state import State, stored_state
from .waiting import POLL_SECONDS, Onlooker

T = TypeVar("T")


class Runs:
    def __init__(self, parts: Callable[[], Parts]) -> None:
        self._parts = parts
        self._drivers: dict[str, Driver] = {}
        self._launches: dict[str, asyncio.Task[Any]] = {}
        """Runs that are starting or resuming. A new one is keyed by fingerprint, others by id."""
        self._admitted: set[str] = set()
        """The launches that already count toward the limit on runs at once."""
        self._callers = Callers(self.cancel)
        self._closed = False

    async def start(self, started: Started, warnings: Sequence[str]) -> str:
        """The new run's id, or that of a live run for the same request."""
        if launch := self._launches.get(started.fingerprint):
            return await asyncio.shield(launch)
        for driver in self._going():
            if driver.run.history.started.fingerprint == started.fingerprint:
                return driver.run.id
        return await self._launch(
            started.fingerprint, self._start(started, warnings, self._parts())
        )

    async def _start(self, started: Started, warnings: Sequence[str], parts: Parts) -> str:
        # Look for an equal run first. Joining it needs no free place, and no write to the store.
        with suppress(StoreError):  # A run starts even without its store.
            twin = await parts.threads.read(parts.journal.live_twin, started.fingerprint)
            if twin and twin not in self._drivers:
                return twin
        await self._admit(started.fingerprint, parts)
        now = datetime.now(UTC)
        run_id = f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
        run = parts.run(History(run_id, [Entry(seq=0, at=now, event=started)]))
        if (live := await run.backlog.begin()) != run_id:
            return live
        for number, warning in enumerate(warnings):
            run.warn(keys.start(number), warning)
        await self._drive(run, parts)
        return run_id

    async def resume(
        self, run_id: str, cap: float | None, answer: tuple[Awaited, str] | None = None
    ) -> None:
        """Resumes a run, unless it is complete or some process is driving it.

        `answer` is what a paused run waits for, and the text that it is given.
        """
        await self._no_launch(run_id)
        await self._launch(run_id, self._resume(run_id, cap, answer, self._parts()))

    async def _resume(
        self, run_id: str, cap: float | None, answer: tuple[Awaited, str] | None, parts: Parts
    ) -> None:
        history = await self._claim(run_id, parts)
        if answer and not (history and history.awaited == answer[0]):
            if history:
                await parts.release(run_id)
            raise BadRequest(f"Run {run_id} has just gone on without this answer. See run_status.")
        if history is None:
            return
        run = parts.run(history)
        if answer:
            awaited, text = answer
            run.record(Answered(text=text), key=awaited.answer)
            retire_answers(history, parts.settings)
        await self._go_on(run, cap, parts)

    async def _claim(self, run_id: str, parts: Parts) -> History | None:
        if (await self.state(run_id)).status in ("running", "complete"):
            return None
        if run_id in self._drivers:
            raise BadRequest(f"Run {run_id} is not stored yet, so it cannot be resumed for now.")
        await self._admit(run_id, parts)
        if not await _insist(parts, parts.journal.claim, run_id):
            return None
        async with parts.releasing_on_error(run_id):
            # Read under the claim: another process may have driven it since.
            history = await parts.history(run_id)
        if history.ended and history.ended.status == "complete":
            await parts.release(run_id)
            return None
        return history

    async def _go_on(self, run: Run, cap: float | None, parts: Parts) -> None:
        history = run.history
        try:
            clear_folder(history, parts.settings)
            reopened = procedure_of(history).reopening(history)
        except Exception:
            await run.backlog.release()
            raise
        again = (*reopened.superseded, *keys.all_within(history.keys, keys.FILED))
        run.record(reopened.model_copy(update={"max_usd": cap, "superseded": again}))
        await self._drive(run, parts)

    async def cancel(self, run_id: str) -> None:
        await self._no_launch(run_id)
        if driver := self._drivers.get(run_id):
            driver.halt("cancelled")
            return
        parts = self._parts()
        if not await _cancel_waiting(run_id, parts) and (await self.state(run_id)).ending is None:
            await _insist(parts, parts.journal.request_cancel, run_id)

    async def state(self, run_id: str) -> State:
        if driver := self._drivers.get(run_id):
            return driver.state()
        parts = self._parts()
        return await parts.threads.read(stored_state, parts.journal, run_id)

    async def today(self, state: State) -> State:
        """The state, with what has become of the run's decision since it was stored."""
        history = state.history
        # A run that still has its driver is up to date, and its store may be failing.
        if history.latest(Remembered) and history.run_id not in self._drivers:
            parts = self._parts()
            with suppress(StoreError):  # A verdict must not depend on reading the store again.
                history = await parts.threads.read(as_it_stands, parts.memory, history)
        return State(history, state.ending)

    async def wait(self, run_id: str, seconds: float | None, report: OnProgress | None) -> State:
        """Waits until the run ends, or for `seconds`. Cancelling this does not stop the run."""
        deadline = float("inf") if seconds is None else time.monotonic() + seconds
        if caller := CALLER.get():
            deadline = min(deadline, caller.deadline)
            self._callers.joined(run_id)
        onlooker = Onlooker(run_id, self._drivers.get, self._parts())
        state = await onlooker.look()
        told = len(state.history.entries)
        if (driver := self._drivers.get(run_id)) and driver.untold is not None:
            told, driver.untold = driver.untold, None
        if report and state.ending is None:
            await report(f"Run {run_id}")
        busy: list[str] = []
        while not onlooker.sure_of_ending and (left := deadline - time.monotonic()) > 0:
            await onlooker.pause(min(left, POLL_SECONDS))
            state = await onlooker.look()
            news, told = state.history.entries[told:], len(state.history.entries)
            was_busy, busy = busy, self._busy(run_id)
            lines = [describe(entry.event) for entry in news]
            for line in (*lines, *(line for line in busy if line not in was_busy)):
                if report and line:
                    await report(line)
        return state

    def _busy(self, run_id: str) -> list[str]:
        """Who is thinking or writing. Only the process that drives a run knows."""
        driver = self._drivers.get(run_id)
        return [doing(*each) for each in driver.run.activity.items()] if driver else []

    async def listing(self, limit: int) -> RunList:
        parts = self._parts()
        return await parts.threads.read(
            listing.list_runs, parts.journal, parts.memory, limit, self._unwritten()
        )

    async def spend(self, days: int) -> dict[str, Any]:
        parts = self._parts()
        return await parts.threads.read(listing.spend, parts.journal, days, self._unwritten())

    def _unwritten(self) -> list[State]:
        """The runs that are not fully stored. They are copied, for another thread to read."""
        return [
            State(History(run_id, driver.run.history.entries), driver.unstored_ending)
            for run_id, driver in self._drivers.items()
            if driver.run.backlog.behind or driver.unstored_ending
        ]

    async def aclose(self) -> None:
        """Stop the calls under way. Their runs are left interrupted, and can be resumed."""
        self._closed = True
        self._callers.close()
        for driver in self._drivers.values():
            driver.halt("interrupted")
        await asyncio.gather(*self._launches.values(), return_exceptions=True)
        await asyncio.gather(*(driver.close("interrupted") for driver in self._drivers.values()))

    def _going(self) -> list[Driver]:
        return [driver for driver in self._drivers.values() if not driver.unstored_ending]

    async def _admit(self, name: str, parts: Parts) -> None:
        queued = 0
        with suppress(StoreError):
            queued = await parts.threads.read(parts.queue.length) if parts.queue else 0
        if self._closed:
            raise BadRequest("moot is shutting down, so nothing was started. Try again shortly.")
        going = queued + len(self._going()) + len(self._admitted)
        if going >= (most := parts.settings.config.server.max_runs):
            raise BadRequest(
                f"The limit of {plural(most, 'run')} at once is reached, so nothing was started. "
                "Try again when one has ended, cancel one, or raise server.max_runs."
            )
        self._admitted.add(name)

    async def _launch(self, name: str, steps: Coroutine[Any, Any, T]) -> T:
        """Runs `steps` in a task, so a caller who gives up leaves no claim without a driver."""

        async def launch() -> T:
            try:
                return await steps
            finally:
                del self._launches[name]
                self._admitted.discard(name)

        task = self._launches[name] = asyncio.create_task(launch())
        return await asyncio.shield(task)

    async def _no_launch(self, run_id: str) -> None:
        while launch := self._launches.get(run_id):
            await asyncio.wait([launch])

    async def _drive(self, run: Run, parts: Parts) -> None:
        queued = await hand_over(run, parts)
        self._callers.began(run.id)
        if queued:
            return
        driver = self._drivers[run.id] = Driver(run, parts)
        driver.task.add_done_callback(lambda _: self._drivers.pop(run.id))
        if self._closed:
            driver.halt("interrupted")


async def _insist(parts: Parts, write: Callable[[str], T], run_id: str) -> T:
    """Makes a write, and tries again while the store is locked, for as long as a run would."""
    deadline = time.monotonic() + backlog.PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(StoreBusy):
            return await parts.threads.write(write, run_id)
        await asyncio.sleep(POLL_SECONDS)
    return await parts.threads.write(write, run_id)


async def _cancel_waiting(run_id: str, parts: Parts) -> bool:
    """Cancels a run that is queued for a worker, and so has no driver to ask. True if it did."""
    if not (parts.queue and await parts.threads.read(parts.queue.has, run_id)):
        return False

    def end(run_id: str) -> bool:
        if not parts.journal.claim(run_id):
            return False
        try:
            history = History(run_id, parts.journal.read(run_id))
            if not history.ended:
                seq, ended = len(history.entries), Ended(status="cancelled")
                parts.journal.append(run_id, [Entry(seq=seq, at=datetime.now(UTC), event=ended)])
        finally:
            parts.journal.release(run_id)
        return True

    return await _insist(parts, end, run_id)
