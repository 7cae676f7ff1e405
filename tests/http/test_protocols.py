"""Each protocol's request, reply and listing. The shapes follow each maker's SDK."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.adapters.document import Document
from moot.adapters.http.adapter import WIRES
from moot.adapters.http.pool import Response
from moot.adapters.http.presets import PRESETS
from moot.adapters.http.rejections import rejection
from moot.adapters.http.wire import Draft
from moot.models.call import CallFailed, Usage
from support.http_server import chat_reply
from support.vendors import ENDINGS, SHAPES, anthropic, chat, events, gemini, ollama, responses

USAGE = Usage(input_tokens=100, output_tokens=50, cache_read_tokens=40, reasoning_tokens=30)
SETTINGS = {"system": "Be brief.", "max_tokens": 50, "temperature": 0, "reasoning_effort": "high"}
SYSTEM, USER = {"role": "system", "content": "Be brief."}, {"role": "user", "content": "Ship it?"}


REQUESTS = {
    "chat": (
        "/v1/chat/completions",
        {"authorization": "Bearer k1"},
        {
            "model": "m",
            "messages": [SYSTEM, USER],
            "stream": True,
            "stream_options": {"include_usage": True},
            "max_tokens": 50,
            "temperature": 0,
            "reasoning_effort": "high",
        },
    ),
    "responses": (
        "/v1/responses",
        {"authorization": "Bearer k1"},
        {
            "model": "m",
            "instructions": "Be brief.",
            "input": "Ship it?",
            "stream": True,
            "max_output_tokens": 50,
            "temperature": 0,
            "reasoning": {"effort": "high"},
            "store": False,
        },
    ),
    "anthropic": (
        "/v1/messages",
        {"x-api-key": "k1", "anthropic-version": "2026-10-21"},
        {
            "model": "m",
            "system": "Be brief.",
            "messages": [USER],
            "stream": True,
            "max_tokens": 50,
            "output_config": {"effort": "high"},
        },
    ),
    "gemini": (
        "/v1/models/m:streamGenerateContent?alt=sse",
        {"x-goog-api-key": "k1"},
        {
            "systemInstruction": {"parts": [{"text": "Be brief."}]},
            "contents": [{"role": "user", "parts": [{"text": "Ship it?"}]}],
            "generationConfig": {
                "maxOutputTokens": 50,
                "temperature": 0,
                "thinkingConfig": {"thinkingLevel": "HIGH"},
            },
            "store": False,
        },
    ),
    "ollama": (
        "/api/chat",
        {"authorization": "Bearer k1"},
        {
            "model": "m",
            "messages": [SYSTEM, USER],
            "stream": True,
            "truncate": False,
            "shift": False,
            "think": "high",
            "options": {"num_ctx": 16384, "num_predict": 50, "temperature": 0},
        },
    ),
}
every_protocol = pytest.mark.parametrize("protocol", WIRES)


@every_protocol
async def test_a_call_is_sent_and_read_as_the_maker_defines_it(serve, connect, protocol):
    server = await serve(SHAPES[protocol]())
    answer = await connect(server.url, protocol=protocol, api_key="k1").ask(**SETTINGS)

    target, headers, body = REQUESTS[protocol]
    [seen] = server.seen
    assert (seen.target, seen.body) == (target, body)
    assert headers.items() <= seen.headers.items()
    assert answer.text == "Yes."
    uncounted = {"reasoning_tokens": 0} if protocol == "ollama" else {}
    assert answer.usage == USAGE.model_copy(update=uncounted)


@every_protocol
async def test_omit_params_leaves_out_each_setting_under_any_name(serve, connect, protocol):
    server = await serve(SHAPES[protocol]())
    omitted = ("temperature", "max_tokens", "reasoning_effort", "store")
    await connect(server.url, protocol=protocol).ask(**SETTINGS, omit_params=omitted)

    sent = str(server.seen[0].body).lower()
    assert [word for word in ("temperature", "50", "high", "store", "{}") if word in sent] == []


@pytest.mark.parametrize("name", PRESETS)
async def test_every_preset_answers_by_name_and_sends_its_key_and_the_cap(serve, connect, name):
    preset = PRESETS[name]
    server = await serve(SHAPES[preset.protocol]())
    adapter = connect(server.url, name, {preset.key_variables[-1]: "the-key"})

    assert (await adapter.ask(max_tokens=4321)).text == "Yes."
    assert "the-key" in str(server.seen[0].headers)
    assert "4321" in str(server.seen[0].body)
    assert adapter.traits.default_model is None


@every_protocol
@pytest.mark.parametrize(("text", "cause"), [("Ye", "cut off"), ("", "Reasoning used up")])
async def test_a_reached_cap_is_truncation_and_keeps_its_tokens(
    serve, connect, protocol, text, cause
):
    server = await serve(SHAPES[protocol](text, ENDINGS[protocol]["cap"]))
    failure = await connect(server.url, protocol=protocol).fail(max_tokens=50)

    assert failure.fault.reason == "truncated"
    assert cause in failure.fault.message
    assert "Raise the seat's max_tokens (now 50)" in failure.fault.message
    assert (failure.partial.text, failure.partial.usage.output_tokens) == (text, 50)


@every_protocol
async def test_an_empty_reply_was_billed_so_it_is_not_sent_again(serve, connect, protocol):
    server = await serve(SHAPES[protocol](" \n"))
    failure = await connect(server.url, protocol=protocol).fail()

    assert (failure.fault.reason, len(server.seen)) == ("empty", 1)
    assert failure.partial.usage.input_tokens == 100


def chat_refusal():
    reply = chat(None)
    reply["choices"][0]["message"]["refusal"] = "I will not."
    return reply


ABNORMAL = [
    ("chat", chat_refusal(), "refused", "I will not."),
    ("chat", chat("", "content_filter"), "refused", "content_filter"),
    ("chat", chat("Ye", "model_length"), "truncated", "window"),
    ("chat", chat("Ye", "length"), "truncated", "after 50 tokens"),
    ("chat", chat("Ye", "error"), "error", "stopped"),
    ("responses", responses(part={"type": "refusal", "refusal": "No."}), "refused", "No."),
    ("responses", responses("Ye", "content_filter"), "refused", "content_filter"),
    ("responses", responses("Ye", "max_messages"), "error", "max_messages"),
    (
        "anthropic",
        anthropic("", "refusal") | {"stop_details": {"explanation": "Policy."}},
        "refused",
        "Policy.",
    ),
    ("anthropic", anthropic("Ye", "model_context_window_exceeded"), "truncated", "window"),
    ("gemini", gemini("Ye", "RECITATION"), "refused", "RECITATION"),
    ("gemini", gemini("Ye", "MALFORMED_RESPONSE"), "error", "MALFORMED_RESPONSE"),
    (
        "gemini",
        {"promptFeedback": {"blockReason": "OTHER"}, "usageMetadata": {"promptTokenCount": 100}},
        "refused",
        "OTHER",
    ),
    ("ollama", ollama("Ye", "unload"), "error", "unload"),
]


@pytest.mark.parametrize(("protocol", "reply", "reason", "words"), ABNORMAL)
async def test_a_reply_that_did_not_end_normally_is_no_answer(
    serve, connect, protocol, reply, reason, words
):
    server = await serve(reply)
    failure = await connect(server.url, protocol=protocol).fail()

    assert failure.fault.reason == reason
    assert words in failure.fault.message
    assert failure.partial.usage.input_tokens == 100


async def test_a_remark_on_the_way_is_not_part_of_the_answer(serve, connect):
    server = await serve(responses(remark="Let me see."))
    assert (await connect(server.url, "openai").ask()).text == "Yes."


async def test_content_in_parts_and_an_unusual_normal_ending_are_an_answer(serve, connect):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]}
    server = await serve(chat([thinking, {"type": "text", "text": "Yes."}], "eos"))
    assert (await connect(server.url).ask()).text == "Yes."


@pytest.mark.parametrize(
    ("name", "usage", "field", "value"),
    [
        ("deepseek", {"prompt_cache_hit_tokens": 64}, "cache_read_tokens", 64),
        ("custom", {"total_tokens": 407}, "output_tokens", 307),
        ("custom", {"prompt_tokens_details": {"cache_write_tokens": 9}}, "cache_write_tokens", 9),
        ("custom", {"cost_in_usd_ticks": 25_000_000}, "charged_usd", 0.0025),
        ("custom", {"cost": 3}, "charged_usd", None),
        ("openrouter", {"cost": 0.25}, "charged_usd", 0.25),
        ("openrouter", {"cost": 0}, "charged_usd", 0),
        ("openrouter", {"cost": None}, "charged_usd", None),
        (
            "openrouter",
            {"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 5}},
            "charged_usd",
            5.25,
        ),
    ],
)
async def test_usage_has_one_meaning_whoever_reports_it(serve, connect, name, usage, field, value):
    server = await serve(chat_reply(**usage))
    assert getattr((await connect(server.url, name).ask()).usage, field) == value


async def test_anthropic_cache_writes_are_part_of_the_input(serve, connect):
    reply = anthropic()
    reply["usage"]["cache_creation_input_tokens"] = 25
    usage = (await connect((await serve(reply)).url, "anthropic").ask()).usage
    assert (usage.input_tokens, usage.cache_write_tokens) == (125, 25)


@pytest.mark.parametrize("usage", [None, {}, {"prompt_tokens": 0, "completion_tokens": 0}])
async def test_usage_that_was_not_counted_is_unknown_and_not_zero(serve, connect, usage):
    server = await serve(chat() | {"usage": usage})
    assert (await connect(server.url).ask()).usage is None


async def test_ai_counsels_openai_entry_picks_the_api_by_model(serve, connect):
    server = await serve(responses(), chat())
    adapter = connect(
        f"{server.url}/v1",
        "openai",
        type="openai",
        responses_api_prefixes=["o3", "gpt-5-pro"],
        max_completion_tokens=16384,
        timeout=300,
    )
    await adapter.ask(model="gpt-5-pro-2")
    await adapter.ask(model="gpt-5", max_tokens=99)

    assert [seen.target for seen in server.seen] == ["/v1/responses", "/v1/chat/completions"]
    assert {"max_completion_tokens": 99, "store": False}.items() <= server.seen[1].body.items()
    assert (adapter.traits.max_tokens, adapter.traits.timeout) == (16384, 300)


async def test_openrouter_takes_its_effort_nested(serve, connect):
    server = await serve(chat())
    await connect(server.url, "openrouter").ask(reasoning_effort="low")
    assert server.seen[0].body["reasoning"] == {"effort": "low"}
    assert "reasoning_effort" not in server.seen[0].body


async def test_a_new_vendor_is_described_in_config_and_cannot_lift_the_cap(serve, connect):
    server = await serve(chat())
    await connect(
        server.url,
        env={"ACME_KEY": " k1\r"},
        headers={"Api-Key": "${ACME_KEY}"},
        max_tokens_param="max_completion_tokens",
        extra_body={"thinking": {"type": "enabled"}, "max_completion_tokens": 10**6},
    ).ask(max_tokens=99)

    [seen] = server.seen
    assert seen.headers["api-key"] == "k1"
    assert "authorization" not in seen.headers
    assert (seen.body["thinking"], seen.body["max_completion_tokens"]) == ({"type": "enabled"}, 99)


async def test_ollamas_window_fits_the_prompt_unless_it_is_set(serve, connect):
    server = await serve(ollama())
    await connect(server.url, "ollama").ask("word " * 12_000)
    await connect(
        server.url, "ollama", context_window=4096, extra_body={"options": {"seed": 1}}
    ).ask()

    assert server.seen[0].body["options"]["num_ctx"] == 32768
    assert server.seen[1].body["options"] == {"num_ctx": 4096, "num_predict": 8192, "seed": 1}


async def test_a_gemini_model_name_cannot_change_the_route(serve, connect):
    server = await serve(gemini())
    await connect(server.url, "google").ask(model="models/../x?y#z", reasoning_effort="2048")

    assert server.seen[0].target == "/v1/models/..%2Fx%3Fy%23z:streamGenerateContent?alt=sse"
    assert server.seen[0].body["generationConfig"]["thinkingConfig"] == {"thinkingBudget": 2048}


@pytest.mark.parametrize(
    ("name", "pages", "targets"),
    [
        ("openai", [{"object": "list", "data": [{"id": "a"}, {"id": "b"}]}], ["/v1/models"]),
        ("together", [[{"id": "a"}, {"id": "b"}]], ["/v1/models"]),
        ("ollama", [{"models": [{"name": "a"}, {"name": "b"}]}], ["/api/tags"]),
        (
            "anthropic",
            [
                {"data": [{"id": "a"}], "has_more": True, "last_id": "a"},
                {"data": [{"id": "b"}], "has_more": False, "last_id": "b"},
            ],
            ["/v1/models", "/v1/models?after_id=a"],
        ),
        (
            "google",
            [
                {"models": [{"name": "models/a"}], "nextPageToken": "x+y&z"},
                {"models": [{"name": "models/b"}]},
            ],
            ["/v1/models", "/v1/models?pageToken=x%2By%26z"],
        ),
    ],
)
async def test_models_are_listed_through_every_page(serve, connect, name, pages, targets):
    server = await serve(*pages)
    assert await connect(server.url, name).list_models() == ["a", "b"]
    assert [(seen.method, seen.target) for seen in server.seen] == [("GET", t) for t in targets]


async def test_a_list_that_never_ends_is_given_up(serve, connect):
    server = await serve(*({"models": [], "nextPageToken": str(n)} for n in range(200)))
    with pytest.raises(CallFailed, match="did not end"):
        await connect(server.url, "google").list_models()


def keys_of(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_of, value.values()))
    return set().union(*map(keys_of, value)) if isinstance(value, list) else set()


KEYS = sorted(
    keys_of([[shape(), events(name)] for name, shape in SHAPES.items()])
    | {"code", "details", "data", "cost"}
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=12,
)


@given(JSON, st.sampled_from([200, 400, 429, 500]), st.text(max_size=30))
def test_no_json_makes_a_reader_raise(value, status, retry_after):
    data = Document(value)
    for wire in WIRES.values():
        assert isinstance(wire.reply(data, PRESETS["openrouter"]).text, str)
        assert wire.absorb(data, Draft()) in (None, "thinking", "writing")
        assert all(isinstance(model, str) for model in wire.page(data).models)
    error = rejection(Response(status, {"retry-after": retry_after}, b""), data)
    assert error or status == 200
