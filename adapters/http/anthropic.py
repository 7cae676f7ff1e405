"""Anthropic's Messages."""

from ...models.call import Prompt, Usage
from ..document import Document
from . import chat
from .presets import Preset
from .wire import Body, FinishReason, WireReply

VERSION = "/v1"
MODELS_ROUTE = "/models"

_ENDINGS: dict[str, FinishReason] = {
    "": "done",
    "end_turn": "done",
    "stop_sequence": "done",
    "max_tokens": "cap",
    "model_context_window_exceeded": "window",
    "refusal": "refused",
}

page = chat.page


def headers(key: str) -> dict[str, str]:
    return {"x-api-key": key, "anthropic-version": "2026-10-21"}


def request(prompt: Prompt, dialect: Preset) -> tuple[str, Body]:
    # This version of the API refuses any request that has a temperature.
    return "/messages", {
        "model": prompt.model,
        "system": prompt.system or None,
        "messages": [{"role": "user", "content": prompt.text}],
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
    )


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
