"""OpenAI's Responses."""

from ...models.call import Prompt
from ..document import Document
from . import chat
from .presets import Preset
from .wire import Body, FinishReason, WireReply

VERSION = "/v1"
MODELS_ROUTE = "/models"

_ENDINGS: dict[str, FinishReason] = {
    "": "done",
    "completed": "done",
    "max_output_tokens": "cap",
    "content_filter": "refused",
}

headers = chat.headers
page = chat.page


def request(prompt: Prompt, dialect: Preset) -> tuple[str, Body]:
    return "/responses", {
        "model": prompt.model,
        "instructions": prompt.system or None,
        "input": prompt.text,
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
    )
