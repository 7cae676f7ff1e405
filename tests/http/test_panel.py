"""What HTTP faults cost a whole debate."""

import asyncio

from aiohttp import web

from moot.models.call import MAX_REPLY_BYTES
from support.http_server import chat_reply

KEY = "zq9-made-up-0123456789"
VOTE = 'A queue loses nothing.\nVOTE: {"option": "Queue"}'


async def endless(request):
    response = web.StreamResponse()
    await response.prepare(request)
    while True:
        await response.write(b" ")
        await asyncio.sleep(0.01)


def entry(server, **more):
    return {"type": "http", "base_url": server.url, "api_key": KEY, **more}


async def test_each_failed_seat_has_its_own_reason_and_nothing_is_decided(serve, convene):
    adapters = {
        "a": entry(await serve((401, {"error": {"message": f"Wrong key {KEY}"}}))),
        "b": entry(await serve((402, {"error": {"message": "Top up first"}}))),
        "c": entry(await serve(endless), timeout=0.3),
    }
    result = await convene(adapters, ["m@a", "m@b", "m@c"])

    absent = {absence.participant: absence for absence in result.absent}
    reasons = {seat: absence.reason for seat, absence in absent.items()}
    assert reasons == {"m@a": "auth", "m@b": "credit", "m@c": "timeout"}
    assert "HTTP 401: Wrong key" in absent["m@a"].message
    assert "HTTP 402: Top up first" in absent["m@b"].message
    assert (result.status, result.decision_id) == ("failed", None)
    assert KEY not in result.model_dump_json()


async def test_a_reply_that_never_ends_or_is_too_large_costs_only_its_seat(serve, convene):
    adapters = {
        "good": entry(await serve(chat_reply(VOTE))),
        "slow": entry(await serve(endless), timeout=0.3),
        "huge": entry(await serve(chat_reply(VOTE + " " * MAX_REPLY_BYTES))),
    }
    result = await convene(adapters, ["a@good", "b@good", "c@good", "m@slow", "m@huge"])

    reasons = {absence.participant: absence.reason for absence in result.absent}
    assert reasons == {"m@slow": "timeout", "m@huge": "error"}
    assert (result.status, result.verdict.option, result.verdict.votes) == ("partial", "Queue", 3)
