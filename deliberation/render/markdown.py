"""Puts untrusted text into a Markdown page, where it stays text."""

import re
from collections.abc import Iterable, Sequence

from markdown_it import MarkdownIt

from ...models.base import one_line, paragraphs, printable

CODE_SPAN = re.compile(
    r"(?<!`)(?:(?P<ticks>``+)(?!`).+?(?<!`)(?P=ticks)|`[^`\s](?:[^`]*[^`\s])?`)(?!`)"
)
"""The only markup of a one-line field. A lone backtick with a space inside it opens nothing."""

_PARSER = MarkdownIt("commonmark")
_ACTIVE = {"heading_open", "html_block", "html_inline", "image"}
_PARSED_CHARS = 100_000
"""A longer reply is fenced unread, so that no reply can make writing the page slow."""

_MARKS = r"""
      ` | \\(?=[!-/:-@\[-`{-~]|$)                     # code, and an escape
    | (?<!\ )\* | \*(?!\ )                            # emphasis, but not 2 * 3
    | (?<!\ )_(?!_{0,9}[^\W_]) | (?<!\ )~ | ~(?=~|$)  # what could close emphasis or a deletion
    | (?<=\])\(                                       # a link or an image
    | <(?=[A-Za-z/!?]|[^\ <>]*@|$) | &(?=\#?\w+;)     # HTML, but not a <= b
    | ^[>\[] | ^[-+](?=-*(?:\ |$)) | ^\#(?=\#*(?:\ |$))  # what begins a block
    | (?<=\ )\#(?=\#*$)                               # what ends a heading
    # GitHub makes a link of a bare address, and would take an escape or a backtick into it.
    | (?: :(?=//) | (?<=www)\. ) (?! (?:[^\W_]|_[^\W_]|[-/.:?=&%\#@+,)"]){0,200} (?:\ |$) )
"""
_LIST_NUMBER = re.compile(r"^\d+(?=[.)](?: |$))")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}#{1,6}\s+(.*)")
_RULE = re.compile(r" {0,3}(?:=+|-+)\s*")
_CODE_OR_ACTIVE = re.compile(r"(`[^`]{1,500}`)|<|!(?=\[)|(?<=\]):")
_ENTITIES = {"<": "&lt;", "!": "&#33;", ":": "&#58;"}


def inline(text: str, also: str = "") -> str:
    """A one-line field: plain text, in which a code span stays one.

    People read these pages raw, so a sign is escaped only where it could be markup, or where it
    matches the pattern `also`. The result may follow another on its line, or stand in bold.
    """

    def escape(found: re.Match[str]) -> str:
        # Not every site's generator takes a backslash before "<" for an escape.
        return found["code"] or ("&lt;" if found[0] == "<" else f"\\{found[0]}")

    marks = "|".join(filter(None, [f"(?P<code>{CODE_SPAN.pattern})", f"(?x:{_MARKS})", also]))
    return _LIST_NUMBER.sub(r"\g<0>\\", re.sub(marks, escape, one_line(printable(text))))


def passage(text: str) -> str:
    """A field that may run to several lines, such as a question. Only then is it Markdown."""
    return quoted(text) if "\n" in text.strip() else _quote(inline(text).splitlines())


def quoted(text: str) -> str:
    """A model's own words, with its lists and code but none of its headings, HTML or images.

    A quotation ends all that was opened in it, so an unclosed fence cannot swallow the page.
    """
    lines = printable(text).strip().splitlines()
    if len(text) <= _PARSED_CHARS and _is_inert(quote := _quote(_disarmed(lines))):
        return quote
    return verbatim(text)


def verbatim(text: str) -> str:
    """Quoted, in a fence that the text cannot close."""
    return _quote(fenced(text).splitlines())


def document(text: str) -> str:
    """A model's own page, to end a file with. It keeps its headings, but no HTML or images."""
    text = printable(text).strip()
    if len(text) <= _PARSED_CHARS:
        for page in (text, "\n".join(_disarmed(text.splitlines(), headings=True))):
            if _is_inert(page, _ACTIVE - {"heading_open"}):
                return page
    return fenced(text)


def fenced(text: str) -> str:
    """Letter for letter."""
    text = printable(text).strip()
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join([f"{fence}text", *text.splitlines(), fence])


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells must already be `inline`. A bar would end its cell, even in a code span."""
    lines = (
        " | ".join(cell.replace("|", "\\|") for cell in row)
        for row in (head, ["---"] * len(head), *rows)
    )
    return "\n".join(f"| {line} |" for line in lines)


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def page(*sections: str) -> str:
    return paragraphs(*sections) + "\n"


def section(title: str, *parts: str, level: int = 2) -> str:
    """Empty if it has nothing to say."""
    return paragraphs(f"{'#' * level} {title}", *parts) if any(parts) else ""


def _quote(lines: Iterable[str]) -> str:
    return "\n".join(f"> {line}".rstrip() for line in lines)


def _disarmed(lines: Iterable[str], *, headings: bool = False) -> Iterable[str]:
    fence = ""
    for line in lines:
        mark = found[1] if (found := _FENCE.match(line)) else ""
        if fence or mark:
            closes = fence and mark.startswith(fence) and line.strip() == mark
            fence = "" if closes else fence or mark
            yield line
            continue
        line = _CODE_OR_ACTIVE.sub(lambda found: found[1] or _ENTITIES[found[0]], line)
        if headings:
            yield line
        elif heading := _HEADING.fullmatch(line):
            yield from ("", f"**{heading[1].strip('#* ')}**", "")
        elif _RULE.fullmatch(line):  # Straight under a line, it would make that a heading.
            yield from ("", line)
        else:
            yield line


def _is_inert(markdown: str, active: set[str] = _ACTIVE) -> bool:
    """The parser has the last word, since Markdown has more corners than `_disarmed` knows."""
    found: dict[str, object] = {}
    blocks = _PARSER.parse(markdown, found)
    tokens = [*blocks, *(child for block in blocks for child in block.children or [])]
    return not found.get("references") and not any(token.type in active for token in tokens)
