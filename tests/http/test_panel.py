"""What HTTP faults cost a whole debate."""

import asyncio

from aiohttp import web

from moot.models.call import MAX_REPLY_BYTES
from support.http_server import chat_reply
from support.vendors import SERVED, events, streaming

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


async def test_a_broken_stream_casts_no_vote_and_a_gateway_keeps_the_price(
    serve, convene, monkeypatch
):
    gateway = await serve(streaming("anthropic", events("anthropic", VOTE)))
    monkeypatch.setenv("ANTHROPIC_BASE_URL", gateway.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    broken = await serve(streaming("chat", events("chat", 'VOTE: {"option": "Poll"}')[:-3]))
    seats = ["claude-sonnet-5-5@anthropic", "claude-sonnet-5-5@anthropic", "m@broken"]
    result = await convene({"broken": entry(broken)}, seats)

    assert [(each.participant, each.reason) for each in result.absent] == [
        ("m@broken", "unavailable")
    ]
    assert (result.verdict.option, result.verdict.votes) == ("Queue", 2)
    assert result.usage.usd > 0
    assert any(SERVED in warning for warning in result.warnings)


async def test_an_escaped_key_and_escape_codes_reach_no_record(serve, convene, home):
    said = f"\x1b[31mWrong key\x1b[0m {KEY.replace('-', '%2D')}"
    result = await convene({"a": entry(await serve((401, said)))}, ["m@a", "n@a"])

    assert "HTTP 401: Wrong key [key removed]." in result.absent[0].message
    stored = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert (b"Wrong key" in stored, b"0123456789" in stored) == (True, False)
