"""Anthropic's Messages."""

from ...models.call import Activity, Prompt, Usage
from ..document import Document
from . import caching, chat
from .presets import Preset
from .wire import Body, Draft, FinishReason, WireReply

API_VERSION = "2026-10-21"
VERSION = "/v1"
MODELS_ROUTE = "/models"
STREAMS_LINES = False

_ENDINGS: dict[str, FinishReason] = {
    "": "done",
    "end_turn": "done",
    "stop_sequence": "done",
    "max_tokens": "cap",
    "model_context_window_exceeded": "window",
    "refusal": "refused",
}
_INPUT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_OUTPUT_COUNTS = ("output_tokens", "output_tokens_details")

page = chat.page


def headers(key: str) -> dict[str, str]:
    return {"x-api-key": key, "anthropic-version": API_VERSION}


def image_blocks(prompt: Prompt) -> list[Body]:
    return [
        {
            "type": "image",
            "source": {"type": "base64", "media_type": image.media_type, "data": image.data},
        }
        for image in prompt.images
    ]


def request(prompt: Prompt, dialect: Preset) -> tuple[str, Body]:
    content = caching.content(prompt, image_blocks(prompt), "text", caching.ANTHROPIC_MARK)
    # This version of the API refuses any request that has a temperature.
    return "/messages", {
        "model": prompt.model,
        "system": prompt.system or None,
        "messages": [{"role": "user", "content": content}],
        "stream": dialect.streams or None,
        "max_tokens": prompt.max_tokens,
        "output_config": {"effort": prompt.reasoning_effort},
    }


def reply(data: Document, dialect: Preset) -> WireReply:
    stop = data["stop_reason"].text
    return WireReply(
        text=data["content"].texts("text"),
        usage=usage_of(data["usage"]),
        ending=_ENDINGS.get(stop, "error"),
        detail=data["stop_details"]["explanation"].text or stop,
        model=data["model"].text,
    )


def absorb(event: Document, draft: Draft) -> Activity | None:
    match event["type"].text:
        case "message_start":
            draft.keep(event["message"], "model")
            # Its count of the output is a placeholder.
            draft.fields["usage"] = _counts(event["message"]["usage"], *_INPUT_COUNTS)
        case "content_block_start" | "content_block_delta":
            part = event["content_block"] or event["delta"]
            return draft.write(part["text"].text, thinking="thinking" in part["type"].text)
        case "message_delta":
            draft.keep(event["delta"], "stop_reason", "stop_details")
            totals = _counts(event["usage"], *_INPUT_COUNTS, *_OUTPUT_COUNTS)
            draft.fields["usage"] = draft.fields.get("usage", {}) | totals
            draft.finished = "stop_reason" in draft.fields
        case "message_stop":
            draft.finished = draft.closed = True
        case _:
            pass
    return None


def _counts(usage: Document, *names: str) -> Body:
    return {name: usage[name].value for name in names if usage[name].value is not None}


def usage_of(data: Document) -> Usage | None:
    """Counts in which `input_tokens` leaves out what was cached. Some CLIs report these too."""
    if not data:
        return None
    read = data["cache_read_input_tokens"].count
    written = data["cache_creation_input_tokens"].count
    return Usage(
        input_tokens=data["input_tokens"].count + read + written,
        output_tokens=data["output_tokens"].count,
        cache_read_tokens=read,
        cache_write_tokens=written,
        reasoning_tokens=data["output_tokens_details"]["thinking_tokens"].count,
    )
