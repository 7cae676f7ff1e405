"""Which part of a prompt to mark for a provider's cache.

A provider bills a quarter more to keep what precedes a mark, and a tenth to read it again. It finds
it again only if a later prompt to the same seat begins with the same pieces. So each procedure puts
first what stays the same, and marks it only where that seat can be sent it again.
"""

from collections.abc import Mapping

from ...models.call import Prompt
from .templates import fill, placeholders

_LEAST_BYTES = 3_000
"""Providers keep nothing under about a thousand tokens."""


def fixed_length(template: str, fixed: Mapping[str, object]) -> int:
    """How much of the filled template precedes the first paragraph that needs another value."""
    start: list[str] = []
    for paragraph in template.split("\n\n"):
        if placeholders(paragraph) - fixed.keys():
            break
        start.append(paragraph)
    return len(fill("\n\n".join(start), **fixed))


def marked(prompt: Prompt, offset: int) -> Prompt:
    """With one more breakpoint, if what precedes it is worth keeping."""
    size = len(f"{prompt.system}{prompt.text[:offset]}".encode())
    if offset <= max(prompt.breakpoints, default=0) or not (size >= _LEAST_BYTES or prompt.images):
        return prompt
    return prompt.model_copy(update={"breakpoints": (*prompt.breakpoints, offset)})
