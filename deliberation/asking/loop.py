"""Asks one seat one thing: the call, its look-ups, and further calls if the reply will not do.

A procedure gives the first call and says how to `read` a reply. It may also let the seat look
things up in the project first, and say whether to ask `again`. Every call and look-up is a step of
the run, so a resumed run pays for none of them twice.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

from ...models.base import Value
from ...models.brief import ProjectBrief
from ...models.call import Prompt
from ...models.evidence import ToolRequest
from ...models.journal import keys
from ...models.journal.events import Called, Looked
from ..evidence.prompts import EXCHANGES, with_results
from ..prompting.templates import templates_of
from ..replies.json_reply import Unreadable, read_json
from ..runtime.calls import Call
from ..runtime.run import Run
from .project import look

T = TypeVar("T")
M = TypeVar("M", bound=Value)


@dataclass(frozen=True)
class Reply(Generic[T]):
    called: Called
    prompt: Prompt
    """The prompt that it answers, including all that the seat had looked up."""
    reading: T
    """What was read from the reply. If the call failed, from any text before the fault."""

    @property
    def is_empty(self) -> bool:
        """Whether the reply was empty for no stated cause, so that another try may do better."""
        return self.called.fault is not None and self.called.fault.reason == "empty"

    @property
    def is_lost(self) -> bool:
        """Whether the call failed in a way that asking again would not mend."""
        return self.called.fault is not None and not self.is_empty


@dataclass(frozen=True)
class Looking(Generic[T]):
    """Lets a seat look things up in the project before it answers."""

    brief: ProjectBrief
    round: int
    requests: Callable[[T], tuple[Sequence[ToolRequest], str]]
    """What a reply asks for, and what else it says. A reply that asks for nothing is the answer."""
    is_answer: Callable[[T], bool] = lambda reading: False
    """Whether a reply is final though it has requests. Their results go to later turns."""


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
    retry_empty: bool = True,
    send: Callable[[Call], Awaitable[Called]] | None = None,
) -> list[Reply[T]]:
    """The seat's answer, and then its reply each time that it was asked again.

    With `retry_empty`, one call on the way to the answer is repeated if it comes back empty.
    `send` takes the place of the model call, for a seat that a person fills.
    """

    async def hear(asked: Call) -> Reply[T]:
        called = await (send or run.ask)(asked)
        # In a thread, since a runaway reply takes seconds and the other seats' deadlines run on.
        return Reply(called, asked.prompt, await asyncio.to_thread(read, called.text, asked.prompt))

    async def answer(asked: Call, exchange: int, may_retry: bool) -> Reply[T]:
        reply = await hear(asked)
        if may_retry and reply.is_empty:
            reply, may_retry = await hear(replace(asked, key=keys.again(asked.key))), False
        informed = looking and await _look_up(run, call, exchange, reply, looking)
        return await answer(informed, exchange + 1, may_retry) if informed else reply

    replies = [await answer(call, 0, retry_empty)]
    while further := again(replies):
        replies.append(await hear(further))
    return replies


async def _look_up(
    run: Run, call: Call, exchange: int, reply: Reply[T], looking: Looking[T]
) -> Call | None:
    """Does a reply's look-ups, and returns the call that gives the seat the results, if any."""
    if reply.called.fault:
        return None
    requests, said = looking.requests(reply.reading)
    is_answer, left = looking.is_answer(reply.reading), EXCHANGES - exchange
    if not requests or not (left or is_answer):
        return None
    answer = partial(look, run, looking.brief, looking.round, call.seat.label, requests)
    looked = await run.step(keys.lookup(call.key, exchange), Looked, answer)
    if is_answer:
        return None
    template = templates_of(looking.brief)["results"]
    prompt = with_results(template, reply.prompt, said, looked.lookups, left - 1)
    return replace(call, key=keys.lookup_reply(call.key, exchange), prompt=prompt)


async def ask_for_json(
    run: Run,
    call: Call,
    form: type[M],
    *,
    retry_key: str | None = None,
    check: Callable[[M], M] = lambda reading: reading,
) -> Reply[M | Unreadable]:
    """The seat's last reply. With a `retry_key`, an empty or unreadable one is asked for again.

    `check` raises Unreadable for a reply that has the right form and still will not do.
    """

    def read(text: str, prompt: Prompt) -> M | Unreadable:
        try:
            return check(read_json(text, form))
        except Unreadable as error:
            return error

    def again(replies: Sequence[Reply[M | Unreadable]]) -> Call | None:
        first, *later = replies
        if later or not retry_key or first.is_lost or not isinstance(first.reading, Unreadable):
            return None
        return replace(call, key=retry_key, prompt=once_more(call.prompt, str(first.reading)))

    return (await ask_seat(run, call, read, again=again, retry_empty=False))[-1]


def once_more(prompt: Prompt, problem: str) -> Prompt:
    text = f"{prompt.text}\n\nYour last reply was unusable ({problem}). Reply again, in full."
    return prompt.model_copy(update={"text": text})
