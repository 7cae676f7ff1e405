"""The makers' own SDKs judge moot's requests, and read the loopback vendors' replies beside it."""

from itertools import product

import pytest

from moot.adapters.http.adapter import WIRES, HttpAdapter
from moot.adapters.http.pool import Pool
from moot.adapters.http.presets import PRESETS
from moot.models.call import CallFailed, Image, Prompt
from moot.models.config import AdapterConfig
from support import sdks, vendor_mock
from support.billing import BillingVendor
from support.http_server import chat_reply
from support.panel import Say
from support.vendors import BUSY, ENDINGS, ERRORS, SHAPES, events, gemini_part, streaming

pytestmark = pytest.mark.outside

TEXT = 'Oui → 队列\n\nVOTE: {"option": "Queue"}'
IMAGE = Image(name="a.png", media_type="image/png", data="aW1hZ2U=")
OPTIONS = [
    {"system": "Be brief.", "temperature": 0.5, "reasoning_effort": "high"},
    {"breakpoints": (2, 5)},
    {"images": (IMAGE, IMAGE)},
]
MAKERS = {
    "chat": "openai",
    "responses": "openai",
    "anthropic": "anthropic",
    "gemini": "google",
    "ollama": "ollama",
}
FAULTS = {"done": None, "cap": "truncated", "refused": "refused"}
every_protocol = pytest.mark.parametrize("protocol", WIRES)


@every_protocol
@pytest.mark.parametrize("stream", [True, False])
async def test_every_kind_of_request_is_of_the_makers_types(serve, connect, protocol, stream):
    server = await serve(SHAPES[protocol]())
    adapter = connect(server.url, MAKERS[protocol], protocol=protocol, stream=stream)
    for first, second, third in product(*(({}, option) for option in OPTIONS)):
        await adapter.ask(model="gpt-6.2-sol", **first, **second, **third)
    assert [seen.body for seen in server.seen if not sdks.is_valid(protocol, seen.body)] == []


@every_protocol
async def test_the_judge_refuses_a_misspelt_field_at_any_depth(serve, connect, protocol):
    server = await serve(SHAPES[protocol]())
    await connect(server.url, protocol=protocol).ask(images=(IMAGE,))
    body = server.seen[0].body
    key = next(name for name in ("messages", "input", "contents") if name in body)

    assert sdks.is_valid(protocol, body)
    assert not sdks.is_valid(protocol, body | {"temprature": 1})
    assert not sdks.is_valid(protocol, body | {key: [body[key][0] | {"rol": "user"}]})


@pytest.mark.parametrize(
    "name", [n for n, row in PRESETS.items() if n not in ("openrouter", *MAKERS.values())]
)
async def test_a_compatible_vendor_is_sent_nothing_that_the_protocol_lacks(serve, connect, name):
    preset = PRESETS[name]
    server = await serve(SHAPES[preset.protocol]())
    adapter = connect(server.url, name, api_key="dummy")
    await adapter.ask(model=preset.default_model or "m", **OPTIONS[0], **OPTIONS[1], **OPTIONS[2])
    assert sdks.is_valid(preset.protocol, server.seen[0].body)


async def read_by_both(adapter, protocol, url, stream, strict=False):
    """Fails unless moot and the maker's client agree. Returns the text."""
    theirs = await sdks.read(protocol, url, stream, strict)
    try:
        ours, fault = await adapter.ask(), None
    except CallFailed as failure:
        ours, fault = failure.partial, failure.fault.reason
    faults = {finish: FAULTS[ending] for ending, finish in ENDINGS[protocol].items()}

    assert (ours.text, fault, ours.served_by) == (theirs.text, faults[theirs.finish], theirs.model)
    assert (ours.usage.input_tokens, ours.usage.output_tokens) == (theirs.given, theirs.made)
    assert theirs.cached in (None, ours.usage.cache_read_tokens)
    return ours.text


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize(("protocol", "ending"), [(p, e) for p in ENDINGS for e in ENDINGS[p]])
async def test_both_read_each_ending_alike(serve, connect, protocol, ending, stream):
    whole = SHAPES[protocol](TEXT, ENDINGS[protocol][ending])
    server = await serve(streaming(protocol, events(protocol, TEXT, ending)) if stream else whole)
    adapter = connect(server.url, protocol=protocol)
    assert await read_by_both(adapter, protocol, server.url, stream, strict=True) == TEXT


@pytest.mark.parametrize("protocol", ["chat", "responses", "anthropic", "gemini"])
async def test_both_read_the_vendor_of_the_cli_tests_alike(serve, connect, protocol):
    play = getattr(vendor_mock, "google" if protocol == "gemini" else protocol)
    server = await serve(streaming(protocol, play({"text": TEXT, "model": "m"}, "call_1")))
    adapter = connect(server.url, protocol=protocol)
    assert await read_by_both(adapter, protocol, server.url, stream=True) == TEXT


@pytest.mark.parametrize("finish", ["stop", "length"])
async def test_both_read_the_scripted_servers_alike(panel, serve, connect, finish):
    panel.script(m=Say(TEXT, finish=finish))
    for url in (panel.url.removesuffix("/v1"), (await serve(chat_reply(TEXT, finish))).url):
        assert await read_by_both(connect(url), "chat", url, stream=False) == TEXT


@pytest.mark.parametrize("protocol", ["responses", "anthropic"])
async def test_both_read_the_vendor_that_bills_alike(stack, connect, protocol):
    vendor = BillingVendor(lambda seat, prompt: TEXT)
    stack.callback(vendor.close)
    adapter = connect(vendor.url, protocol=protocol)
    assert await read_by_both(adapter, protocol, vendor.url, stream=False) == TEXT


@pytest.mark.parametrize("protocol", ["chat", "anthropic", "gemini", "ollama"])
async def test_the_makers_client_takes_our_error_event_for_an_error(serve, protocol):
    server = await serve(streaming(protocol, [*events(protocol)[:2], ERRORS[protocol]]))
    with pytest.raises(Exception, match=BUSY):
        await sdks.read(protocol, server.url, stream=True)


def test_the_error_event_of_responses_is_of_openais_type():
    kind = sdks.sdk("openai.types.responses").ResponseErrorEvent
    assert kind.model_validate(ERRORS["responses"]).message == BUSY


async def call_openai():
    async with sdks.sdk("openai").AsyncOpenAI(api_key="dummy") as client:
        await client.responses.create(model="m", input="Ship it?")


async def call_anthropic():
    async with sdks.sdk("anthropic").AsyncAnthropic(api_key="dummy") as client:
        await client.messages.create(**sdks.ASKED, max_tokens=50)


async def call_google():
    made = sdks.sdk("google.genai").Client(api_key="dummy")
    async with made.aio as client:
        await client.models.generate_content(model="m", contents="Ship it?")


async def call_ollama():
    async with sdks.sdk("ollama").AsyncClient() as client:
        await client.chat(**sdks.ASKED)


async def call_bedrock():
    async with sdks.sdk("anthropic").AsyncAnthropicBedrockMantle(api_key="dummy") as client:
        await client.messages.create(**sdks.ASKED, max_tokens=50)


@pytest.mark.parametrize("path", ["", "/v1/team/gateway/"])
@pytest.mark.parametrize(
    "call", [call_openai, call_anthropic, call_google, call_ollama, call_bedrock]
)
async def test_a_makers_variable_leads_both_to_one_place(serve, stack, monkeypatch, call, path):
    name = call.__name__.removeprefix("call_")
    preset = PRESETS[name]
    server = await serve(SHAPES[preset.protocol]())
    env = {preset.address_variable: server.url + path, preset.key_variables[0]: "dummy"}
    monkeypatch.setenv(preset.address_variable, server.url + path)
    stack.push_async_callback((pool := Pool(env)).aclose)

    await call()
    adapter = HttpAdapter(name, AdapterConfig(stream=False), env, pool)
    await adapter.complete(Prompt(text="Ship it?", model="m"))
    theirs, ours = server.seen
    assert ours.target == theirs.target


async def test_claude_on_vertex_is_asked_as_anthropics_client_asks(serve, connect):
    server = await serve(streaming("anthropic", events("anthropic")))
    asked = sdks.ASKED | {"model": "claude-sonnet-5-5", "max_tokens": 50}
    place = {"project_id": "shop", "region": "global", "base_url": f"{server.url}/v1"}
    async with sdks.sdk("anthropic").AsyncAnthropicVertex(**place, access_token="dummy") as client:
        await client.messages.create(**asked, stream=True)
    adapter = connect(server.url, "vertex", {"GOOGLE_CLOUD_PROJECT": "shop"}, api_key="dummy")
    await adapter.ask(model=asked["model"], max_tokens=50)

    theirs, ours = server.seen
    assert (ours.target, ours.body) == (theirs.target, theirs.body)


async def test_a_continuation_is_asked_for_as_googles_client_asks(serve, connect):
    server = await serve(*[gemini_part("Ye", "YQ=="), SHAPES["gemini"]("s.")] * 2)
    made = sdks.sdk("google.genai").Client(api_key="dummy", http_options={"base_url": server.url})
    async with made.aio as client:
        theirs = await client.models.generate_content(model="m", contents="Ship it?")
    ours = await connect(server.url, protocol="gemini", stream=False).ask()

    assert ours.text == theirs.text == "Yes."
    assert ours.usage.input_tokens == theirs.usage_metadata.prompt_token_count
    asked = [(s.target, s.body["contents"], s.body.get("continuationToken")) for s in server.seen]
    assert asked[:2] == asked[2:]
