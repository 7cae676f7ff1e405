"""Renders a model's text as HTML in which nothing that it wrote can act, and nothing is lost.

Models write Markdown, but also code and paths that they do not mark as such. So a sign is taken as
markup only where it can hardly be anything else: backslashes, underscores, entities and line breaks
stay as typed. If the parser would still drop a letter, the whole text is shown as typed.

Each block takes the direction of most of its words. A browser would go by the first letter, which
in a Hebrew or Arabic argument is often that of a product's name.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import get_args

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from ...deliberation.debate.views.phrases import reason_words
from ...models.base import one_line, printable
from ...models.call import Reason

PARSED_CHARS = 100_000
"""A longer text is shown as it was typed, so that no reply can make a page slow."""

_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_CODE = re.compile(r"`[^`\n]+`")
_WORD = re.compile(r"[^\W\d_]\S*")
_RTL = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RTL_LETTER = re.compile(f"[{_RTL}]")
_IN_A_NAME = re.compile(r"[A-Za-z0-9/\\.]\Z")
_PIECES = re.compile(
    rf"""(?P<code>`[^`]+`)
    | (?<!\w)"(?P<quoted>.{{1,500}}?)"(?!\w)
    | (?P<rtl>[{_RTL}]+(?:\ [{_RTL}]+)*)
    | (?P<reason>\b(?:{"|".join(get_args(Reason))})\b(?=[):]))""",
    re.VERBOSE,
)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_WEB_ADDRESS.match(url))


def _parser(*without: str, breaks: bool = True) -> MarkdownIt:
    # Without the rule for images, one is a link. Without that for references, none is hidden.
    options = {"html": False, "breaks": breaks, "maxNesting": 50}
    return _Parser("js-default", options).disable(["image", "reference", *without])


_FILE = _parser(breaks=False)
_REPLY = _parser("escape", "entity")
_INLINE = _parser("escape", "entity", "link", "autolink")  # It may stand in a link of the page's.


def prose(text: str) -> Markup:
    """Any field that a model wrote, from a word to a page."""
    return _block_of(text, _REPLY)


def document(text: str) -> Markup:
    """A Markdown file, such as an ADR, whose author meant its escapes and wrapped its lines."""
    return _block_of(text, _FILE)


def _block_of(text: str, parser: MarkdownIt) -> Markup:
    text = printable(text)
    html = _rendered(text, parser) if len(text) <= PARSED_CHARS else None
    shown = typed(text) if html is None else Markup(html)
    return Markup('<div class="prose">{}</div>').format(shown)


def typed(text: str) -> Markup:
    """Letter for letter. A browser drops the line break that follows the tag."""
    return Markup('<pre dir="{}">\n{}</pre>').format(_direction(text), printable(text))


def phrase(text: str) -> Markup:
    """A model's words within a line of the page's own, whose order they cannot disturb."""
    return Markup('<bdi dir="{}">{}</bdi>').format(_direction(text), _inline(one_line(text)))


def sentence(text: str) -> Markup:
    """A sentence of moot's own, in which a model's words may be quoted."""
    pieces: list[str] = []
    end = 0
    for found in _PIECES.finditer(text):
        pieces += [text[end : found.start()], _piece(found)]
        end = found.end()
    return Markup("").join([*pieces, text[end:]])


def _piece(found: re.Match[str]) -> str:
    match found.lastgroup:
        case "code":
            return _inline(found[0])
        case "quoted":
            return Markup('"{}"').format(phrase(found["quoted"]))
        case "rtl":
            return phrase(found[0])
        case _:
            return reason_words(found[0])


def _inline(text: str) -> Markup:
    tokens = _INLINE.parseInline(printable(text))
    _keep_signs(tokens[0].children or [])
    return Markup(_INLINE.renderer.render(tokens, _INLINE.options, {}))


@lru_cache(maxsize=1024)  # A page that follows a run renders the same arguments every few seconds.
def _rendered(text: str, parser: MarkdownIt) -> str | None:
    """None if some of the text would be lost, as a table's surplus cells are."""
    lines = re.split(r"\r\n?|\n", text)
    blocks = _blocks(lines, parser)
    if _letters("".join(block.content + block.info for block in blocks)) < _letters(text):
        return None
    mixed = _RTL_LETTER.search(text)
    for block in blocks:
        if mixed and block.map and block.nesting > 0 and block.tag not in ("thead", "tbody", "tr"):
            block.attrSet("dir", _direction(" ".join(lines[slice(*block.map)])))
        if parser is _REPLY:
            _keep_signs(block.children or [])
        for token in (block, *(block.children or ())):
            _tame(token)
    return parser.renderer.render(blocks, parser.options, {})


def _blocks(lines: Sequence[str], parser: MarkdownIt) -> list[Token]:
    """A table would split its cell at the bar in `str | None`, unless that is escaped."""
    blocks = parser.parse("\n".join(lines))
    rows = {block.map[0] for block in blocks if block.type == "tr_open" and block.map}
    escaped = [
        _CODE.sub(lambda code: re.sub(r"(?<!\\)\|", r"\\|", code[0]), line) if n in rows else line
        for n, line in enumerate(lines)
    ]
    return blocks if escaped == lines else parser.parse("\n".join(escaped))


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _direction(text: str) -> str:
    words = _WORD.findall(_CODE.sub("", text)) if _RTL_LETTER.search(text) else []
    leftward = sum(bool(_RTL_LETTER.match(word)) for word in words)
    return "rtl" if words and 2 * leftward >= len(words) else "ltr"


def _keep_signs(tokens: Sequence[Token]) -> None:
    """Turn back into text the emphasis that is part of `__init__.py`, `2*3*4` or `src/*.py`."""
    literal: list[bool] = []
    before = ""
    for token in tokens:
        if token.tag in ("em", "strong"):
            if token.nesting > 0:
                literal.append("_" in token.markup or bool(_IN_A_NAME.search(before[-1:])))
            if literal[-1] if token.nesting > 0 else literal.pop():
                token.type, token.content = "text", token.markup
        elif token.type != "text" or token.content:
            before = token.content if token.type == "text" else ""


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
        case "list_item_open" if token.info:
            # Others cite a step by the number that it was given.
            token.attrSet("value", token.info)
        case "fence":
            token.info = ""  # It would become a class name.
        case _:
            pass
