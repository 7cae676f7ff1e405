"""Cache marks, images, and what is given up when a server refuses it."""

import json

import pytest

from moot.adapters.http.adapter import WIRES
from moot.adapters.http.presets import PRESETS
from moot.models.call import Image
from support.vendors import SHAPES

IMAGE = Image(name="a.png", media_type="image/png", data="aW1hZ2U=")
MARKED = {"text": "Stable. New.", "breakpoints": (8,)}
EPHEMERAL = {"cache_control": {"type": "ephemeral"}}
EXPLICIT = {"prompt_cache_breakpoint": {"mode": "explicit"}}


@pytest.fixture
def sent(serve, connect):
    async def body(name, protocol=None, **prompt):
        server = await serve(SHAPES[protocol or PRESETS[name].protocol]())
        await connect(server.url, name, protocol=protocol).ask(**prompt)
        return server.seen[0].body

    return body


def parts(body):
    return (body.get("messages") or body["input"])[-1]["content"]


@pytest.mark.parametrize(
    ("name", "protocol", "model", "kind", "mark"),
    [
        ("anthropic", None, "claude-sonnet-5-5", "text", EPHEMERAL),
        ("openrouter", None, "anthropic/claude-sonnet-5.5", "text", EPHEMERAL),
        ("openrouter", None, "openai/gpt-6.2-sol", "text", EXPLICIT),
        ("openai", None, "gpt-5.6", "input_text", EXPLICIT),
        ("openai", "chat", "gpt-6-luna", "text", EXPLICIT),
    ],
)
async def test_only_the_stable_part_is_marked(sent, name, protocol, model, kind, mark):
    body = await sent(name, protocol, model=model, **MARKED)
    assert parts(body) == [
        {"type": kind, "text": "Stable. "} | mark,
        {"type": kind, "text": "New."},
    ]
    assert ("prompt_cache_options" in body) == (mark == EXPLICIT)


@pytest.mark.parametrize(
    ("name", "model", "prompt"),
    [
        ("anthropic", "claude-sonnet-5-5", {}),
        ("openai", "gpt-5.5", MARKED),
        ("openai", "gpt-4o", MARKED),
        ("groq", "openai/gpt-oss-120b", MARKED),
        ("lmstudio", "gpt-6", MARKED),
        ("google", "gemini-3.8-flash", MARKED),
    ],
)
async def test_nothing_is_marked_that_is_not_read_again_or_needs_no_mark(sent, name, model, prompt):
    assert "cache" not in json.dumps(await sent(name, model=model, **prompt))


async def test_openai_is_told_not_to_charge_for_caching_a_prompt_that_is_sent_once(sent):
    body = await sent("openai", model="gpt-6.2-sol")
    assert (body["input"], body["prompt_cache_options"]) == ("Ship it?", {"mode": "explicit"})


async def test_no_part_is_blank(sent):
    body = await sent("anthropic", text="Stable.\n\n", breakpoints=(7,))
    assert parts(body) == [{"type": "text", "text": "Stable."} | EPHEMERAL]


@pytest.mark.parametrize("protocol", WIRES)
async def test_an_image_is_sent_once_beside_the_text(sent, protocol):
    body = json.dumps(await sent("custom", protocol, images=(IMAGE,)))
    assert (body.count(IMAGE.data), body.count("Ship it?")) == (1, 1)


def test_an_adapter_can_say_whether_its_models_take_images(connect):
    def takes(name, **config):
        return connect("http://localhost:1", name, **config).traits.takes_images

    assert (takes("deepseek"), takes("deepseek", images=True)) == (False, True)
    assert (takes("custom"), takes("custom", images=False)) == (True, False)


@pytest.mark.parametrize(
    ("name", "status", "words", "gone", "room"),
    [
        ("openai", 400, "Your organization must be verified to stream.", '"stream": true', 16_000),
        ("nebius", 422, "Unknown field stream_options", "stream_options", 16_000),
        ("openai", 400, "Unknown parameter: 'prompt_cache_options'.", "prompt_cache", 16_000),
        (
            "anthropic",
            400,
            "cache_control: Extra inputs are not permitted",
            "cache_control",
            16_000,
        ),
        ("openai", 400, "max_output_tokens is too large.", "16000", 8192),
        ("openrouter", 400, "The maximum context length is 16384 tokens.", "16000", 8192),
        ("groq", 413, "Request too large: rate_limit_exceeded", "16000", 4096),
    ],
)
async def test_a_default_is_given_up_once_when_it_is_refused(
    serve, connect, name, status, words, gone, room
):
    refusal = (status, {"error": {"message": words}})
    server = await serve(refusal, SHAPES[PRESETS[name].protocol](), refusal)
    adapter, prompt = connect(server.url, name), MARKED | {"model": "gpt-6", "max_tokens": 16_000}
    assert (await adapter.ask(**prompt)).text == "Yes."

    first, second = (json.dumps(seen.body) for seen in server.seen)
    assert (gone in first, gone in second, f": {room}" in second) == (True, False, True)
    failure = await adapter.fail(**prompt)
    assert (words in failure.fault.message, failure.partial, len(server.seen)) == (True, None, 4)


async def test_more_room_than_the_presets_is_the_users_choice_and_is_not_lowered(serve, connect):
    server = await serve((400, {"error": {"message": "max_output_tokens is too large."}}))
    failure = await connect(server.url, "openai").fail(max_tokens=500_000)
    assert ("(now 500000)" in failure.fault.message, len(server.seen)) == (True, 1)
