"""A seat's exchanges with the project, within its own turn."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...models.base import clip, shares
from ...models.call import Prompt
from ...models.debate.brief import Brief
from ...models.evidence import Lookup, Refused, ToolRequest
from ...models.journal import keys
from ...models.journal.events import Called, Looked
from ...models.protocols import Workspace
from ...models.seat import Seat
from ..replies.ballot import Reading, read_reply
from ..replies.tool_requests import UNREADABLE, split_requests
from ..runtime.calls import Call
from ..runtime.run import Run
from .citations import escape_citations
from .evidence import EXCHANGES, REQUESTS, RESULTS_BYTES, with_results
from .kinds import kind_of
from .small_model import is_small

_REFUSAL_CHARS = 500


def has_tools(brief: Brief, seat: Seat) -> bool:
    return brief.project is not None and not is_small(seat)


async def read(brief: Brief, reply: str, prompt: Prompt) -> Reading:
    """In a thread, since a runaway reply takes seconds and the other seats' deadlines run on."""
    return await asyncio.to_thread(
        lambda: read_reply(escape_citations(reply), prompt.text, kind_of(brief).expected)
    )


async def ask_with_lookups(
    run: Run, brief: Brief, number: int, call: Call
) -> tuple[Called, Reading | None]:
    """Ask until the seat has no more requests. There is no reading of a call that failed."""
    asked, retried = call, False
    for exchange in range(EXCHANGES + 1):
        called = await (run.ask(asked) if retried else run.ask_for_text(asked))
        retried = retried or run.history.get(keys.again(asked.key), Called) is not None
        if called.fault:
            return called, None
        reading = await read(brief, called.text, asked.prompt)
        if not has_tools(brief, call.seat):
            return called, reading

        requests, argument = split_requests(reading.argument)
        reading = reading.model_copy(update={"argument": argument})
        left, has_voted = EXCHANGES - exchange, bool(reading.ballot or reading.doubted)
        if not requests or not (left or has_voted):
            return called, reading
        key = keys.lookup(call.key, exchange)
        looked = await run.step(
            key, Looked, partial(_look, run, brief, number, call.seat.label, requests)
        )
        if has_voted:
            return called, reading
        prompt = with_results(brief, asked.prompt, argument, looked.lookups, left - 1)
        asked = replace(call, key=keys.lookup_reply(call.key, exchange), prompt=prompt)
    raise AssertionError("The last exchange always returns.")


async def _look(
    run: Run, brief: Brief, number: int, seat: str, requests: Sequence[ToolRequest]
) -> Looked:
    lookups = await run.with_workspace(brief, lambda workspace: _answers(workspace, requests))
    return Looked(round=number, seat=seat, lookups=tuple(lookups))


def _answers(workspace: Workspace, requests: Sequence[ToolRequest]) -> list[Lookup]:
    # A result's size is known only once it is made, so those over their share are made again.
    whole = [_answer(workspace, request, RESULTS_BYTES) for request in requests[:REQUESTS]]
    sizes = [len(lookup.output.encode()) for lookup in whole]
    lookups = [
        lookup if size == share else _answer(workspace, lookup.request, share)
        for lookup, size, share in zip(whole, sizes, shares(sizes, RESULTS_BYTES), strict=True)
    ]
    if surplus := requests[REQUESTS:]:
        output = f"Only {REQUESTS} requests are taken at once. Ask again from this one on."
        lookups.append(Lookup(request=surplus[0], output=output, refused=True))
    return lookups


def _answer(workspace: Workspace, request: ToolRequest, limit: int) -> Lookup:
    try:
        if request.name == UNREADABLE:
            raise Refused('Write one JSON object, with a "name" and an object of "arguments".')
        return Lookup(request=request, output=workspace.use(request, limit))
    except Refused as refusal:
        return Lookup(request=request, output=clip(str(refusal), _REFUSAL_CHARS), refused=True)
