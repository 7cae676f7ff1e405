"""The makers' own SDKs, as judges of moot's requests and of the loopback vendors' replies.

They are slow to import, so nothing imports one until a test asks for it.
"""

import json
from collections import namedtuple
from collections.abc import Iterable
from functools import cache
from types import UnionType
from typing import Literal, Union, get_args, get_origin

from typing_extensions import get_type_hints, is_typeddict

from .needs import require_module

Reading = namedtuple("Reading", "text finish given cached made model")
ASKED = {"model": "m", "messages": [{"role": "user", "content": "Ship it?"}]}
_hints = cache(get_type_hints)


def sdk(name):
    return require_module(name, "sdks")


def fits(value, kind):
    """Whether JSON is of a type. Unlike pydantic, it refuses unknown keys and is never lazy."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return any(fits(value, each) for each in arguments)
    if origin is Literal:
        return any(value == each and type(value) is type(each) for each in arguments)
    if is_typeddict(kind):
        return isinstance(value, dict) and _fits_fields(value, kind)
    if origin is not None:
        is_list = isinstance(origin, type) and issubclass(origin, Iterable) and origin is not dict
        return is_list and isinstance(value, list) and all(fits(v, arguments[0]) for v in value)
    return type(value) is kind or (kind is float and type(value) is int)


def _fits_fields(value, kind):
    fields, marked = _hints(kind), _hints(kind, include_extras=True)
    required = {name for name, hint in marked.items() if "Required[" in str(hint)[:28]}
    return required <= value.keys() <= fields.keys() and all(
        fits(each, fields[name]) for name, each in value.items()
    )


def is_valid(protocol, body):
    """Whether the maker's types allow this request."""
    if protocol == "gemini":
        return _is_valid_for_google(body)
    if protocol == "ollama":
        return _is_valid_for_ollama(body)
    module, name = {
        "chat": ("openai.types.chat.completion_create_params", "CompletionCreateParams"),
        "responses": ("openai.types.responses.response_create_params", "ResponseCreateParams"),
        "anthropic": ("anthropic.types.message_create_params", "MessageCreateParams"),
    }[protocol]
    return fits(body, getattr(sdk(module), name))


def _is_valid_for_ollama(body):
    types = sdk("ollama._types")

    def typed(message):
        images = [types.Image(value=data) for data in message.get("images", ())]
        return types.Message(**message | {"images": images or None})

    # The server has these two (api/types.go), and its Python client does not yet.
    known = {name: value for name, value in body.items() if name not in ("truncate", "shift")}
    # The request's type takes any mapping for these, which would check nothing.
    parts = {
        "messages": [*map(typed, body["messages"])],
        "options": types.Options(**body["options"]),
    }
    return types.ChatRequest(**known | parts).model_dump(exclude_none=True) == known


def _is_valid_for_google(body):
    types = sdk("google.genai.types")
    beside = {name: body[name] for name in body.keys() - {"contents", "generationConfig"}}
    parts = [(types.Content, content) for content in body["contents"]]
    parts += [
        (types.GenerationConfig, body["generationConfig"]),
        (types.GenerateContentConfig, beside),
    ]
    for kind, part in parts:
        try:
            read = kind.model_validate_json(json.dumps(part))
        except ValueError:
            return False
        if read.model_dump(mode="json", by_alias=True, exclude_none=True) != part:
            return False
    return True


async def read(protocol, url, stream, strict=False):
    """What the maker's client makes of a server's reply. `strict` holds it to the SDK's types."""
    return await _READERS[protocol](url, stream, strict)


def _client(kind, url, strict):
    return kind(base_url=url, api_key="dummy", max_retries=0, _strict_response_validation=strict)


async def _chat(url, stream, strict):
    async with _client(sdk("openai").AsyncOpenAI, f"{url}/v1", strict) as client:
        reply = await client.chat.completions.create(**ASKED, stream=stream)
        if stream:
            state = sdk("openai.lib.streaming.chat").ChatCompletionStreamState()
            async for chunk in reply:
                state.handle_chunk(chunk)
            reply = state.current_completion_snapshot
    [choice], usage = reply.choices, reply.usage
    cached = usage.prompt_tokens_details.cached_tokens if usage.prompt_tokens_details else 0
    counts = usage.prompt_tokens, cached, usage.completion_tokens
    return Reading(choice.message.content, choice.finish_reason, *counts, reply.model)


async def _responses(url, stream, strict):
    async with _client(sdk("openai").AsyncOpenAI, f"{url}/v1", strict) as client:
        reply = await client.responses.create(model="m", input="Ship it?", stream=stream)
        if stream:
            *_, last = events = [event async for event in reply]
            reply = last.response
            items = [event.item for event in events if event.type == "response.output_item.done"]
            reply.output = reply.output or items
    usage, why = reply.usage, reply.incomplete_details
    counts = usage.input_tokens, usage.input_tokens_details.cached_tokens, usage.output_tokens
    return Reading(reply.output_text, why and why.reason, *counts, reply.model)


async def _anthropic(url, stream, strict):
    async with _client(sdk("anthropic").AsyncAnthropic, url, strict) as client:
        if stream:
            async with client.messages.stream(**ASKED, max_tokens=50) as events:
                reply = await events.get_final_message()
        else:
            reply = await client.messages.create(**ASKED, max_tokens=50)
    text = "".join(block.text for block in reply.content if block.type == "text")
    usage, cached = reply.usage, reply.usage.cache_read_input_tokens or 0
    given = usage.input_tokens + cached + (usage.cache_creation_input_tokens or 0)
    return Reading(text, reply.stop_reason, given, cached, usage.output_tokens, reply.model)


async def _gemini(url, stream, strict):
    made = sdk("google.genai").Client(
        api_key="dummy", vertexai=False, http_options={"base_url": url}
    )
    async with made.aio as client:
        asked = {"model": "m", "contents": "Ship it?"}
        if stream:
            chunks = [chunk async for chunk in await client.models.generate_content_stream(**asked)]
        else:
            chunks = [await client.models.generate_content(**asked)]
    last, usage = chunks[-1], chunks[-1].usage_metadata
    output = usage.candidates_token_count + (usage.thoughts_token_count or 0)
    counts = usage.prompt_token_count, usage.cached_content_token_count, output
    text = "".join(chunk.text or "" for chunk in chunks)
    return Reading(text, last.candidates[0].finish_reason.value, *counts, last.model_version)


async def _ollama(url, stream, strict):
    async with sdk("ollama").AsyncClient(host=url) as client:
        reply = await client.chat(**ASKED, stream=stream)
        chunks = [chunk async for chunk in reply] if stream else [reply]
    last, text = chunks[-1], "".join(chunk.message.content for chunk in chunks)
    # This client has no count of cached tokens.
    counts = last.prompt_eval_count, None, last.eval_count
    return Reading(text, last.done_reason, *counts, last.model)


_READERS = {
    "chat": _chat,
    "responses": _responses,
    "anthropic": _anthropic,
    "gemini": _gemini,
    "ollama": _ollama,
}
