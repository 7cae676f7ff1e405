"""Google's generateContent."""

from urllib.parse import quote

from ...models.call import Activity, Prompt, Usage
from ..document import Document
from .presets import Preset
from .wire import Body, Draft, FinishReason, Page, WireReply

VERSION = "/v1"
MODELS_ROUTE = "/models"
STREAMS_LINES = False

_ENDINGS: dict[str, FinishReason] = {
    "": "done",
    "STOP": "done",
    "MAX_TOKENS": "cap",
    "CONTINUATION": "cap",  # unless the adapter goes on with it
    "SAFETY": "refused",
    "RECITATION": "refused",
    "BLOCKLIST": "refused",
    "PROHIBITED_CONTENT": "refused",
    "SPII": "refused",
}
_KEPT = ("finishReason", "continuationToken")


def headers(key: str) -> dict[str, str]:
    return {"x-goog-api-key": key}


def request(prompt: Prompt, dialect: Preset) -> tuple[str, Body]:
    model = quote((prompt.model or "").removeprefix("models/"), safe="")
    method = "streamGenerateContent?alt=sse" if dialect.streams else "generateContent"
    images = [
        {"inlineData": {"mimeType": image.media_type, "data": image.data}}
        for image in prompt.images
    ]
    return f"/models/{model}:{method}", {
        "systemInstruction": {"parts": [{"text": prompt.system}]} if prompt.system else None,
        "contents": [{"role": "user", "parts": [*images, {"text": prompt.text}]}],
        "generationConfig": {
            "maxOutputTokens": prompt.max_tokens,
            "temperature": prompt.temperature,
            "thinkingConfig": _thinking(prompt.reasoning_effort),
        },
        "store": False,
    }


def _thinking(effort: str | None) -> Body | None:
    if not effort:
        return None
    if effort == "none" or effort.isdecimal():
        return {"thinkingBudget": 0 if effort == "none" else int(effort)}
    return {"thinkingLevel": effort.upper()}


def reply(data: Document, dialect: Preset) -> WireReply:
    candidate = data["candidates"].first
    blocked = data["promptFeedback"]["blockReason"].text
    finish = candidate["finishReason"].text
    token = candidate["continuationToken"].text
    return WireReply(
        text=_text(candidate),
        usage=_usage(data["usageMetadata"]) if data["usageMetadata"] else None,
        ending="refused" if blocked else _ENDINGS.get(finish, "error"),
        detail=blocked or finish,
        model=data["modelVersion"].text,
        sequel={"continuationToken": token} if token and finish == "CONTINUATION" else None,
    )


def absorb(event: Document, draft: Draft) -> Activity | None:
    candidate = event["candidates"].first
    draft.keep(event, "modelVersion", "usageMetadata", "promptFeedback")
    kept = draft.fields.setdefault("candidates", [{}])[0]
    kept |= {name: candidate[name].text for name in _KEPT if candidate[name]}
    if candidate["finishReason"] or event["promptFeedback"]["blockReason"]:
        draft.finished = True
    thinking = any(part["thought"] for part in candidate["content"]["parts"])
    return draft.write(_text(candidate), thinking=thinking)


def _text(candidate: Document) -> str:
    parts = candidate["content"]["parts"]
    return "".join(part["text"].text for part in parts if not part["thought"])


def _usage(data: Document) -> Usage:
    thoughts = data["thoughtsTokenCount"].count
    return Usage(
        input_tokens=data["promptTokenCount"].count,
        output_tokens=data["candidatesTokenCount"].count + thoughts,
        cache_read_tokens=data["cachedContentTokenCount"].count,
        reasoning_tokens=thoughts,
    )


def page(data: Document) -> Page:
    models = [model["name"].text.removeprefix("models/") for model in data["models"]]
    token = data["nextPageToken"].text
    return Page(models, {"pageToken": token} if token else None)
