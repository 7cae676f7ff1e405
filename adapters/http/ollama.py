"""Ollama's own API, which, unlike its /v1 routes, can set the context window."""

from ...models.call import Activity, Prompt, Usage
from ..document import Document
from . import chat
from .presets import Preset
from .wire import Body, Draft, FinishReason, Page, WireReply

VERSION = ""
MODELS_ROUTE = "/api/tags"
STREAMS_LINES = True

_SMALLEST_WINDOW = 16384
_IMAGE_TOKENS = 4096
_COUNTS = ("prompt_eval_count", "prompt_eval_cached_count", "eval_count")
_ENDINGS: dict[str, FinishReason] = {"": "done", "stop": "done", "length": "cap"}
_SWITCH = {"none": False, "on": True}

headers = chat.headers


def request(prompt: Prompt, dialect: Preset) -> tuple[str, Body]:
    effort = prompt.reasoning_effort
    images = {"images": [image.data for image in prompt.images]} if prompt.images else {}
    return "/api/chat", {
        "model": prompt.model,
        "messages": [*chat.system(prompt), {"role": "user", "content": prompt.text, **images}],
        "stream": dialect.streams,
        # Without these two, a prompt that does not fit loses its start, and nothing says so.
        "truncate": False,
        "shift": False,
        "think": _SWITCH.get(effort, effort) if effort else None,
        "options": {
            "num_ctx": dialect.context_window or _window(prompt),
            "num_predict": prompt.max_tokens,
            "temperature": prompt.temperature,
        },
    }


def _window(prompt: Prompt) -> int:
    """A window for the prompt and the answer. A new size reloads the model, so sizes are few."""
    needed = len((prompt.system + prompt.text).encode(errors="replace")) // 3 + prompt.max_tokens
    needed += _IMAGE_TOKENS * len(prompt.images)
    return max(_SMALLEST_WINDOW, 1 << needed.bit_length())


def reply(data: Document, dialect: Preset) -> WireReply:
    usage = Usage(
        input_tokens=data["prompt_eval_count"].count,
        output_tokens=data["eval_count"].count,
        cache_read_tokens=data["prompt_eval_cached_count"].count,
    )
    finish = "unfinished" if data["done"].value is False else data["done_reason"].text
    return WireReply(
        text=data["message"]["content"].text,
        usage=usage if usage.input_tokens or usage.output_tokens else None,
        ending=_ENDINGS.get(finish, "error"),
        detail=finish,
        model=data["model"].text,
    )


def absorb(event: Document, draft: Draft) -> Activity | None:
    draft.keep(event, "model", "done_reason", *_COUNTS)
    draft.finished = draft.closed = event["done"].value is True
    message = event["message"]
    return draft.write(message["content"].text, thinking=bool(message["thinking"]))


def page(data: Document) -> Page:
    return Page([model["name"].text for model in data["models"]])
