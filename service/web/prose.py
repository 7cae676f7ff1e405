"""Renders a model's Markdown as HTML in which nothing that the model wrote can act."""

import re
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from ...models.base import printable

PARSED_CHARS = 100_000
"""A longer text is shown as it was typed, so that no reply can make a page slow."""

_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_WEB_ADDRESS.match(url))


# Without the rule for images, one is a link. Without that for references, none is hidden.
_PARSER = _Parser("js-default", {"html": False, "maxNesting": 20}).disable(["image", "reference"])


@lru_cache(maxsize=256)  # A page that follows a run renders the same arguments every few seconds.
def _rendered(text: str) -> str:
    blocks = _PARSER.parse(text)
    for block in blocks:
        for token in (block, *(block.children or ())):
            _tame(token)
    return _PARSER.renderer.render(blocks, _PARSER.options, {})


def _tame(token: Token) -> None:
    token.attrs.pop("style", None)  # A table's alignment, which the page's policy would refuse.
    match token.type:
        case "heading_open" | "heading_close":
            # A model's "Verdict" must not pass for the page's own, to the eye or a screen reader.
            token.tag = "p"
            if token.nesting > 0:
                token.attrSet("class", "heading")
        case "link_open":
            token.attrs |= {"rel": "noopener noreferrer nofollow", "title": token.attrs["href"]}
        case "fence":
            token.info = ""  # It would become a class name.
        case _:
            pass


def prose(text: str) -> Markup:
    text = printable(text)
    if len(text) > PARSED_CHARS:
        return Markup('<div class="prose"><pre>{}</pre></div>').format(text)
    return Markup(f'<div class="prose">{_rendered(text)}</div>')
