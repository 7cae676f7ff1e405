"""Marks the ends of a prompt's reusable parts, in the way of the model's maker.

Anthropic caches nothing that is not marked. From GPT-5.6, OpenAI by default caches the whole prompt
at a surcharge, which helps only a later prompt that starts with all of it; so moot turns that off
and marks the parts itself. Other makers find a shared start by themselves, and get no marks.
"""

import re
from hashlib import sha256

from ...models.call import Prompt
from .presets import Preset
from .wire import Body

ANTHROPIC_MARK: Body = {"cache_control": {"type": "ephemeral"}}
_OPENAI_MARK: Body = {"prompt_cache_breakpoint": {"mode": "explicit"}}
_GPT = re.compile(r"(?:openai[/.])?gpt-(\d{1,2})(?:\.(\d+))?(?:-|:|$)")
_KEYED_CHARACTERS = 1024


def mark(prompt: Prompt, dialect: Preset) -> Body:
    """What marks a part in OpenAI's two protocols. Empty if nothing does."""
    model = (prompt.model or "").lower()
    if "anthropic" in dialect.cache_marks and model.lstrip("~").startswith("anthropic/"):
        return ANTHROPIC_MARK
    gpt = _GPT.match(model) if "openai" in dialect.cache_marks else None
    return _OPENAI_MARK if gpt and (int(gpt[1]), int(gpt[2] or 0)) >= (5, 6) else {}


def options(prompt: Prompt, dialect: Preset) -> Body:
    """The request's own fields, in OpenAI's two protocols."""
    if mark(prompt, dialect) != _OPENAI_MARK:
        return {}
    # Requests with one key are sent to the machine that holds their cache.
    start = (prompt.system + prompt.text[:_KEYED_CHARACTERS]).encode(errors="replace")
    key = sha256(start).hexdigest()[:32] if prompt.breakpoints else None
    return {"prompt_cache_options": {"mode": "explicit"}, "prompt_cache_key": key}


def content(prompt: Prompt, images: list[Body], text_type: str, mark: Body) -> str | list[Body]:
    """A user's message. Where it can be, it is a plain string, which every server takes."""
    marked = bool(mark and prompt.breakpoints)
    if not (images or marked):
        return prompt.text
    pieces = prompt.pieces() if marked else [(prompt.text, False)]
    return images + [
        {"type": text_type, "text": text, **(mark if reusable else {})}
        for text, reusable in pieces
        if text.strip()  # Anthropic refuses a blank part.
    ]
