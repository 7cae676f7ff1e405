"""Run: a procedure's only door to effects.

Each effect is a step with a key. Its result is journalled before it is used, so running the
procedure again from the top replays what is recorded and pays only for what is not.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TypeVar

from ...models.debate.brief import Brief
from ...models.errors import ClaimLost, StoreError
from ...models.evidence import ReadLimits
from ...models.journal import keys
from ...models.journal.events import Answered, Asked, Awaited, Called, Entry, Event, Warned
from ...models.journal.history import History
from ...models.protocols import Adapter, Embedder, Journal, Memory, Workspace
from ...models.seat import Seat
from ...models.secrets import Redactor
from .budget import CapReached, cost_of, worst_case
from .calls import Call, attempt
from .turnstile import Turnstile

E = TypeVar("E", bound=Event)
T = TypeVar("T")

log = logging.getLogger(__name__)


class Paused(Exception):
    """The run can go no further until it is given `History.awaited`."""


@dataclass(frozen=True)
class World:
    """What a run can reach."""

    adapter: Callable[[str], Adapter]
    embedder: Callable[[], Embedder]
    memory: Memory
    redactor: Redactor
    workspace: Callable[[str, ReadLimits], Workspace]
    turnstile: Turnstile


class Run:
    def __init__(self, history: History, journal: Journal | None, world: World) -> None:
        self.history = history
        self.journal = journal
        """None once the store has failed. The run then goes on in memory."""
        self._world = world
        self._slots = asyncio.Semaphore(history.started.max_concurrency)
        self._settled = asyncio.Event()
        self._reserved: dict[str, float] = {}
        """For calls not yet sent. Only a call that was sent is journalled: it may be billed."""

    @property
    def id(self) -> str:
        return self.history.run_id

    def record(self, *events: Event, key: str | None = None) -> None:
        """Append events, all or none."""
        first, now = len(self.history.entries), datetime.now(UTC)
        entries = [Entry(seq=first + i, at=now, key=key, event=e) for i, e in enumerate(events)]
        failure = None
        try:
            if self.journal:
                self.journal.append(self.id, entries)
        except ClaimLost:
            raise  # The history stays a prefix of the journal, which another process goes on with.
        except StoreError as error:
            failure = error
        for entry in entries:
            self.history.add(entry)
        if failure:
            self.lose_journal(failure)

    def lose_journal(self, error: StoreError) -> None:
        self.journal = None
        self.warn("journal", f"This run is not journalled, so it cannot be resumed. {error}")

    def warn(self, key: str, message: str) -> None:
        self.decide(keys.warning(key), Warned, lambda: Warned(message=message))

    def decide(self, key: str, kind: type[E], make: Callable[[], E]) -> E:
        """A step that only computes. It is recorded so that newer code cannot change it."""
        if (event := self.history.get(key, kind)) is None:
            self.record(event := make(), key=key)
        return event

    async def step(self, key: str, kind: type[E], make: Callable[[], Awaitable[E]]) -> E:
        if (event := self.history.get(key, kind)) is None:
            self.record(event := await make(), key=key)
            await self._world.turnstile.wait()
        return event

    def await_answer(self, key: str, stage: str, seat: str, prompt: str) -> str:
        """A step that a person or the calling agent takes. Until then it raises Paused."""
        if answered := self.history.get(key, Answered):
            return answered.text
        wanted = Awaited(answer=key, stage=stage, seat=seat, prompt=prompt)
        self.decide(keys.awaited(key), Awaited, lambda: wanted)
        raise Paused

    async def with_memory(self, use: Callable[[Memory], T]) -> T:
        """For use inside a step."""
        return await asyncio.to_thread(use, self._world.memory)

    async def with_embedder(self, use: Callable[[Embedder], T]) -> T:
        """For use inside a step."""
        embedder = await asyncio.to_thread(self._world.embedder)
        if embedder.notice:
            self.warn("embedder", embedder.notice)
        async with self._world.turnstile.cores:
            return await asyncio.to_thread(use, embedder)

    async def with_workspace(self, brief: Brief, use: Callable[[Workspace], T]) -> T:
        """For use inside a step of a run that has a project."""
        root, project = brief.working_directory, brief.project
        assert root and project
        return await asyncio.to_thread(lambda: use(self._world.workspace(root, project.guard)))

    async def together(self, work: Iterable[Awaitable[T]]) -> list[T]:
        """Do all at once. If one part raises, the others finish first: they are paid for."""
        results = await asyncio.gather(*work, return_exceptions=True)
        for result in results:
            if isinstance(result, BaseException):
                raise result
        return [result for result in results if not isinstance(result, BaseException)]

    async def reserve(self, calls: Sequence[Call]) -> None:
        """Hold the worst case of all these calls against the cap, or raise CapReached."""
        history = self.history
        wanted = {
            call.key: worst_case(call.seat, call.prompt)
            for call in calls
            if call.key not in self._reserved and not history.get(call.key, Called)
        }
        needed, cap = sum(wanted.values()), history.max_usd
        while cap is not None and needed and self._committed() + needed > cap + 1e-12:
            if not (self._reserved or history.outstanding):
                spent, held = history.spent_usd, history.unconfirmed_usd
                raise CapReached(calls[0].stage, needed, spent, held, cap)
            # Calls under way nearly always give back most of what they hold.
            self._settled.clear()
            await self._settled.wait()
        self._reserved |= wanted

    def release(self, calls: Sequence[Call]) -> None:
        """Give back what was reserved for calls that may not be made."""
        for call in calls:
            self._reserved.pop(call.key, None)

    def _committed(self) -> float:
        return self.history.committed_usd + sum(self._reserved.values())

    async def ask(self, call: Call) -> Called:
        """Make one call. A failure is a `Called` with a fault, never an exception."""
        await self.reserve([call])
        try:
            return await self.step(call.key, Called, lambda: self._call(call))
        finally:
            self._settled.set()

    async def ask_for_text(self, call: Call) -> Called:
        """As `ask`, but a reply that is empty for no stated cause is asked for once more."""
        called = await self.ask(call)
        if called.fault and called.fault.reason == "empty":
            return await self.ask(replace(call, key=keys.again(call.key)))
        return called

    async def _call(self, call: Call) -> Called:
        seat, redactor = call.seat, self._world.redactor
        async with self._slots:
            held, asked = self._reserved.pop(call.key), len(self.history.entries)
            self.record(Asked(call=call.key, seat=seat.label, stage=call.stage, held_usd=held))
            if log.isEnabledFor(logging.DEBUG):
                text = redactor.prose(f"{call.prompt.system}\n\n{call.prompt.text}".strip())
                log.debug("%s: to %s:\n%s", call.stage, seat.label, text)
            began = time.monotonic()
            reply, fault = await attempt(self._world.adapter(seat.adapter), seat, call.prompt)
            latency_ms = round((time.monotonic() - began) * 1000)
        if fault:
            fault = fault.model_copy(update={"message": redactor.error(fault.message)})
        cost = cost_of(seat, reply, fault)
        called = Called(
            asked=asked,
            seat=seat.label,
            model=seat.model,
            stage=call.stage,
            text=redactor.prose(reply.text) if reply else "",
            fault=fault,
            usage=reply.usage if reply else None,
            usd=cost.usd,
            released_usd=0 if cost.usd is None else held - cost.usd,
            unpriced=cost.unpriced,
            latency_ms=latency_ms,
        )
        _log_call(seat, called)
        return called


def _log_call(seat: Seat, called: Called) -> None:
    usage = called.usage
    log.info(
        "%s: seat=%s role=%s latency=%dms tokens=%s status=%s",
        called.stage,
        seat.label,
        seat.role or "-",
        called.latency_ms,
        f"{usage.input_tokens}+{usage.output_tokens}" if usage else "unknown",
        called.fault.reason if called.fault else "ok",
    )
    if said := called.text or (called.fault and called.fault.message):
        log.debug("%s: from %s:\n%s", called.stage, seat.label, said)
