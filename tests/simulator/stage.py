"""Drives a run through kills, caps and resumes, and checks what it buys.

All of it happens on one thread and by no clock, so a seed always gives the same history.
"""

import asyncio
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from moot.deliberation.procedures import procedure_of
from moot.deliberation.runtime.backlog import Backlog
from moot.deliberation.runtime.budget import CapReached
from moot.deliberation.runtime.run import Run, World
from moot.deliberation.runtime.turnstile import Turnstile
from moot.models.call import CallFailed, Completion, Usage
from moot.models.journal.events import Called, Ended, Entry, Started
from moot.models.journal.history import History
from moot.models.seat import Price, Seat, Tariff
from moot.models.secrets import Redactor

USD_PER_TOKEN = 1e-6
MOST_RESUMES = 4
_INTERRUPTED = Ended(status="interrupted")
_TAG = re.compile(r"\(reply (\d+)\)")


class Broken(AssertionError):
    """An invariant does not hold. The message begins with its name."""


def require(holds, invariant, detail):
    if not holds:
        raise Broken(f"{invariant}: {detail}")


def seats_of(count):
    tariff = Tariff(base=Price(input=USD_PER_TOKEN * 1e6, output=USD_PER_TOKEN * 1e6))
    paid = {"adapter": "simulated", "billing": "metered", "tariff": tariff}
    return tuple(
        Seat(label=name, model=name, max_tokens=2_000, room_floor=1_000, **paid)
        for name in ("ada", "bo", "cy", "di", "ed")[:count]
    )


@dataclass(kw_only=True)
class Reply:
    """One call that was bought. A procedure's seats add what they meant by it."""

    number: int
    seat: str
    prompt: str
    round: int | None = None
    text: str = ""
    fault: str | None = None
    sound: bool = True
    """Whether it came whole, and answers plainly what was asked."""
    kept: bool = False
    """Whether it reached the journal. A kill loses those that did not."""

    @property
    def tag(self):
        """Its text begins with this, by which it is known in the journal and in later prompts."""
        return f"(reply {self.number})"


class Stage:
    """On a `calm` stage nothing goes wrong. `seen` counts what did happen."""

    def __init__(self, random, *, calm):
        self.random, self.calm = random, calm
        self.seen = Counter()
        self.replies = []
        self._trouble = 0 if calm else random.choice([0.3, 1, 1, 2])
        self._answer, self._billed, self._cap, self._broken = None, 0, None, None

    def happens(self, hazard, chance):
        if happens := self.random.random() < chance * self._trouble:
            self.seen[hazard] += 1
        return happens

    @property
    def kept(self):
        return [reply for reply in self.replies if reply.kept]

    def quoted_in(self, prompt):
        return self.replies[int(_TAG.findall(prompt)[-1])]

    def results(self, brief, answer, workspace=None):
        """Runs the brief, and resumes it until it is complete. Yields the result at each stop.

        `answer(seat, prompt)` gives the Reply that a seat means to send.
        """
        self._answer, self._billed = answer, 0
        self._cap = self.random.uniform(0.01, 0.08) if self.happens("cap", 0.2) else None
        started = Started(title="A run", fingerprint="", brief=brief, max_usd=self._cap)
        journal = _Journal(Entry(seq=0, at=datetime.now(UTC), event=started), self._note_kept)
        embedder = _Words(blurred=self.happens("blurred meanings", 0.25))
        for attempt in range(1 + MOST_RESUMES):
            journal.writes_left = self.random.randint(1, 20) if self.happens("kill", 0.2) else None
            world = World(
                adapter=lambda name: self,
                embedder=lambda: embedder,
                memory=None,
                redactor=Redactor(),
                workspace=lambda root, guard: workspace,
                turnstile=Turnstile(),
            )
            with asyncio.Runner(loop_factory=_OneThread) as runner:
                runner.run(self._drive(journal, world, resumed=attempt > 0))
            self.history = history = journal.history()
            status = history.ended.status if history.ended else "killed"
            self.seen[status] += 1
            yield procedure_of(history).result(history, history.ended or _INTERRUPTED)
            if status == "complete":
                return
            if status == "stopped":
                self._cap += self.random.uniform(0.005, 0.1)

    async def _drive(self, journal, world, *, resumed):
        history = journal.history()
        procedure = procedure_of(history)
        run = Run(history, Backlog(history, journal, journal, shared=False, patient=True), world)
        if resumed:
            self.seen["resume"] += 1
            run.record(procedure.reopening(history).model_copy(update={"max_usd": self._cap}))
        try:
            try:
                run.record(await procedure.perform(run))
            except CapReached:
                run.record(Ended(status="stopped"))
            await run.backlog.drained()
        except asyncio.CancelledError:
            pass
        if self._broken:
            raise self._broken

    async def complete(self, prompt):
        """The adapter of every seat."""
        try:
            reply = self._answer(prompt.model, prompt.text)
            self._spoil(reply)
            usage = self._bill(reply, prompt)
        except Exception as error:  # The engine would take it for an absent seat.
            self._broken = error
            raise
        for _ in range(self.random.randint(1, 40) if self.happens("late", 0.3) else 0):
            await asyncio.sleep(0)
        completion = Completion(text=reply.text, usage=usage) if reply.text else None
        if reply.fault:
            raise CallFailed(reply.fault, "It went wrong.", partial=completion)
        return completion

    def _spoil(self, reply):
        if self.happens("absent", 0.07):
            faults = ["rate_limit", "timeout", "auth", "empty"]
            reply.text, reply.fault, reply.sound = "", self.random.choice(faults), False
        elif reply.text.startswith(reply.tag) and self.happens("cut", 0.05):
            reply.text = reply.text[: self.random.randrange(len(reply.tag), len(reply.text))]
            reply.fault, reply.sound = self.random.choice(["truncated", "error", None]), False

    def _bill(self, reply, prompt):
        asked = (reply.seat, reply.round, reply.prompt)
        bought = any((old.seat, old.round, old.prompt) == asked and old.sound for old in self.kept)
        require(not bought, "bought twice", f"{reply.seat} was sent again: {reply.prompt[:60]}")
        self.replies.append(reply)
        # As dear as a provider can be, so that the cap is tried to its edge.
        usage = Usage(input_tokens=len(prompt.text.encode()), output_tokens=prompt.max_tokens)
        if reply.text or reply.fault == "timeout":
            self._billed += (usage.input_tokens + usage.output_tokens) * USD_PER_TOKEN
        within = self._cap is None or self._billed <= self._cap + 1e-9
        require(within, "cap passed", f"${self._billed} of ${self._cap}")
        return usage

    def _note_kept(self, event):
        if isinstance(event, Called) and (tag := _TAG.search(event.text)):
            self.replies[int(tag[1])].kept = True


class _Journal:
    """Passes entries through JSON, as a store does, and kills the run at one of its writes."""

    def __init__(self, first, on_stored):
        self.writes_left = None
        self._entries, self._on_stored = [first], on_stored

    def history(self):
        return History("run", self._entries)

    def append(self, run_id, entries):
        if self.writes_left == 0:
            for task in asyncio.all_tasks():
                task.cancel()
            return
        for entry in entries[len(self._entries) :]:
            self._entries.append(Entry.model_validate_json(entry.model_dump_json()))
            self._on_stored(entry.event)
        if self.writes_left:
            self.writes_left -= 1

    async def write(self, use, *arguments):
        """In place of the store's threads."""
        return use(*arguments)


class _OneThread(asyncio.SelectorEventLoop):
    def run_in_executor(self, executor, function, *arguments):
        future = self.create_future()
        self.call_soon(lambda: future.done() or _settle(future, function, arguments))
        return future


def _settle(future, function, arguments):
    try:
        future.set_result(function(*arguments))
    except Exception as error:
        future.set_exception(error)


class _Words:
    """An embedder that counts words. A `blurred` one finds all texts alike."""

    name, notice = "words", None

    def __init__(self, *, blurred):
        self._size = 1 if blurred else 256

    def embed(self, texts):
        vectors = np.full((len(texts), self._size), 1e-6, dtype=np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for word in text.lower().split():
                vector[zlib.crc32(word.encode()) % self._size] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def compare(self, left, right):
        return self.embed(left) @ self.embed(right).T
