"""Drives one run in the background, from its claim to its ending.

The run belongs to the Driver's task and not to a caller, who may give up without ending it.

1. The procedure runs, while the store is watched for a request to cancel and for a lost claim.
2. However it stops, that becomes an ending: a verdict, a pause, the cap, a halt, even a bug.
3. The run is filed: its transcript, then its unwritten entries, then its decision.
4. The ending is stored last, so a run that is killed at any earlier point reads as interrupted and
   can go on. Only then is the claim released.

A failing store can hold up 3 and 4 for any length of time. The Driver keeps the claim and keeps
trying, but callers are not kept waiting with it: once the store is overdue, `state` gives them the
ending, with a warning that it is not stored. That warning is never recorded, so it goes when the
store catches up.

If the claim is lost, the Driver stops its calls and records nothing more.
"""

import asyncio
import logging
import time
from datetime import UTC, datetime
from typing import Literal

from ...deliberation.procedures import procedure_of
from ...deliberation.runtime.budget import CapReached
from ...deliberation.runtime.run import Paused, Run
from ...models.errors import ClaimLost, StoreError
from ...models.journal import keys
from ...models.journal.events import Ended, Entry, Warned
from ...models.journal.history import History
from ..decisions.indexing import index_for
from ..wiring import Parts
from .filing import remember, write_files
from .state import State

_WATCH_SECONDS = 0.4
_HALT_SECONDS = 3
"""How long a caller who halts a run waits for its ending to be stored."""

Halt = Literal["cancelled", "interrupted", "abandoned"]
"""An abandoned run is given no ending, because another process may go on with it."""

log = logging.getLogger(__name__)


class Driver:
    def __init__(self, run: Run, parts: Parts) -> None:
        self.run, self._parts = run, parts
        self.untold: int | None = len(run.history.entries)
        """The first entry not yet reported as progress. None once a caller has waited."""
        self._halted: Halt | None = None
        self._lost: ClaimLost | None = None
        self._ending: Ended | None = None
        self._filed = False
        self._due = float("inf")
        """The time at which callers are told of a halt, even if it is not yet stored."""
        self._work = asyncio.create_task(self._procedure())
        self._filing = asyncio.create_task(self._file())
        self.task = asyncio.create_task(self._drive())

    @property
    def unstored_ending(self) -> Ended | None:
        """The run's ending, if storing it is overdue."""
        late = self.run.backlog.overdue or time.monotonic() > self._due
        return self._ending if late and not self._filed else None

    def state(self) -> State:
        """The run so far. It has no ending while it runs, or if another process took it over."""
        history = self.run.history
        if (ending := self.unstored_ending) is None:
            return State(history, self._ending if self.task.done() else None)
        cause = self.run.backlog.error or "The store is busy."
        message = (
            f"This run was not stored in full. {cause} moot keeps trying for as long as this "
            "process lives. Until then the run cannot be resumed, and other processes see "
            "neither its ending nor all of its cost."
        )
        warned = Entry(
            seq=len(history.entries),
            at=datetime.now(UTC),
            key=keys.warning("journal"),
            event=Warned(message=message),
        )
        return State(History(history.run_id, [*history.entries, warned]), ending)

    def halt(self, status: Halt) -> None:
        # Only once: a second cancel would cut short the ending of the seats' processes.
        if self._halted is None:
            self._halted = status
            self._work.cancel()

    async def close(self, status: Halt) -> None:
        """Halt, and give the store a last while to take what is unwritten."""
        self.halt(status)
        await asyncio.wait([self._work])
        await self.run.backlog.last_chance(self._filing)
        if self._filing.cancel():
            self._due = 0
            log.warning("Run %s is left without all of its entries in the store.", self.run.id)
        await asyncio.wait([self.task])

    async def _procedure(self) -> Ended:
        history, parts = self.run.history, self._parts
        async with parts.adapters.ready(history.started.brief.called):
            if (procedure := procedure_of(history)).embeds:
                # The embedder loads while the seats think.
                asyncio.get_running_loop().run_in_executor(None, parts.embedder)
            await index_for(self.run, parts.memory, parts.world)
            return await procedure.perform(self.run)

    async def _drive(self) -> None:
        watching = asyncio.create_task(self._watch())
        try:
            await self._filing
        except ClaimLost as lost:
            self._ending = None
            log.warning("Run %s stops in this process. %s", self.run.id, lost)
        finally:
            watching.cancel()
            await self.run.backlog.release()

    async def _watch(self) -> None:
        while not (await asyncio.wait([self._work], timeout=_WATCH_SECONDS))[0]:
            try:
                if await self._parts.threads.poll(
                    self._parts.journal.cancel_requested, self.run.id
                ):
                    self.halt("cancelled")
            except ClaimLost as lost:
                self._lost = lost
                self.halt("abandoned")
            except StoreError:
                pass  # The calls under way are paid for, and the store may be back before they end.

    async def _file(self) -> None:
        await asyncio.wait([self._work])
        await self._parts.world.turnstile.wait()
        ending = self._ending_of_work()
        if self._lost:
            raise self._lost
        if ending:
            write_files(self.run, ending, self._parts.settings)
            self._ending = ending
            if self._work.cancelled():
                self._due = time.monotonic() + _HALT_SECONDS
            await remember(self.run, ending, self._parts.memory, self._parts.settings)
            self.run.record(ending)
        await self.run.backlog.drained()
        self._filed = True

    def _ending_of_work(self) -> Ended | None:
        try:
            return self._work.result()
        except asyncio.CancelledError:
            status = self._halted or "interrupted"
            return None if status == "abandoned" else Ended(status=status)
        except ClaimLost:
            raise
        except StoreError as error:
            return Ended(status="interrupted", message=str(error))
        except Paused:
            return Ended(status="paused")
        except CapReached as cap:
            return Ended(status="stopped", message=str(cap))
        except Exception as error:
            # The answers are paid for, so even a bug leaves a resumable run.
            log.exception("Run %s failed", self.run.id)
            cause = self._parts.redactor.error(f"{type(error).__name__}: {error}")
            return Ended(status="failed", message=f"moot itself failed ({cause}).")
