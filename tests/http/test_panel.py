"""What HTTP faults cost a whole debate."""

import asyncio

import pytest
from aiohttp import web

from moot.deliberation.runtime.budget import worst_case
from moot.models.call import MAX_REPLY_BYTES, Prompt
from moot.models.errors import BadRequest
from moot.models.seat import Price, Seat, Tariff
from support.http_server import chat_reply
from support.vendors import SERVED, events, gemini, gemini_part, streaming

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


@pytest.mark.parametrize(
    ("name", "key", "model"),
    [
        ("gateway", KEY, "claude-sonnet-5-5"),
        ("gateway", "", "anthropic/claude-sonnet-5.5"),
        ("gateway", "", "bedrock/us.anthropic.claude-sonnet-5-5-v1:0"),
        ("gateway", "", "openai/gpt-6.2-sol"),
        ("gateway", "", "Gemini-3.8-Flash"),
        ("gateway", KEY, "deepseek-v4-pro"),
        ("gateway", KEY, "groq/openai/gpt-oss-120b"),
        ("openai", KEY, "gpt-6.2-sol"),
    ],
)
async def test_the_cap_binds_a_hosted_model_on_loopback(
    serve, convene, monkeypatch, name, key, model
):
    monkeypatch.setenv("MAX_USD_PER_RUN", "0.001")
    server = await serve(chat_reply(VOTE))
    result = await convene({name: entry(server, api_key=key)}, [f"{model}@{name}"] * 2)
    assert (result.status, server.seen) == ("stopped", [])


async def test_a_hosted_model_of_unknown_price_is_refused_on_loopback(serve, convene):
    adapters = {"gateway": entry(await serve(chat_reply(VOTE)))}
    with pytest.raises(BadRequest, match="No price is known"):
        await convene(adapters, ["claude-unheard-of@gateway"] * 2)


@pytest.mark.parametrize(
    ("name", "key", "model", "usd"),
    [
        ("lmstudio", KEY, "claude-sonnet-5-5", 0),
        ("llama-server", KEY, "deepseek-v4-pro", 0),
        ("mine", "", "openai/gpt-oss-20b", 0),
        ("mine", "", "Qwen3-14B-Claude-Distill", 0),
        ("mine", KEY, "team-default", None),
    ],
)
async def test_a_local_model_is_free_and_an_alias_behind_a_key_is_not(
    serve, convene, name, key, model, usd
):
    adapters = {name: entry(await serve(chat_reply(VOTE)), api_key=key)}
    result = await convene(adapters, [f"{model}@{name}"] * 2)
    assert (result.status, result.usage.usd) == ("complete", usd)


async def test_the_worst_case_of_a_gemini_call_covers_all_its_parts(serve, connect):
    first, rest = gemini_part("Ye", "a"), gemini("s.")
    first["usageMetadata"] = {"promptTokenCount": 8, "candidatesTokenCount": 32_768}
    rest["usageMetadata"] = {"promptTokenCount": 32_776, "candidatesTokenCount": 32_768}
    prompt = Prompt(text="Ship it?", model="gemini-4", max_tokens=65_536)
    reply = await connect((await serve(first, rest)).url, protocol="gemini").complete(prompt)
    price = Price(input=2, output=10)
    seat = Seat(label="g", adapter="google", model=prompt.model, tariff=Tariff(base=price))
    assert price.cost(reply.usage) <= worst_case(seat, prompt)
