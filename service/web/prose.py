"""Renders a model's text as HTML in which nothing that it wrote can act, and nothing is lost.

A one-line field is plain text. A whole reply is Markdown, but has code and paths that are not
marked as such. So a sign in it is markup only where it can hardly be anything else: backslashes,
underscores, entities and line breaks stay as typed. If the parser would still drop a letter, the
whole text is shown as typed.

Each block takes the direction of most of its words. A browser would go by the first letter, which
in a Hebrew or Arabic argument is often that of a product's name.
"""

import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from ...decision_graph.adr.outline import front_matter_of
from ...deliberation.render.markdown import CODE_SPAN
from ...models.base import one_line, printable

PARSED_CHARS = 100_000
"""A longer text is shown as it was typed, so that no reply can make a page slow."""

_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_CODE = re.compile(r"`[^`\n]+`")
_WORD = re.compile(r"[^\W\d_]\S*")
_RTL = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RTL_LETTER = re.compile(f"[{_RTL}]")
_IN_A_NAME = re.compile(r"[A-Za-z0-9/\\.]\Z")
_QUOTED = re.compile(r'(?<=(?<!\w)")[^"]+(?="(?!\w))')
_QUOTED_OR_RTL = re.compile(f"{_QUOTED.pattern}|[{_RTL}]+(?: [{_RTL}]+)*")


class _Parser(MarkdownIt):
    """It follows only web addresses, and the links to `pages`: the viewer's own, by file name."""

    def __init__(self, *, reply: bool, pages: Mapping[str, str] | None = None) -> None:
        super().__init__("js-default", {"html": False, "breaks": reply, "maxNesting": 50})
        # Without the rule for images, one is a link. Without that for references, none is hidden.
        self.disable(["image", "reference", *(["escape", "entity"] if reply else [])])
        self.reply, self._pages = reply, pages or {}

    def normalizeLink(self, url: str) -> str:
        file = posixpath.normpath(unquote(url.partition("#")[0]))
        return self._pages.get(file) or super().normalizeLink(url)

    def validateLink(self, url: str) -> bool:
        return bool(_WEB_ADDRESS.match(url)) or url in self._pages.values()


_REPLY = _Parser(reply=True)


@lru_cache(maxsize=1024)  # A page that follows a run renders the same arguments every few seconds.
def prose(text: str) -> Markup:
    """A whole reply."""
    return _block_of(text, _REPLY)


def passage(text: str) -> Markup:
    """A field that may run to several lines, such as a question. Only then is it Markdown."""
    if "\n" in text.strip():
        return prose(text)
    return Markup('<div class="prose"><p dir="{}">{}</p></div>').format(
        _direction(text), phrase(text)
    )


def document(text: str, pages: Mapping[str, str] | None = None) -> Markup:
    """A record, whose author meant its escapes and wrapped its lines. Its front matter is data."""
    front = front_matter_of(text)
    body = _block_of(text.removeprefix(front), _Parser(reply=False, pages=pages))
    return typed(front.strip()) + body if front else body


def _block_of(text: str, parser: _Parser) -> Markup:
    text = printable(text)
    html = _rendered(text, parser) if len(text) <= PARSED_CHARS else None
    shown = typed(text) if html is None else Markup(html)
    return Markup('<div class="prose">{}</div>').format(shown)


def typed(text: str) -> Markup:
    """Letter for letter. A browser drops the line break that follows the tag."""
    return Markup('<pre dir="{}">\n{}</pre>').format(_direction(text), printable(text))


def phrase(text: str) -> Markup:
    """A one-line field, or a sentence of moot's own: plain text, with only its code spans set off.

    It cannot disturb the order of the line that it stands in. Nor can an option that it quotes
    disturb its own order, so the words outside quotation marks decide which way it runs.
    """
    line = one_line(printable(text))
    if not _RTL_LETTER.search(line):
        return _isolated("ltr", _with_code(line))
    outside_code = CODE_SPAN.sub(lambda span: "." * len(span[0]), line)
    own_words = _QUOTED.sub("", outside_code)
    direction = _direction(own_words if _WORD.search(own_words) else outside_code)
    pieces: list[Markup] = []
    end = 0
    for found in (_QUOTED if direction == "rtl" else _QUOTED_OR_RTL).finditer(outside_code):
        inner = line[found.start() : found.end()]
        pieces.append(_with_code(line[end : found.start()]))
        pieces.append(_isolated(_direction(inner), _with_code(inner)))
        end = found.end()
    return _isolated(direction, Markup().join([*pieces, _with_code(line[end:])]))


def _isolated(direction: str, html: Markup) -> Markup:
    return Markup('<bdi dir="{}">{}</bdi>').format(direction, html)


def _with_code(line: str) -> Markup:
    def code(span: re.Match[str]) -> str:
        return f"<code>{span[0].strip('`').strip()}</code>"

    # Escaping leaves backticks and spaces alone, so it leaves the spans where they were.
    return Markup(CODE_SPAN.sub(code, escape(line)))


def _rendered(text: str, parser: _Parser) -> str | None:
    """None if some of the text would be lost, as a table's surplus cells are."""
    lines = re.split(r"\r\n?|\n", text)
    blocks = _blocks(lines, parser)
    if _letters("".join(block.content + block.info for block in blocks)) < _letters(text):
        return None
    mixed = _RTL_LETTER.search(text)
    for block in blocks:
        if mixed and block.map and block.nesting > 0 and block.tag not in ("thead", "tbody", "tr"):
            block.attrSet("dir", _direction(" ".join(lines[slice(*block.map)])))
        if parser.reply:
            _keep_signs(block.children or [])
        for token in (block, *(block.children or ())):
            _tame(token, reply=parser.reply)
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


def _tame(token: Token, *, reply: bool) -> None:
    token.attrs.pop("style", None)  # A table's alignment, which the page's policy would refuse.
    match token.type:
        case "heading_open" | "heading_close" if not reply:
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"  # Below the page's own two levels.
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
