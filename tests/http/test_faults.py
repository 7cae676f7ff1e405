"""Each failure has its true reason, and only one that was not billed is tried again."""

import asyncio
import socket
import time
from email.utils import formatdate
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from aiohttp import web

from moot.adapters.http import exchange
from moot.adapters.http.adapter import WIRES
from moot.models.call import MAX_REPLY_BYTES
from moot.models.secrets import Redactor
from support.http_server import chat_reply

AT_ONCE = {"Retry-After": "0"}


def error(message, **fields):
    return {"error": {"message": message, **fields}}


def google(message, **detail):
    return error(message, details=[{"@type": "type.googleapis.com/google.rpc.X", **detail}])


FINAL = [
    (401, error("Incorrect key.", code="invalid_api_key"), "auth", "adapters.custom.api_key"),
    (400, [google("Not valid.", reason="API_KEY_INVALID")], "auth", "api_key"),
    (403, error("No access.", type="permission_error"), "auth", "api_key"),
    (403, error("Your input was flagged.", code=403), "refused", ""),
    (400, error("Filtered.", code="content_filter"), "refused", ""),
    (402, error("Pay first.", code=402), "credit", "Add credit"),
    (429, error("Over quota.", type="insufficient_quota"), "credit", "Add credit"),
    (429, error("Limit hit.", code="project_spend_limit_exceeded"), "credit", "Add credit"),
    (429, error("Stop.", details={"error_code": "enforced_spend_limit_reached"}), "credit", ""),
    (429, error("Your prepayment credits are depleted."), "credit", "Add credit"),
    (413, error("Too large.", code="rate_limit_exceeded"), "rate_limit", "max_tokens (now 8192)"),
    (400, error("Your credit balance is too low."), "credit", "Add credit"),
    (404, error("Retired.", code="model_not_found"), "not_found", "seat's model (m)"),
    (404, {"error": "model 'm' not found"}, "not_found", "seat's model (m)"),
    (400, error("m is not a valid model ID"), "not_found", "seat's model (m)"),
    (400, error("Too many.", code="context_length_exceeded"), "too_long", "less context"),
    (400, error("prompt is too long: 9 tokens > 8 maximum"), "too_long", "less context"),
    (413, error("Too big.", type="request_too_large"), "too_long", "less context"),
    (400, error("'temperature' is not supported."), "error", "add temperature to its omit_params"),
    (400, error("Not 'max_tokens'; use 'max_completion_tokens'."), "error", "max_tokens_param"),
    (400, error("max_tokens must be at most 4096."), "error", "seat's max_tokens (now 8192)"),
    (400, {"error": '"m" does not support thinking'}, "error", "seat's reasoning_effort"),
    (422, {"detail": "Unknown field store."}, "error", "Add store"),
    (504, "<html>Gateway timed out</html>", "timeout", ""),
]


@pytest.mark.parametrize(("status", "body", "reason", "fix"), FINAL)
async def test_an_error_that_will_not_pass_is_named_and_sent_once(
    serve, connect, status, body, reason, fix
):
    server = await serve((status, body))
    failure = await connect(server.url).fail(temperature=0.2, reasoning_effort="low")

    label, _, said = failure.fault.message.partition(": ")
    assert (label, failure.fault.reason, len(server.seen)) == (f"HTTP {status}", reason, 1)
    assert said.split(".")[0] in str(body)
    assert fix in said
    assert failure.partial is None


@pytest.mark.parametrize("protocol", WIRES)
async def test_a_gateways_own_error_is_quoted_in_every_protocol(serve, connect, protocol):
    server = await serve((403, {"detail": "Not from this network"}))
    failure = await connect(server.url, protocol=protocol).fail()
    assert ("Not from this network" in failure.fault.message, failure.partial) == (True, None)


async def test_a_daily_quota_lasts_and_one_by_the_minute_is_waited_out(serve, connect):
    def quota(period):
        body = google("Check your plan and billing.", violations=[{"quotaId": f"Requests{period}"}])
        body["error"]["details"].append({"retryDelay": "0.01s"})
        return 429, body

    server = await serve(quota("PerMinute"), quota("PerDayPerProject"))
    fault = (await connect(server.url, "google", max_retries=5).fail()).fault
    assert (fault.reason, fault.permanent, len(server.seen)) == ("rate_limit", True, 2)


@pytest.mark.parametrize("status", [402, 408, 409, 429, 500, 502, 503, 529])
async def test_a_passing_error_is_tried_again(serve, connect, status):
    server = await serve((status, error("Busy."), AT_ONCE), chat_reply())
    assert (await connect(server.url).ask()).text == "Yes."
    assert server.seen[0].body == server.seen[1].body


@pytest.mark.parametrize(("max_retries", "requests"), [(None, 3), (0, 1), (4, 5)])
async def test_a_rate_limit_inside_a_success_is_retried_within_bounds(
    serve, connect, max_retries, requests
):
    body = error("Provider returned error", code=429, metadata={"raw": "Slow down"})
    server = await serve((200, body | {"choices": None}, AT_ONCE))
    fault = (await connect(server.url, max_retries=max_retries).fail()).fault

    assert (fault.reason, fault.permanent, len(server.seen)) == ("rate_limit", False, requests)
    assert "HTTP 200 with error 429: Provider returned error (Slow down)" in fault.message


@pytest.mark.parametrize(
    ("headers", "details"),
    [
        ({"Retry-After": "0.7"}, []),
        ({"retry-after-ms": "700", "Retry-After": "0"}, []),
        ({}, [{"retryDelay": "0.7s"}]),
    ],
)
async def test_a_retry_waits_as_long_as_it_was_told(serve, connect, monkeypatch, headers, details):
    async def sleep(seconds):
        waits.append((pytest.approx(seconds), len(server.seen)))

    waits = []
    monkeypatch.setattr(exchange, "asyncio", SimpleNamespace(sleep=sleep))
    server = await serve((429, error("Wait.", details=details), headers), chat_reply())
    await connect(server.url).ask()
    assert (waits, len(server.seen)) == ([(0.7, 1)], 2)


@pytest.mark.parametrize(
    ("headers", "timeout"),
    [
        ({"Retry-After": "60"}, 30),
        ({"Retry-After": "500"}, 600),
        ({"Retry-After": formatdate(time.time() + 86400, usegmt=True)}, 600),
        ({"x-should-retry": "false"}, 600),
    ],
)
async def test_a_wait_that_is_too_long_gives_up_with_the_true_reason(
    serve, connect, headers, timeout
):
    server = await serve((429, error("Wait."), headers))
    failure = await asyncio.wait_for(connect(server.url).fail(timeout=timeout), 20)
    assert (failure.fault.reason, len(server.seen)) == ("rate_limit", 1)


@pytest.mark.parametrize("status", [200, 500])
async def test_an_error_that_reports_usage_keeps_it_and_is_not_sent_again(serve, connect, status):
    server = await serve((status, chat_reply("Ye", "error") | error("Busy.", code=429), AT_ONCE))
    failure = await connect(server.url).fail()
    assert (failure.partial.text, failure.partial.usage.output_tokens) == ("Ye", 7)
    assert len(server.seen) == 1


async def drop_at_once(request):
    request.transport.abort()
    return web.Response()


async def drop_midway(request):
    response = web.StreamResponse()
    await response.prepare(request)
    await response.write(b'{"choices": [')
    request.transport.close()
    return response


async def flood(request):
    response = web.StreamResponse()
    response.enable_compression(web.ContentCoding.gzip)
    await response.prepare(request)
    for _ in range(3 * MAX_REPLY_BYTES // 2**20):
        await response.write(b" " * 2**20)
    return response


@pytest.mark.parametrize(
    ("reply", "reason", "words"),
    [
        (drop_at_once, "unavailable", "broke"),
        (drop_midway, "unavailable", "broke"),
        (flood, "error", "passed 8 MB"),
        (error("Upstream died.", code=502), "unavailable", "Upstream died"),
        ({"status": "failed"} | error("Oops.", code="server_error"), "unavailable", "Oops"),
        ("<html>Sign in</html>", "error", "not JSON"),
        pytest.param("[" * 100_000, "error", "not JSON", id="deep"),
    ],
)
async def test_a_call_that_may_have_been_billed_says_so_and_is_not_sent_again(
    serve, connect, reply, reason, words
):
    server = await serve(reply)
    failure = await connect(server.url).fail()

    assert (failure.fault.reason, len(server.seen)) == (reason, 1)
    assert words in failure.fault.message
    assert failure.partial is not None
    assert failure.partial.usage is None


async def test_a_reply_that_never_ends_holds_up_no_other_and_is_hung_up_on(serve, connect):
    began, hung_up = asyncio.Event(), asyncio.Event()

    async def endless(request):
        response = web.StreamResponse()
        await response.prepare(request)
        began.set()
        try:
            while True:
                await response.write(b" ")
                await asyncio.sleep(0.01)
        finally:
            hung_up.set()

    adapter = connect((await serve(endless, chat_reply())).url)
    stuck = asyncio.create_task(adapter.ask())
    await began.wait()
    assert (await adapter.ask()).text == "Yes."

    stuck.cancel()
    await asyncio.wait_for(hung_up.wait(), 20)
    assert stuck.cancelled()


async def test_a_server_that_is_down_is_named_and_cost_nothing(connect):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        failure = await connect(url, "lmstudio", max_retries=1).fail()

    assert (failure.fault.reason, failure.partial) == ("unavailable", None)
    assert url in failure.fault.message
    assert "Start the server, or check adapters.lmstudio.base_url" in failure.fault.message


@pytest.mark.parametrize("padding", [0, 380, 100_000])
async def test_a_message_is_short_and_holds_no_part_of_a_key(serve, connect, padding):
    key, token = "zq9-made-up-0123456789abcdef", "zq9-other-0123456789"
    server = await serve((401, error(f"{'x' * padding} {key} and {token} are wrong")))
    adapter = connect(
        server.url, env={"KEY": key}, api_key="${KEY}", headers={"X-Auth": f"Token {token}"}
    )
    message = (await adapter.fail()).fault.message

    assert "zq9" not in message
    assert len(message) < 500
    assert message.endswith("Check KEY.")


KEY = "zq9/made+up=0123456789"


@pytest.mark.parametrize(
    "echo",
    [
        KEY.replace("/", "\\/"),
        KEY.replace("/", "\\\\\\/"),
        KEY.replace("+", "\\u002B"),
        KEY.replace("/", "&#x2F;"),
        quote(KEY, safe=""),
        quote(KEY).lower(),
        quote(quote(KEY, safe="")),
        "".join(f"%{ord(char):02X}" for char in KEY),
    ],
)
async def test_a_key_is_removed_however_it_is_escaped(serve, connect, echo):
    server = await serve((401, f"Wrong key: {echo}!"))
    message = (await connect(server.url, api_key=KEY).fail()).fault.message
    assert "Wrong key: [key removed]!" in message
    assert Redactor([KEY]).prose(f"It is {echo}, 100%.") == "It is [key removed], 100%."


def test_a_message_loses_its_escape_codes_even_inside_a_key():
    said = f"\x1b[1;31mBad\x1b[0m \x1b]0;title\x07{KEY[:5]}\x1b[K{KEY[5:]}\x08\u202e"
    assert Redactor([KEY]).error(said) == "Bad [key removed]"


PROSE = "The queue keeps every order until a worker has taken it, and then drops it. " * 450


@pytest.mark.parametrize(
    "text",
    [PROSE, "队列会保存每个订单直到被取走。" * 800, "किसानों की स्थिति " * 2000],
    ids=["en", "zh", "hi"],
)
async def test_a_prompt_that_the_server_silently_cut_gives_no_answer(serve, connect, text):
    server = await serve(chat_reply('VOTE: {"option": "A"}', prompt_tokens=2048))
    failure = await connect(server.url).fail(text)

    assert failure.fault.reason == "truncated"
    assert "larger context window" in failure.fault.message
    assert (failure.partial.text, failure.partial.usage.input_tokens) == ("", 2048)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        (PROSE, len(PROSE.split())),
        (f"x{' ' * 60}{'-' * 60}\n" * 500, 1500),
        (PROSE, 1),
        ("प्रधानमंत्री किसानों की स्थिति सुधारेंगे " * 300, 1500),
        ("நாங்கள் வரிசையை பயன்படுத்த வேண்டும் " * 300, 1200),
        ("vie\u0323\u0302c đie\u0302\u0300u " * 600, 1200),
    ],
    ids=["a token a word", "long runs", "a placeholder count", "Hindi", "Tamil", "loose accents"],
)
async def test_a_low_count_that_could_be_true_is_not_taken_for_a_cut(serve, connect, text, tokens):
    server = await serve(chat_reply(prompt_tokens=tokens))
    assert (await connect(server.url).ask(text)).text == "Yes."
