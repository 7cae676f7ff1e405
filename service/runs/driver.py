"""Drives one run in the background, from its claim to its ending."""

import asyncio
import logging
from collections.abc import Generator
from contextlib import contextmanager
from typing import Literal

from ...deliberation.procedures import procedure_of
from ...deliberation.runtime.budget import CapReached
from ...deliberation.runtime.run import Paused, Run
from ...models.errors import ClaimLost, StoreError
from ...models.journal.events import Ended
from ...models.protocols import Journal
from ..decisions.indexing import prepare
from ..wiring import Parts
from .filing import file_run

POLL_SECONDS = 0.2

Halt = Literal["cancelled", "interrupted", "abandoned"]
"""An abandoned run is given no ending, because another process may go on with it."""

log = logging.getLogger(__name__)


@contextmanager
def releasing_on_error(journal: Journal, run_id: str) -> Generator[None]:
    """Between a claim and its Driver. A claim that nobody drives would look like a live run."""
    try:
        yield
    except BaseException:
        journal.release(run_id)
        raise


class Driver:
    """The run belongs to this task and not to a caller, who may give up without ending it."""

    def __init__(self, run: Run, parts: Parts) -> None:
        self.run, self._parts = run, parts
        self._halted: Halt | None = None
        self._lost: ClaimLost | None = None
        self._work = asyncio.create_task(self._procedure())
        self.task = asyncio.create_task(self._drive())

    def halt(self, status: Halt) -> None:
        # Only once: a second cancel would cut short the ending of the seats' processes.
        if self._halted is None:
            self._halted = status
            self._work.cancel()

    async def _procedure(self) -> Ended:
        history = self.run.history
        async with self._parts.adapters.ready(history.started.brief.called):
            if (procedure := procedure_of(history)).embeds:
                # The embedder loads while the seats think.
                asyncio.get_running_loop().run_in_executor(None, self._parts.embedder)
            await prepare(self.run, self._parts)
            return await procedure.perform(self.run)

    async def _drive(self) -> None:
        try:
            while not self._work.done():
                await asyncio.wait([self._work], timeout=POLL_SECONDS)
                await self._parts.world.turnstile.wait()
                self._heed_journal()
            ending = self._ending()
            if self._lost:
                raise self._lost
            if ending:
                await file_run(self.run, ending, self._parts)
                # Last, so that a run killed at any earlier point is interrupted, and can go on.
                self.run.record(ending)
        except ClaimLost as lost:
            log.warning("Run %s stops in this process. %s", self.run.id, lost)
        finally:
            self._parts.journal.release(self.run.id)

    def _heed_journal(self) -> None:
        try:
            if self.run.journal and self.run.journal.cancel_requested(self.run.id):
                self.halt("cancelled")
        except ClaimLost as lost:
            self._lost = lost
            self.halt("abandoned")
        except StoreError:
            pass  # The calls under way are paid for, and the store may be back before they end.

    def _ending(self) -> Ended | None:
        try:
            return self._work.result()
        except asyncio.CancelledError:
            status = self._halted or "interrupted"
            return None if status == "abandoned" else Ended(status=status)
        except ClaimLost:
            raise
        except Paused:
            return Ended(status="paused")
        except CapReached as cap:
            return Ended(status="stopped", message=str(cap))
        except (
            Exception
        ) as error:  # The answers are paid for, so even a bug leaves a resumable run.
            log.exception("Run %s failed", self.run.id)
            cause = self._parts.adapters.redactor.error(f"{type(error).__name__}: {error}")
            return Ended(status="failed", message=f"moot itself failed ({cause}).")
