"""How every transcript shows what was asked."""

from ...models.base import clip, one_line
from ..prompting.templates import excerpt
from .markdown import inline, quoted

_TITLE_CHARS = 150


CONTEXT_BYTES = 4_000


def title(question: str) -> str:
    return f"# {inline(clip(one_line(question), _TITLE_CHARS))}"


def context_paragraph(context: str) -> str:
    return context and f"Context:\n\n{quoted(excerpt(context, CONTEXT_BYTES))}"
