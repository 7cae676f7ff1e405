"""OpenAI's Responses."""

from ...models.call import Activity, Prompt
from ..document import Document
from . import caching, chat
from .presets import Preset
from .wire import Body, Draft, FinishReason, WireReply

VERSION = "/v1"
MODELS_ROUTE = "/models"
STREAMS_LINES = False

_ENDINGS: dict[str, FinishReason] = {
    "": "done",
    "completed": "done",
    "max_output_tokens": "cap",
    "content_filter": "refused",
}

headers = chat.headers
page = chat.page


def request(prompt: Prompt, dialect: Preset) -> tuple[str, Body]:
    images: list[Body] = [
        {"type": "input_image", "image_url": image.url, "detail": "auto"} for image in prompt.images
    ]
    content = caching.content(prompt, images, "input_text", caching.mark(prompt, dialect))
    return "/responses", {
        "model": prompt.model,
        "instructions": prompt.system or None,
        "input": content if isinstance(content, str) else [{"role": "user", "content": content}],
        "stream": dialect.streams or None,
        **caching.options(prompt, dialect),
        "max_output_tokens": prompt.max_tokens,
        "temperature": prompt.temperature,
        "reasoning": {"effort": prompt.reasoning_effort},
        "store": False,
    }


def reply(data: Document, dialect: Preset) -> WireReply:
    contents = [
        item["content"]
        for item in data["output"]
        if item["type"].text == "message" and item["phase"].text != "commentary"
    ]
    refusal = "".join(part["refusal"].text for content in contents for part in content)
    status = data["incomplete_details"]["reason"].text or data["status"].text
    return WireReply(
        text="\n\n".join(content.texts("output_text") for content in contents),
        usage=chat.usage(data["usage"], dialect, "input_tokens", "output_tokens"),
        ending="refused" if refusal else _ENDINGS.get(status, "error"),
        detail=refusal or status,
        model=data["model"].text,
    )


def absorb(event: Document, draft: Draft) -> Activity | None:
    item, response = event["item"], event["response"]
    draft.keep(response, "model")
    match event["type"].text.removeprefix("response."):
        case "output_item.added":
            draft.aside = item["phase"].text == "commentary"
            return "thinking" if item["type"].text == "reasoning" else None
        case "output_text.delta":
            return "thinking" if draft.aside else draft.write(event["delta"].text)
        case "reasoning_text.delta" | "reasoning_summary_text.delta":
            return "thinking"
        case "output_item.done":
            # The last event should repeat these, but some servers leave them out of it.
            draft.fields.setdefault("output", []).append(item.value)
        case "completed" | "incomplete" | "failed" as status:
            draft.fields["status"] = status
            draft.keep(response, "status", "incomplete_details", "error", "output", "usage")
            draft.finished = draft.closed = True
        case "error":
            draft.fields["error"] = event.value
            draft.closed = True
        case _:
            pass
    return None
