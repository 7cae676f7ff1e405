"""The part of a text that is measured."""

from ...models.base import storable

MAX_CHARS = 32_000


def bounded(text: str) -> str:
    """The whole text up to MAX_CHARS. Of a longer one, its opening and its conclusion."""
    text = text.strip()
    if len(text) > MAX_CHARS:
        text = f"{text[: MAX_CHARS // 2]}\n{text[-MAX_CHARS // 2 :]}"
    return storable(text)
