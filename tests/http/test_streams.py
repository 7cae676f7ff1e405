"""A stream gives what the whole reply would, or else a fault."""

import asyncio
import json
import socket

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from moot.adapters.document import Document
from moot.adapters.http import pool, receiver
from moot.adapters.http.adapter import WIRES
from moot.adapters.http.presets import Preset
from support import vendors
from support.vendors import BUSY, ERRORS, SERVED, SHAPES, events, framed, streaming

TEXT = "Oui → 队列\u2028\n\ndata: VOTE"
every_protocol = pytest.mark.parametrize("protocol", WIRES)


def midway(protocol):
    """The events up to the one that holds "Ye"."""
    stream = events(protocol)
    return stream[: 1 + next(n for n, event in enumerate(stream) if '"Ye"' in json.dumps(event))]


def received(protocol, *chunks):
    reader = receiver.Receiver(WIRES[protocol], Preset(), lambda _: None)
    for chunk in chunks:
        reader.feed(chunk)
    reader.end()
    return reader


@every_protocol
@pytest.mark.parametrize("asked", [True, False])
async def test_a_stream_and_a_whole_reply_are_alike_whichever_was_asked_for(
    serve, connect, protocol, asked
):
    server = await serve(streaming(protocol, events(protocol, TEXT)), SHAPES[protocol](TEXT))
    adapter, shown = connect(server.url, protocol=protocol, stream=asked), []
    streamed, whole = await adapter.ask(report=shown.append), await adapter.ask()

    assert streamed == whole
    assert (streamed.text, streamed.served_by, streamed.usage.output_tokens) == (TEXT, SERVED, 50)
    assert list(dict.fromkeys(shown)) == ["thinking", "writing"]
    seen = server.seen[0]
    assert bool(seen.body.get("stream") or "stream" in seen.target) == asked


@every_protocol
async def test_a_stream_that_reaches_the_cap_keeps_its_tokens(serve, connect, protocol):
    server = await serve(streaming(protocol, events(protocol, "Ye", "cap")))
    failure = await connect(server.url, protocol=protocol).fail(max_tokens=50)
    assert (failure.fault.reason, failure.partial.usage.output_tokens) == ("truncated", 50)


@every_protocol
@pytest.mark.parametrize(
    ("then", "reason", "words"),
    [
        ("end", "unavailable", "ended before the answer was complete"),
        ("drop", "unavailable", "broke"),
        ("hang", "timeout", "adapters.custom.idle_timeout"),
    ],
)
async def test_a_broken_stream_is_a_fault_of_unknown_cost_and_is_not_bought_again(
    serve, connect, protocol, then, reason, words
):
    server = await serve(streaming(protocol, midway(protocol), then))
    idle = 0.05 if then == "hang" else 60
    failure = await connect(server.url, protocol=protocol, idle_timeout=idle).fail()

    assert (failure.fault.reason, len(server.seen)) == (reason, 1)
    assert words in failure.fault.message
    assert "Ye".startswith(failure.partial.text)
    assert failure.partial.usage is None


@every_protocol
async def test_an_error_in_a_stream_is_quoted_and_nothing_after_it_counts(serve, connect, protocol):
    begun = midway(protocol)
    stream = [*begun, ERRORS[protocol], *events(protocol)[len(begun) :]]
    server = await serve(streaming(protocol, stream))
    failure = await connect(server.url, protocol=protocol).fail()

    assert BUSY in failure.fault.message
    assert failure.fault.reason == ("error" if protocol == "ollama" else "unavailable")
    assert (failure.partial.text, failure.partial.usage, len(server.seen)) == ("Ye", None, 1)


async def test_a_rate_limit_in_a_stream_is_retried_only_before_the_model_begins(serve, connect):
    limited = {"error": {"code": 429, "message": "Wait.", "details": [{"retryDelay": "0s"}]}}
    thought = events("chat")[0]
    server = await serve(streaming("chat", [limited]), streaming("chat", [thought, limited]))
    failure = await connect(server.url, max_retries=5).fail()
    assert (failure.fault.reason, len(server.seen)) == ("rate_limit", 2)
    assert failure.partial is not None


@every_protocol
def test_a_stream_cut_at_any_byte_is_unfinished_or_has_the_whole_answer(protocol):
    sent = b"".join(framed(protocol, events(protocol)))
    for end in range(1, len(sent), 3):
        reader = received(protocol, sent[:end])
        if reader.data and not (reader.unfinished or reader.data["error"]):
            assert reader.reply().text == "Yes.", sent[:end]
    assert not received(protocol, sent).unfinished


@given(
    st.sampled_from(list(WIRES)),
    st.sampled_from([b"\n", b"\r\n"]),
    st.sampled_from([b"", b"\xef\xbb\xbf", b"\n: waiting\n\n"]),
    st.booleans(),
    st.integers(1, 300),
)
def test_a_reply_is_the_same_however_it_is_cut_up_and_padded(protocol, eol, start, whole, size):
    reply = SHAPES[protocol](TEXT)
    stream = b"".join(framed(protocol, events(protocol, TEXT))).rstrip()
    sent = (start + (json.dumps(reply, indent=1).encode() if whole else stream)).replace(b"\n", eol)
    reader = received(protocol, *(sent[at : at + size] for at in range(0, len(sent), size)))
    assert not reader.unfinished
    assert reader.reply() == WIRES[protocol].reply(Document(reply), Preset())


@pytest.mark.parametrize(
    "middle", [b'data: {"choices": [{"del\n\n', b"event: error\ndata: Oops\n\n", b"error: Oops\n\n"]
)
async def test_a_garbled_event_or_a_bare_error_spoils_the_stream(serve, connect, middle):
    frames = framed("chat", events("chat"))
    server = await serve(b"".join([*frames[:2], middle, *frames[2:]]).decode())
    assert (await connect(server.url).fail()).partial.text == "Ye"


async def test_a_streamed_refusal_is_no_answer(serve, connect):
    deltas = [{"choices": [{"delta": {"refusal": piece}}]} for piece in ("I will", " not")]
    server = await serve(streaming("chat", [*deltas, *events("chat", "")]))
    fault = (await connect(server.url).fail()).fault
    assert (fault.reason, "I will not" in fault.message) == ("refused", True)


def test_remarks_on_the_way_are_not_the_answer():
    stream = vendors.responses_events("Yes.", None, remark="Let me see.")
    only_deltas = [event for event in stream[:-1] if not event["type"].endswith(".done")]
    for sent in (stream, stream[:-1], only_deltas):
        assert received("responses", *framed("responses", sent)).reply().text == "Yes."


def test_googles_stream_may_come_as_one_list():
    reply = received("gemini", json.dumps(events("gemini"), indent=1).encode()).reply()
    assert (reply.text, reply.usage.output_tokens) == ("Yes.", 50)


def test_the_limit_is_on_the_answer_and_not_on_its_wrapping(monkeypatch):
    monkeypatch.setattr(receiver, "MAX_REPLY_BYTES", 1000)
    assert received("chat", *framed("chat", events("chat", "x" * 1000))).reply().text == "x" * 1000
    with pytest.raises(receiver.TooLarge):
        received("chat", *framed("chat", events("chat", "x" * 1002)))


async def test_the_last_event_ends_the_call_though_the_connection_stays_open(serve, connect):
    server = await serve(streaming("chat", events("chat"), then="hang"))
    assert (await asyncio.wait_for(connect(server.url).ask(), 20)).text == "Yes."


async def test_the_idle_deadline_spares_a_server_that_answers_whole(serve, connect):
    async def slow(_):
        await asyncio.sleep(0.5)
        return web.json_response(vendors.chat())

    assert (await connect((await serve(slow)).url, idle_timeout=0.2).ask()).text == "Yes."


async def test_connections_are_kept_alive_and_used_again(serve, connect, monkeypatch):
    made, make = [], pool._kept_alive
    monkeypatch.setattr(pool, "_kept_alive", lambda to: made.append(make(to)) or made[-1])
    proxy = await serve(streaming("chat", events("chat")))
    adapter = connect("http://models.invalid/v1", env={"http_proxy": proxy.url})
    monkeypatch.setattr(pool, "_LINGER_SECONDS", 20)
    await adapter.ask()
    await adapter.ask()
    [connection] = made
    assert connection.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)


def up_to_the_usage(protocol):
    """A whole answer, without the event that only closes the stream."""
    return events(protocol)[: -1 if protocol in ("chat", "anthropic") else None]


@every_protocol
@pytest.mark.parametrize("then", ["end", "drop", "hang"])
async def test_a_finished_answer_is_kept_whatever_becomes_of_the_connection(
    serve, connect, monkeypatch, protocol, then
):
    monkeypatch.setattr(receiver, "CLOSING_SECONDS", 0.05)
    server = await serve(streaming(protocol, up_to_the_usage(protocol), then))
    reply = await asyncio.wait_for(connect(server.url, protocol=protocol).ask(), 60)
    assert (reply.text, reply.usage.output_tokens, len(server.seen)) == ("Yes.", 50, 1)


@every_protocol
@pytest.mark.parametrize("form", ["whole", "unterminated", "half an event", "error"])
async def test_so_is_one_that_arrives_together_with_the_hang_up(stack, connect, protocol, form):
    stream = b"".join(framed(protocol, up_to_the_usage(protocol)))
    body = {
        "whole": json.dumps(SHAPES[protocol]()).encode(),
        "unterminated": stream.rstrip(),
        "half an event": stream + b'data: {"cho',
        "error": stream + framed(protocol, [ERRORS[protocol]])[0],
    }[form]

    async def answer(reader, writer):
        await reader.readuntil(b"Ship it?")
        writer.write(b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n")
        writer.write(b"%x\r\n%s\r\n" % (len(body), body))
        writer.close()

    server = await stack.enter_async_context(await asyncio.start_server(answer, "127.0.0.1", 0))
    adapter = connect(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", protocol=protocol)
    replies = await asyncio.gather(*(adapter.ask() for _ in range(10)))
    assert {(reply.text, reply.usage.output_tokens) for reply in replies} == {("Yes.", 50)}


async def test_pings_do_not_hold_a_finished_answer_back(serve, connect, monkeypatch):
    async def pinging(request):
        response = await streaming("anthropic", up_to_the_usage("anthropic"))(request)
        while True:
            await response.write(b'data: {"type": "ping"}\n\n')
            await asyncio.sleep(0.01)

    monkeypatch.setattr(receiver, "CLOSING_SECONDS", 0.2)
    adapter = connect((await serve(pinging)).url, protocol="anthropic")
    assert (await asyncio.wait_for(adapter.ask(), 60)).text == "Yes."


async def test_an_answer_whose_usage_never_comes_is_kept_at_an_unknown_cost(serve, connect):
    server = await serve(streaming("chat", events("chat")[:-2], "drop"))
    reply = await connect(server.url).ask()
    assert (reply.text, reply.usage) == ("Yes.", None)


@pytest.mark.parametrize(
    ("protocol", "opening"), [("anthropic", 0), ("anthropic", 2), ("gemini", 0)]
)
async def test_an_overload_before_any_output_is_tried_again(serve, connect, protocol, opening):
    busy = streaming(protocol, [*events(protocol)[:opening], ERRORS[protocol]])
    server = await serve(busy, busy, streaming(protocol, events(protocol)))
    failure = await connect(server.url, protocol=protocol, max_retries=0).fail()
    assert (failure.fault.reason, failure.partial) == ("unavailable", None)
    assert (await connect(server.url, protocol=protocol).ask()).text == "Yes."


async def test_geminis_answer_in_parts_is_joined_and_each_part_is_counted(serve, connect):
    parts = [vendors.gemini_part("Y", "a"), vendors.gemini_part("e", "b"), vendors.gemini("s.")]
    server = await serve(*(streaming("gemini", [part]) for part in parts))
    reply = await connect(server.url, protocol="gemini").ask()
    assert (reply.text, reply.usage.input_tokens, reply.usage.output_tokens) == ("Yes.", 300, 150)
    assert [seen.body.get("continuationToken") for seen in server.seen] == [None, "a", "b"]


@pytest.mark.parametrize(
    ("second", "room", "reason", "paid"),
    [
        (vendors.gemini("s."), 50, "truncated", 50),
        (vendors.gemini_part("s", "a"), 1000, "truncated", 100),
        ((400, {"error": {"message": "No stream"}}), 1000, "error", 50),
    ],
    ids=["no room", "no progress", "refused"],
)
async def test_parts_that_make_no_answer_are_still_counted(
    serve, connect, second, room, reason, paid
):
    server = await serve(vendors.gemini_part("Ye", "a"), second)
    failure = await connect(server.url, protocol="gemini").fail(max_tokens=room)
    assert (failure.fault.reason, failure.partial.usage.output_tokens) == (reason, paid)
