"""Asks one seat one thing: the call, its look-ups, and further calls if the reply will not do.

A procedure gives the first call and says how to `read` a reply. It may also let the seat look
things up in the project first, and say whether to ask `again`. Every call and look-up is a step of
the run, so a resumed run pays for none of them twice.
"""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

from ...models.brief import ProjectBrief
from ...models.call import Prompt
from ...models.evidence import ToolRequest
from ...models.journal import keys
from ...models.journal.events import Called, Looked
from ..evidence.lookups import look
from ..evidence.prompts import EXCHANGES, with_results
from ..prompting.templates import with_bundled
from ..runtime.calls import Call
from ..runtime.run import Run

T = TypeVar("T")


@dataclass(frozen=True)
class Reply(Generic[T]):
    called: Called
    prompt: Prompt
    """What it answers, with all that the seat had looked up."""
    reading: T
    """Of a call that failed, it is the reading of whatever came before the fault."""


@dataclass(frozen=True)
class Looking(Generic[T]):
    """Leave for a seat to read the project before it answers."""

    brief: ProjectBrief
    round: int
    requests: Callable[[T], tuple[Sequence[ToolRequest], str]]
    """What a reply asks for, and what else it says. A reply that asks for nothing is the answer."""


Read = Callable[[str, Prompt], T]
Again = Callable[[Sequence[Reply[T]]], Call | None]
"""Given the replies so far, the next call, or None if there is to be none."""


async def ask_seat(
    run: Run,
    call: Call,
    read: Read[T],
    *,
    looking: Looking[T] | None = None,
    again: Again[T] = lambda replies: None,
) -> list[Reply[T]]:
    """The seat's answer, and then its reply each time that it was asked again."""
    replies = [await _answer(run, call, read, looking)]
    while further := again(replies):
        replies.append(await _reply(await run.ask(further), further.prompt, read))
    return replies


async def _answer(run: Run, call: Call, read: Read[T], looking: Looking[T] | None) -> Reply[T]:
    asked, retried = call, False
    for exchange in range(EXCHANGES + 1):
        called = await run.ask(asked)
        if called.fault and called.fault.reason == "empty" and not retried:
            called, retried = await run.ask(replace(asked, key=keys.again(asked.key))), True
        reply = await _reply(called, asked.prompt, read)
        if looking is None or called.fault or exchange == EXCHANGES:
            return reply
        requests, said = looking.requests(reply.reading)
        if not requests:
            return reply
        look_up = partial(look, run, looking.brief, looking.round, call.seat.label, requests)
        looked = await run.step(keys.lookup(call.key, exchange), Looked, look_up)
        template, left = with_bundled(looking.brief.templates)["results"], EXCHANGES - exchange - 1
        prompt = with_results(template, asked.prompt, said, looked.lookups, left)
        asked = replace(call, key=keys.lookup_reply(call.key, exchange), prompt=prompt)
    raise AssertionError("The last exchange always returns.")


async def _reply(called: Called, prompt: Prompt, read: Read[T]) -> Reply[T]:
    # In a thread, since a runaway reply takes seconds and the other seats' deadlines run on.
    return Reply(called, prompt, await asyncio.to_thread(read, called.text, prompt))
