"""For each way that a call can go wrong, the setting to change."""

import re

from ...models.call import Prompt, Reason
from .endpoint import Endpoint
from .rejections import ABOUT_ROOM, Rejection
from .wire import WireReply

# Most words are a token or more. Chinese, Japanese and Korean take a token or so a character.
# A word goes on through whatever is not ASCII, because `re` takes no vowel sign for a letter.
_PIECE = re.compile(
    r"[\u3040-\ud7af]{1,2}|[^\W_](?:[A-Za-z0-9]|[^\x00-\x7f\s\u3040-\ud7af]{1,2}){0,7}"
)
# Half of the smallest window in use. A lower count is a placeholder, or leaves out a cache.
_SMALLEST_CUT = 1024


def for_rejection(rejection: Rejection, prompt: Prompt | None, endpoint: Endpoint) -> str:
    match rejection.reason:
        case "auth":
            return endpoint.key_advice
        case "credit":
            return "Add credit or raise the account's limit, or use another seat."
        case "rate_limit" if prompt and rejection.status == 413:
            return (
                "The prompt and the room for the answer pass the plan's allowance for a minute. "
                f"Send less context, or lower the seat's max_tokens (now {prompt.max_tokens})."
            )
        case "rate_limit":
            wait = f"It asked for a wait of {rejection.wait:.0f} s. " if rejection.wait else ""
            return f"{wait}Try again later, or lower defaults.max_concurrency."
        case "not_found" if prompt and prompt.model:
            return f"Check the seat's model ({prompt.model}) and {endpoint.address_setting}."
        case "not_found":
            return f"Check {endpoint.address_setting}."
        case "too_long" if prompt:
            return _how_to_fit(prompt, endpoint)
        case "error" if prompt:
            return _for_parameter(rejection.words.lower(), prompt, endpoint)
        case _:
            return ""


def _for_parameter(words: str, prompt: Prompt, endpoint: Endpoint) -> str:
    if prompt.temperature is not None and "temperature" in words:
        return "Remove the seat's temperature, or add temperature to its omit_params."
    if "max_tokens" in words and "max_completion_tokens" in words:
        return f"Set {endpoint.setting}.max_tokens_param to the name that it asks for."
    if ABOUT_ROOM.search(words):
        return f"Change the seat's max_tokens (now {prompt.max_tokens})."
    if prompt.reasoning_effort and re.search(r"reasoning|effort|think", words):
        return "Change the seat's reasoning_effort, or add reasoning_effort to its omit_params."
    if prompt.images and re.search(r"image|vision|multimodal", words):
        return "Give the seat a model that takes images, or attach none."
    if re.search(r"\bstore\b", words):
        return "Add store to the seat's omit_params."
    return ""


def shortfall(reply: WireReply, prompt: Prompt, endpoint: Endpoint) -> tuple[Reason, str] | None:
    """Why a reply is not an answer, if it is not."""
    blank = not reply.text.strip()
    match reply.ending:
        case "refused":
            return "refused", "The model or its provider declined to answer. Use another seat."
        case "error":
            return "error", "The provider stopped before the answer was complete."
        case "window":
            return "truncated", f"The context window filled up. {_how_to_fit(prompt, endpoint)}"
        case "cap":
            return "truncated", _for_cap(reply, prompt, endpoint)
        case "done":
            return ("empty", "The reply held no text.") if blank else None


def _for_cap(reply: WireReply, prompt: Prompt, endpoint: Endpoint) -> str:
    # Local servers report a full window in the same way as a reached cap.
    if reply.usage and 0 < reply.usage.output_tokens < 0.9 * prompt.max_tokens:
        return (
            f"The answer was cut off after {reply.usage.output_tokens} tokens, short of the seat's "
            f"max_tokens, by the server's own limit or its window. {_how_to_fit(prompt, endpoint)}"
        )
    advice = f"Raise the seat's max_tokens (now {prompt.max_tokens})"
    if reply.text.strip():
        return f"The answer was cut off. {advice}."
    return f"Reasoning used up the whole allowance. {advice}, or lower its reasoning_effort."


def dropped_input(reply: WireReply, prompt: Prompt, endpoint: Endpoint) -> str | None:
    """Set when the server counted far fewer tokens than any tokenizer could make of the prompt."""
    read = reply.usage.input_tokens if reply.usage else 0
    if read < _SMALLEST_CUT:
        return None
    sent = _PIECE.subn("", f"{prompt.system} {prompt.text}")[1]
    if read >= 0.7 * sent:
        return None
    return (
        f"The server truncated the prompt: it read {read} tokens of about {sent} or more, so "
        f"the answer is not used. {_how_to_fit(prompt, endpoint)}"
    )


def _how_to_fit(prompt: Prompt, endpoint: Endpoint) -> str:
    if endpoint.protocol(prompt.model) == "ollama":
        return f"Send less context, or raise {endpoint.setting}.context_window."
    if endpoint.local:
        return "Send less context, or start the server with a larger context window."
    return "Send less context, or give the seat a model with a larger window."
