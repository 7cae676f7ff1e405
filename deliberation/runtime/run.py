"""Run: a procedure's only door to effects.

A procedure is a plain async function over a Run. Whatever it does that costs money, reads the
world or could come out otherwise next time is a *step*: it has a key, and its result is an event
in the run's history.

    called = await run.ask(call)                   # a model call
    looked = await run.step(key, Looked, look_up)  # any other effect
    closed = run.decide(key, RoundClosed, close)   # a judgement that newer code must not change

A step whose key is in the history returns the recorded event and does nothing. So resuming is
running the procedure again from the top: it replays what is recorded, and pays only for the rest.
For that to hold, a procedure reads no clock and uses no randomness outside a step, and gives a step
the same key each time.

The cap is kept here too. A call's worst case is *reserved* before its stage starts, *held* by its
`Asked` event while it is under way, and replaced by its cost in its `Called`. A call whose answer
never came stays held, because it may have been billed. Reserving also settles how much each call
may write (room.py). If a seat reports more than was held, as much is held for its later calls.

Recording never waits and never fails. The Backlog takes the entries to the store, and a call is
sent only when it allows. backlog.py says what a kill or a failing store can cost.
"""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeVar

from ...models.base import clip, dollars, one_line
from ...models.bearing import InForce
from ...models.brief import ProjectBrief
from ...models.call import Activity, Completion, Fault, Prompt
from ...models.evidence import ReadLimits
from ...models.journal import keys
from ...models.journal.events import Answered, Asked, Awaited, Called, Entry, Event, Warned
from ...models.journal.history import History
from ...models.protocols import Adapter, Embedder, Memory, Workspace
from ...models.seat import Seat
from ...models.secrets import Redactor
from .backlog import Backlog
from .budget import CapReached, cost_of
from .calls import Call, attempt
from .room import Hold, blamed_on_cap, demand_of, least_usd, out_of_room, share
from .served import is_another_model
from .turnstile import Turnstile

E = TypeVar("E", bound=Event)
T = TypeVar("T")

_MODEL_CHARS = 200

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
    decisions: Callable[[ProjectBrief], tuple[Sequence[InForce], str]] = lambda brief: ((), "")
    """Gives the decisions in force in a run's project, and its folder's path in the repository."""


class Run:
    def __init__(self, history: History, backlog: Backlog, world: World) -> None:
        self.history = history
        self.backlog = backlog
        self._world = world
        self._slots = asyncio.Semaphore(history.started.max_concurrency)
        self._settled = asyncio.Event()
        self._reserved: dict[str, Hold] = {}
        """What is held for calls not yet sent. It is not journalled, as none can be billed."""
        self.activity: dict[Asked, Activity] = {}
        """What the seats of the calls under way are doing, where they say. It is not journalled."""

    @property
    def id(self) -> str:
        return self.history.run_id

    def record(self, *events: Event, key: str | None = None) -> None:
        """Append events, all or none."""
        first, now = len(self.history.entries), datetime.now(UTC)
        for seq, event in enumerate(events, first):
            self.history.add(Entry(seq=seq, at=now, key=key, event=event))
        self.backlog.follow()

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
        """Calls `use` with the stored decisions, in a thread. Use it only inside a step."""
        return await asyncio.to_thread(use, self._world.memory)

    async def with_embedder(self, use: Callable[[Embedder], T]) -> T:
        """Calls `use` with the embedder, in a thread. Use it only inside a step."""
        embedder = await asyncio.to_thread(self._world.embedder)
        if embedder.notice:
            self.warn("embedder", embedder.notice)
        async with self._world.turnstile.cores:
            return await asyncio.to_thread(use, embedder)

    async def with_workspace(self, brief: ProjectBrief, use: Callable[[Workspace], T]) -> T:
        """Calls `use` with the project's files, in a thread. Use it only inside a step."""
        root, project = brief.working_directory, brief.project
        assert root and project
        return await asyncio.to_thread(lambda: use(self._world.workspace(root, project.guard)))

    def decisions(self, brief: ProjectBrief) -> tuple[Sequence[InForce], str]:
        """See `World.decisions`. It blocks, so call it inside `with_workspace`."""
        return self._world.decisions(brief)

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
        demands = [
            demand_of(history, call)
            for call in calls
            if not (call.key in self._reserved or history.get(call.key, Called))
            and not out_of_room(history, call)
        ]
        needed, cap = least_usd(demands), math.inf if history.max_usd is None else history.max_usd
        while needed and self._committed() + needed > cap + 1e-12:
            if not (self._reserved or history.outstanding):
                spent, held = history.spent_usd, history.unconfirmed_usd
                raise CapReached(calls[0].stage, needed, spent, held, cap)
            # Calls under way nearly always give back most of what they hold.
            self._settled.clear()
            await self._settled.wait()
        self._reserved |= share(demands, cap - self._committed())

    def release(self, calls: Sequence[Call]) -> None:
        """Give back what was reserved for calls that may not be made."""
        for call in calls:
            self._reserved.pop(call.key, None)

    def _committed(self) -> float:
        return self.history.committed_usd + sum(hold.usd for hold in self._reserved.values())

    async def ask(self, call: Call) -> Called:
        """Make one call. A failure is a `Called` with a fault, never an exception."""
        if not self.history.get(call.key, Called) and (fault := out_of_room(self.history, call)):
            # Nothing is sent, so there is nothing to record.
            return Called(seat=call.seat.label, stage=call.stage, fault=fault, usd=0)
        if not self.history.get(call.key, Called) and (earlier := self._same_as(call)):
            return earlier
        await self.reserve([call])
        try:
            return await self.step(call.key, Called, lambda: self._call(call))
        finally:
            self._settled.set()

    def _same_as(self, call: Call) -> Called | None:
        asked = (call.seat.label, call.stage, call.digest)
        answers = (c for c in self.history.ever(Called) if call.clerical and not c.fault)
        return next((c for c in answers if (c.seat, c.stage, c.digest) == asked), None)

    async def _call(self, call: Call) -> Called:
        seat, redactor = call.seat, self._world.redactor
        async with self._slots:
            # Wait before recording too, so that a run that ends in an outage holds no money for it.
            await self.backlog.clear_to_spend()
            hold, seq = self._reserved.pop(call.key), len(self.history.entries)
            asked = Asked(call=call.key, seat=seat.label, stage=call.stage, held_usd=hold.usd)
            self.record(asked)
            await self.backlog.clear_to_spend()
            began, prompt = time.monotonic(), call.prompt
            reply, fault = await self._send(asked, seat, prompt, hold)
            latency_ms = round((time.monotonic() - began) * 1000)
        if fault:
            fault = fault.model_copy(update={"message": redactor.error(fault.message)})
            fault = blamed_on_cap(fault, hold.room, prompt.max_tokens)
        cost = cost_of(seat, reply, fault)
        called = Called(
            asked=seq,
            seat=seat.label,
            model=seat.model,
            served_by=self._server_of(seat, reply),
            stage=call.stage,
            room=hold.room,
            digest=call.digest,
            text=redactor.prose(reply.text) if reply else "",
            fault=fault,
            usage=cost.usage,
            usd=cost.usd,
            released_usd=0 if cost.usd is None else hold.usd - cost.usd,
            unpriced=cost.unpriced,
            latency_ms=latency_ms,
        )
        _log_call(seat, called)
        self._warn_if_past_cap(called, hold)
        return called

    def _warn_if_past_cap(self, called: Called, hold: Hold) -> None:
        cap, usd = self.history.max_usd, called.usd or 0
        if cap is not None and usd > hold.usd and self.history.spent_usd + usd > cap:
            self.warn(
                keys.past_cap(called.seat, cap),
                f"{called.seat} reported {dollars(usd)} for a call for which {dollars(hold.usd)} "
                f"was held, so the run has passed its {dollars(cap)} cap.",
            )

    def _reader(self, prompt: Prompt) -> Callable[[str], str] | None:
        """A function that reads a project file, for an agent that asks moot for its files."""
        root, project = prompt.working_directory, self.history.started.brief.project
        if not (root and project):
            return None
        return lambda path: self._world.workspace(root, project.guard).read(path)

    async def _send(
        self, asked: Asked, seat: Seat, prompt: Prompt, hold: Hold
    ) -> tuple[Completion | None, Fault | None]:
        def report(activity: Activity) -> None:
            self.activity[asked] = activity

        if log.isEnabledFor(logging.DEBUG):
            text = self._world.redactor.prose(prompt.with_system.strip())
            log.debug("%s: to %s:\n%s", asked.stage, seat.label, text)
        capped = hold.usd > 0 and self.history.max_usd is not None
        limits = {"max_tokens": hold.room, "max_usd": hold.usd if capped else None}
        prompt = prompt.model_copy(update=limits | {"report": report, "read": self._reader(prompt)})
        try:
            return await attempt(self._world.adapter(seat.adapter), seat, prompt)
        finally:
            self.activity.pop(asked, None)

    def _server_of(self, seat: Seat, reply: Completion | None) -> str | None:
        """The model that the provider says answered. The user is warned if it is another."""
        if not (reply and reply.served_by):
            return None
        served = clip(one_line(self._world.redactor.error(reply.served_by)), _MODEL_CHARS)
        if seat.model and is_another_model(seat.model, served):
            message = f"{seat.label} asked for {seat.model}, but its provider says that {served}"
            self.warn(keys.served(seat.label, served), f"{message} answered.")
        return served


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
