"""Starts, finds, waits for, resumes and cancels runs, in this process or another."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from ...deliberation.procedures import procedure_of
from ...deliberation.runtime.run import Run
from ...models.base import clip, plural
from ...models.errors import BadRequest, StoreError
from ...models.journal import keys
from ...models.journal.events import Answered, Awaited, Ended, Entry, Started
from ...models.journal.history import History
from ...models.protocols import Journal
from ..team.routing import hand_over
from ..wiring import Parts
from .driver import POLL_SECONDS, Driver, releasing_on_error
from .folders import clear_folder, retire_answers
from .progress import describe

OnProgress = Callable[[str], Awaitable[None]]

_INTERRUPTED = Ended(status="interrupted")


@dataclass(frozen=True)
class State:
    history: History
    ending: Ended | None
    """None while some process is driving the run."""


class Runs:
    def __init__(self, parts: Callable[[], Parts]) -> None:
        self._current = parts
        self._drivers: dict[str, Driver] = {}
        self._closed = False
        self._unjournalled: dict[str, History] = {}
        """Finished runs that the store could not take. They last as long as this process."""

    @property
    def _parts(self) -> Parts:
        return self._current()

    @property
    def _journal(self) -> Journal:
        return self._parts.journal

    def start(self, started: Started, warnings: Sequence[str]) -> str:
        """The new run's id, or that of a live run for the same request."""
        parts = self._current()
        for run_id, driver in self._drivers.items():
            if driver.run.history.started.fingerprint == started.fingerprint:
                return run_id
        try:
            self._check_room()
        except BadRequest:
            if twin := parts.journal.live_twin(started.fingerprint):
                return twin  # Joining takes no room.
            raise
        now = datetime.now(UTC)
        run_id = f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
        first = Entry(seq=0, at=now, event=started)
        run = Run(History(run_id, [first]), parts.journal, parts.world)
        try:
            if (live := parts.journal.begin(run_id, first)) != run_id:
                return live
        except StoreError as error:
            run.lose_journal(error)
        with releasing_on_error(parts.journal, run_id):
            for number, warning in enumerate(warnings):
                run.warn(keys.start(number), warning)
        self._launch(run, parts)
        return run_id

    def resume(self, run_id: str, cap: float | None) -> None:
        """Nothing happens to a run that is complete, or that some process is driving."""
        if history := self._claim(run_id):
            self._go_on(Run(history, self._journal, self._parts.world), cap)

    def answer(self, run_id: str, awaited: Awaited, text: str, cap: float | None) -> None:
        """Give a paused run what it waits for, and go on with it."""
        history = self._claim(run_id)
        if history is None or history.awaited != awaited:
            if history:
                self._journal.release(run_id)
            raise BadRequest(f"Run {run_id} has just gone on without this answer. See run_status.")
        run = Run(history, self._journal, self._parts.world)
        with releasing_on_error(self._journal, run_id):
            run.record(Answered(text=text), key=awaited.answer)
        retire_answers(history, self._parts.settings)
        self._go_on(run, cap)

    def _claim(self, run_id: str) -> History | None:
        if run_id in self._unjournalled:
            raise BadRequest(f"Run {run_id} was not journalled, so it cannot be resumed.")
        ending = self.state(run_id).ending
        if ending is None or ending.status == "complete":
            return None
        self._check_room()
        if not self._journal.claim(run_id):
            return None
        with releasing_on_error(self._journal, run_id):
            # Read under the claim: another process may have driven it since.
            history = History(run_id, self._journal.read(run_id))
        if history.ended and history.ended.status == "complete":
            self._journal.release(run_id)
            return None
        return history

    def _go_on(self, run: Run, cap: float | None) -> None:
        history = run.history
        clear_folder(history, self._parts.settings)
        reopened = procedure_of(history).reopening(history)
        again = (*reopened.superseded, *keys.all_within(history.keys, keys.FILED))
        with releasing_on_error(self._journal, run.id):
            run.record(reopened.model_copy(update={"max_usd": cap, "superseded": again}))
        self._launch(run, self._parts)

    def cancel(self, run_id: str) -> None:
        if driver := self._drivers.get(run_id):
            driver.halt("cancelled")
        elif not self._cancel_waiting(run_id) and self.state(run_id).ending is None:
            self._journal.request_cancel(run_id)

    def _cancel_waiting(self, run_id: str) -> bool:
        """A run that waits for a worker has no driver to heed a request, so it is ended here."""
        parts = self._parts
        if not (parts.queue and parts.queue.has(run_id) and parts.journal.claim(run_id)):
            return False
        try:
            run = Run(History(run_id, parts.journal.read(run_id)), parts.journal, parts.world)
            if not run.history.ended:
                run.record(Ended(status="cancelled"))
        finally:
            parts.journal.release(run_id)
        return True

    def state(self, run_id: str, known: History | None = None) -> State:
        """`known` is an earlier reading, of which only the rest is read."""
        if driver := self._drivers.get(run_id):
            return State(driver.run.history, None)
        if history := self._unjournalled.get(run_id):
            return State(history, history.ended or _INTERRUPTED)
        # In this order, a run that ends in between is seen as running and never as interrupted.
        live = self._journal.is_live(run_id)
        history = known or History(run_id)
        for entry in self._journal.read(run_id, after=len(history.entries) - 1):
            history.add(entry)
        if not history.entries:
            name = clip(run_id, 60)
            message = f"No run has the id {name!r}. See list_runs or `moot runs`."
            raise BadRequest(message, "unknown_run", name=name)
        return State(history, None if live else history.ended or _INTERRUPTED)

    async def wait(self, run_id: str, seconds: float | None, report: OnProgress | None) -> State:
        """Until the run ends, or for `seconds`. The run goes on if the caller is cancelled."""
        clock = asyncio.get_running_loop().time
        deadline = float("inf") if seconds is None else clock() + seconds
        state = self.state(run_id)
        told = len(state.history.entries)
        if report and state.ending is None:
            await report(f"Run {run_id}")
        while state.ending is None and (left := deadline - clock()) > 0:
            pause = min(left, POLL_SECONDS)
            driver = self._drivers.get(run_id)
            await (asyncio.wait([driver.task], timeout=pause) if driver else asyncio.sleep(pause))
            state = self.state(run_id, state.history)
            news, told = state.history.entries[told:], len(state.history.entries)
            for entry in news:
                if report and (line := describe(entry.event)):
                    await report(line)
        return state

    async def aclose(self) -> None:
        """Stop the calls under way. Their runs are left interrupted, and can be resumed."""
        self._closed = True
        drivers = list(self._drivers.values())
        for driver in drivers:
            driver.halt("interrupted")
        await asyncio.gather(*(d.task for d in drivers), return_exceptions=True)

    def _check_room(self) -> None:
        if self._closed:
            raise BadRequest("moot is shutting down, so nothing was started. Try again shortly.")
        parts, going = self._current(), len(self._drivers)
        with suppress(StoreError):  # A run starts even without its store.
            going += parts.queue.length() if parts.queue else 0
        if going >= (most := parts.settings.config.server.max_runs):
            raise BadRequest(
                f"The limit of {plural(most, 'run')} at once is reached, so nothing was started. "
                "Try again when one has ended, cancel one, or raise server.max_runs."
            )

    def _launch(self, run: Run, parts: Parts) -> None:
        """The run keeps these parts to its end, whatever becomes of the config."""
        if parts.queue and run.journal and hand_over(run, parts.queue, parts.settings.runs_dir):
            return
        driver = self._drivers[run.id] = Driver(run, parts)
        driver.task.add_done_callback(lambda _: self._finished(run))

    def _finished(self, run: Run) -> None:
        del self._drivers[run.id]
        if run.journal is None:
            self._unjournalled[run.id] = run.history
