"""OpenAI's Chat Completions, which most other servers speak too."""

from ...models.call import Activity, Prompt, Usage
from ..document import Document
from . import caching
from .framing import DONE
from .presets import Preset
from .wire import Body, Draft, FinishReason, Page, WireReply

VERSION = "/v1"
MODELS_ROUTE = "/models"
STREAMS_LINES = False

# Servers have many words for a normal end (stop, eos, end_turn), so only the others are listed.
_ENDINGS: dict[str, FinishReason] = {
    "length": "cap",
    "max_tokens": "cap",
    "model_length": "window",
    "model_context_window_exceeded": "window",
    "content_filter": "refused",
    "sensitive": "refused",
    "error": "error",
    "network_error": "error",
    "aborted": "error",
    "insufficient_system_resource": "error",
}
_TICKS_PER_USD = 1e10


def headers(key: str) -> dict[str, str]:
    return {"authorization": key and f"Bearer {key}"}


def system(prompt: Prompt) -> list[Body]:
    return [{"role": "system", "content": prompt.system}] if prompt.system else []


def request(prompt: Prompt, dialect: Preset) -> tuple[str, Body]:
    effort = prompt.reasoning_effort
    images: list[Body] = [
        {"type": "image_url", "image_url": {"url": image.url}} for image in prompt.images
    ]
    content = caching.content(prompt, images, "text", caching.mark(prompt, dialect))
    return "/chat/completions", {
        "model": prompt.model,
        "messages": [*system(prompt), {"role": "user", "content": content}],
        "stream": dialect.streams,
        "stream_options": {"include_usage": True}
        if dialect.streams and dialect.takes_stream_options
        else None,
        **caching.options(prompt, dialect),
        dialect.max_tokens_param: prompt.max_tokens,
        "temperature": prompt.temperature,
        "store": False if dialect.takes_store else None,
        **(
            {"reasoning": {"effort": effort}}
            if dialect.nests_effort
            else {"reasoning_effort": effort}
        ),
    }


def reply(data: Document, dialect: Preset) -> WireReply:
    choice = data["choices"].first
    content = choice["message"]["content"]
    refusal = choice["message"]["refusal"].text
    finish = choice["finish_reason"].text
    return WireReply(
        text=content.text or content.texts("text"),
        usage=usage(data["usage"], dialect, "prompt_tokens", "completion_tokens"),
        ending="refused" if refusal else _ENDINGS.get(finish.lower(), "done"),
        detail=refusal or finish,
        model=data["model"].text,
    )


def absorb(event: Document, draft: Draft) -> Activity | None:
    if event.value == DONE:
        draft.finished = draft.closed = True
    draft.keep(event["x_groq"], "usage")
    draft.keep(event, "model", "usage")
    choice = event["choices"].first
    if choice["finish_reason"] or choice["error"]:
        draft.keep(event, "choices")
        draft.finished = True  # The usage may follow, in an event of its own.
    delta = choice["delta"]
    content = delta["content"]
    if refusal := delta["refusal"].text:
        draft.refusal.append(refusal)
    thought = delta["reasoning_content"] or delta["reasoning"] or content.first["thinking"]
    return draft.write(content.text or content.texts("text"), thinking=bool(thought))


def usage(data: Document, dialect: Preset, given: str, made: str) -> Usage | None:
    """Read usage whose two totals are named `given` and `made`."""
    charge = _charge(data, dialect)
    if not (data[given].count or data[made].count or charge):
        return None
    details = data[f"{given}_details"]
    cached = details["cached_tokens"] or data["prompt_cache_hit_tokens"] or data["cached_tokens"]
    return Usage(
        input_tokens=data[given].count,
        # Some servers bill reasoning but count it only in the total.
        output_tokens=max(data[made].count, data["total_tokens"].count - data[given].count),
        cache_read_tokens=cached.count,
        cache_write_tokens=details["cache_write_tokens"].count,
        reasoning_tokens=data[f"{made}_details"]["reasoning_tokens"].count,
        charged_usd=charge,
    )


def _charge(data: Document, dialect: Preset) -> float | None:
    if (ticks := data["cost_in_usd_ticks"].amount) is not None:
        return ticks / _TICKS_PER_USD
    cost = data["cost"].amount if dialect.reports_cost else None
    if cost is not None and data["is_byok"]:
        # With the user's own upstream key, `cost` is only the gateway's fee.
        return cost + (data["cost_details"]["upstream_inference_cost"].amount or 0)
    return cost


def page(data: Document) -> Page:
    # Together answers with a bare list, and Anthropic in pages.
    models = [model["id"].text for model in data["data"] or data]
    return Page(models, {"after_id": data["last_id"].text} if data["has_more"] else None)
