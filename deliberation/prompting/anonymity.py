"""Keeps a seat's name, model and maker out of what its peers read."""

import re
from collections.abc import Iterable

from ...models.seat import Seat

_FAMILIES = (
    "claude|sonnet|opus|haiku|anthropic|chatgpt|gpt|codex|openai|gemini|gemma|google|grok|xai"
    "|llama|meta|mistral|deepseek|qwen|kimi|glm|droid|cohere"
)
_NAME = rf"(?:{_FAMILIES})(?:[ -]?(?:{_FAMILIES}|code|pro|flash|\d[\w.-]{{0,20}})){{0,4}}"
# Only where a seat speaks of itself: "use OpenAI's embeddings" is an argument, and must stay.
_INTRODUCTION = re.compile(
    rf"(?P<lead>(?:^|(?<=[.!?] ))as (?=(?:an? )?{_NAME}(?:,| model\b| i\b))(?:an? )?"
    r"|\b(?:i am|i'm|i\u2019m|speaking as) "
    rf"|\b(?:model|assistant|ai),? (?:made|built|trained|created|developed) by ){_NAME}\b(?![-'])",
    re.IGNORECASE | re.MULTILINE,
)
_DISTINCTIVE = re.compile(rf"(?:{_FAMILIES})|(?=.*[a-z])(?=.*[\d@/:_-]).{{4,}}", re.IGNORECASE)


def anonymise(text: str, seats: Iterable[Seat], topic: str) -> str:
    """A name that the `topic` itself uses is what the debate is about, so it stays."""
    topic = topic.casefold()
    names = {
        name
        for seat in seats
        for name in (seat.label, seat.model)
        # A seat called "critic" is left alone: removing a plain word would damage the argument.
        if name and _DISTINCTIVE.fullmatch(name) and name.casefold() not in topic
    }
    text = _INTRODUCTION.sub(r"\1[a model]", text)
    if not names:
        return text
    anyone = "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True))
    # Not inside a path, such as CLAUDE.md or .gemini/.
    named = rf"(?<![\w./-])(?:{anyone})(?![\w/-]|\.\w)"
    return re.sub(named, "[a model]", text, flags=re.IGNORECASE)
