"""Takes a Markdown page apart: its front matter, its title, and each paragraph's headings."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, cast

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from ...models.base import clip, one_line
from .vocabulary import PARTS, Part, folded

HEADING_CHARS = 300
_PARSER = MarkdownIt("commonmark").enable("table")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_LITERAL = (
    r"\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|(?P<code>(?<!`)(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`))"
)
"""An escaped sign or a code span, neither of which holds any markup."""
_WORDS = re.compile(rf"{_LITERAL}|(?P<less>&lt;)")
_MARKUP = re.compile(
    rf"{_WORDS.pattern}|\*\*|!?\[(?P<link>(?:\\.|[^\\\[\]]){{0,500}})\]\([^()]{{0,500}}\)"
)
_UNSAID = re.compile(rf"(?P<kept>{_LITERAL})|<!--.{{0,500}}?-->|~~.{{0,500}}?~~")


class Block(NamedTuple):
    """A paragraph, an item of a list or a row of a table."""

    headings: tuple[str, ...]
    """Those that it stands under, the outermost first. The title is not among them."""
    part: Part | None
    """What the outermost heading that moot knows says that it is."""
    text: str
    depth: int
    """1 for an item of a list, and more for one inside it."""

    @property
    def own_part(self) -> Part | None:
        """What the heading just above it says."""
        return part_named(self.headings[-1]) if self.headings else None


def part_named(heading: str) -> Part | None:
    return PARTS.get(folded(heading))


def words(text: str) -> str:
    """As they were before they were escaped."""
    return _WORDS.sub(_meant, text)


def plain(text: str) -> str:
    """As `words`, on one line, and without bold type or the targets of links."""
    said = _MARKUP.sub(lambda found: plain(found["link"] or "") or _meant(found), one_line(text))
    return one_line(said)


def _meant(found: re.Match[str]) -> str:
    return "<" if found["less"] else found["escaped"] or found["code"] or ""


def without_code(text: str) -> str:
    """With as many backticks in place of each code span, so that no pattern looks into one."""
    return _WORDS.sub(lambda found: "`" * len(found[0]) if found["code"] else found[0], text)


def front_matter_of(text: str) -> str:
    """As it was written, with the rules around it."""
    return found[0] if (found := _FRONT_MATTER.match(text)) else ""


def front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Its fields, and the rest of the page."""
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        # Every value stays text, so that a date or a "no" is read as it was written.
        loaded: Any = yaml.load(found[1], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        raise ValueError("its front matter is not valid YAML") from None
    pairs = cast(dict[str, Any], loaded).items() if isinstance(loaded, dict) else ()
    return {key.lower(): value for key, value in pairs}, text[found.end() :]


def outline(body: str) -> tuple[str, list[Block]]:
    """The title is the first heading, unless that names a part of a record."""
    title: str | None = None
    above: dict[str, str] = {}
    blocks: list[Block] = []
    for tag, text, depth in _pieces(_PARSER.parse(body)):
        if not tag:
            headings = tuple(above.values())
            blocks.append(Block(headings, _part_under(headings), text, depth))
        elif title is None and not part_named(plain(text)):
            title = plain(text)
        else:
            title = title or ""
            above = {outer: name for outer, name in above.items() if outer < tag}
            above[tag] = clip(plain(text), HEADING_CHARS)
            # "Decision: use Redis" is a heading that says it all.
            label, _, said = above[tag].partition(":")
            if said.strip() and len(above) == 1 and (part := part_named(label)):
                above[tag] = label
                blocks.append(Block((label,), part, said.strip(), 0))
    return title or "", blocks


def _part_under(headings: Sequence[str]) -> Part | None:
    for heading in headings:
        if part := part_named(heading):
            return part
    return None


def _pieces(tokens: Sequence[Token]) -> Iterator[tuple[str, str, int]]:
    """Each text, with its tag if it is a heading, and its depth in lists."""
    rows: list[list[str]] = []
    depth = 0
    for opening, token in pairwise(tokens):
        depth += opening.nesting * (opening.tag == "li")
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "table_close":
            yield from (("", line, 0) for line in _table_lines(rows))
            rows = []
        elif token.type == "inline":
            text = _UNSAID.sub(r"\g<kept>", token.content)
            if rows:
                rows[-1].append(text)
            else:
                yield opening.tag * (opening.type == "heading_open"), text, depth


def _table_lines(rows: list[list[str]]) -> list[str]:
    """As "Status: Approved", whether the labels run down the side or along the top."""
    labels = sum(part_named(cell) in ("status", "date") for cell in rows[0])
    if len(rows) == 2 and labels and (labels > 1 or len(rows[0]) > 2):
        rows = [list(column) for column in zip(*rows, strict=True)]
    return [
        f"{first.rstrip(':')}: {', '.join(rest)}" for first, *rest in rows if first or any(rest)
    ]
