"""A seat's exchanges with the project, within its own turn."""

import asyncio
from dataclasses import replace
from functools import partial

from ...models.call import Prompt
from ...models.debate.brief import Brief
from ...models.journal import keys
from ...models.journal.events import Called, Looked
from ...models.seat import Seat
from ..evidence.claims import escape_citations
from ..evidence.lookups import look
from ..evidence.prompts import EXCHANGES, with_results
from ..replies.ballot import Reading, read_reply
from ..replies.tool_requests import split_requests
from ..runtime.calls import Call
from ..runtime.room import out_of_room
from ..runtime.run import Run
from .rules.kinds import kind_of
from .small_model import is_small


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
            return _lasting_if_out_of_room(run, call, called), None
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
            key, Looked, partial(look, run, brief, number, call.seat.label, requests)
        )
        if has_voted:
            return called, reading
        prompt = with_results(
            brief.templates["results"], asked.prompt, argument, looked.lookups, left - 1
        )
        asked = replace(call, key=keys.lookup_reply(call.key, exchange), prompt=prompt)
    raise AssertionError("The last exchange always returns.")


def _lasting_if_out_of_room(run: Run, call: Call, called: Called) -> Called:
    """A seat that cannot be asked again is not invited to the next round."""
    if fault := out_of_room(run.history, call):
        return called.model_copy(update={"fault": fault.model_copy(update={"lasting": True})})
    return called
