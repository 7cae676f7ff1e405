"""Reads an architecture decision record, in the MADR or the Nygard form."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple, cast

import yaml
from markdown_it import MarkdownIt

from ...models.base import clip, one_line, storable
from ...models.debate.ballot import MAX_OPTION_CHARS

REASONS_CHARS = 8000

_PARSER = MarkdownIt("commonmark")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_LINK = re.compile(r"!?\[([^\[\]]{0,500})\]\([^()]{0,500}\)")
_CHOSEN = re.compile(r"chosen\s+options?\b[\s:]*", re.IGNORECASE)
_QUOTED = re.compile(
    r"""["\u201c]([^"\u201c\u201d]+)["\u201d](?=\s*(?:[,.;]|because|$))|'(.+?)'(?=,|\.?$)"""
)
_NUMBERS = re.compile(r"(?i)(?:option )?\d\d?(?:(?:,| and| &) (?:option )?\d\d?)*")
_DECISION = ("decision outcome", "decision", "decisions", "outcome", "proposal")


class Adr(NamedTuple):
    title: str
    status: str
    date: datetime | None
    options: list[str]
    chosen: str | None
    reasons: str
    supersedes: list[int]
    superseded_by: list[int]
    """Other records, by the number in their file's name."""
    written_for: str | None
    """The decision of which moot wrote this record."""


class _Block(NamedTuple):
    section: str
    """The heading above it, of the first two levels, in lower case."""
    heading: str
    text: str
    depth: int
    """1 for an item of a list, and more for one inside it."""


def read_adr(text: str) -> Adr:
    """Raises ValueError, with the cause, for a page that is no decision record."""
    fields, body = _front_matter(storable(text).replace("\xa0", " "))
    title, blocks = _outline(body)
    title = title or fields.get("title", "")
    stated = fields.get("status") or _field(blocks, "status")
    decided = [b.text for b in blocks if b.section in _DECISION or b.heading in _DECISION]
    if not title:
        raise ValueError("it has no title. Begin it with a heading")
    if not (stated or decided):
        raise ValueError("it has neither a status nor a Decision section, so it is not an ADR")
    listed = [b for b in blocks if "considered options" in (b.section, b.heading) and b.depth == 1]
    options = [clip(_unquoted(_plain(block.text)), MAX_OPTION_CHARS) for block in listed]
    said = [block.text for block in blocks if block.section not in ("", "status")]
    links = "\n".join([stated, *(b.text for b in blocks if b.section in ("", "status", "links"))])
    status = re.search(r"on hold|[^\W\d_]+", _plain(stated).lower())
    return Adr(
        title=title,
        status=status[0].replace("superceded", "superseded") if status else "",
        date=_date(fields.get("date") or _field(blocks, "date")),
        options=options,
        chosen=_chosen(decided, options),
        reasons=clip("\n".join(map(_plain, dict.fromkeys([*decided, *said]))), REASONS_CHARS),
        supersedes=_references(links, "super[sc]edes"),
        superseded_by=_references(links, "super[sc]eded"),
        written_for=fields.get("moot"),
    )


def _front_matter(text: str) -> tuple[dict[str, str], str]:
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        # Every value stays text, so that a date or a "no" is read as it was written.
        loaded: Any = yaml.load(found[1], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        raise ValueError("its front matter is not valid YAML") from None
    pairs = cast(dict[str, Any], loaded).items() if isinstance(loaded, dict) else ()
    fields = {key.lower(): one_line(value) for key, value in pairs if isinstance(value, str)}
    return fields, text[found.end() :]


def _outline(body: str) -> tuple[str, list[_Block]]:
    title = section = heading = ""
    blocks: list[_Block] = []
    tokens = _PARSER.parse(body)
    for opening, token in zip(tokens, tokens[1:], strict=False):  # noqa: RUF007
        if token.type != "inline":
            continue
        text = re.sub(r"<!--.{0,500}?-->", "", token.content)
        if opening.type != "heading_open":
            blocks.append(_Block(section, heading, text, token.level // 2))
            continue
        name = _plain(text).lower().strip(": ").lstrip("0123456789. ")
        if not (title or section) and name not in ("status", "context", *_DECISION):
            title = _plain(text) if "context and" not in name else ""
        if title != _plain(text):
            heading = name
            section = name if opening.tag in ("h1", "h2") or not section else section
    return title, blocks


def _field(blocks: list[_Block], name: str) -> str:
    """From a section of that name, or a line such as "* Status: accepted" or a table's row."""
    if own := [block.text for block in blocks if block.heading == name]:
        return own[0]
    line = re.compile(rf"^[\s|]*{name}\s*[:|]\s*(\S.*)", re.IGNORECASE | re.MULTILINE)
    found = (line.search(re.sub(r"\*|__", "", block.text)) for block in blocks if not block.section)
    return next((each[1] for each in found if each), "")


def _date(text: str) -> datetime | None:
    """Year first, or with the month's name. In 01/02/2024 the day cannot be told from the month."""
    if found := re.search(r"([12]\d{3})[-/.](\d\d?)[-/.](\d\d?)", text):
        text = "-".join(found.groups())
    for form in ("%Y-%m-%d", "%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y"):
        with suppress(ValueError):
            return datetime.strptime(text.strip(), form).replace(tzinfo=UTC)
    return None


def _chosen(decided: list[str], options: list[str]) -> str | None:
    """MADR names its choice. In other records it is the first sentence of the decision."""
    text = "\n".join(map(_plain, decided))
    if named := _CHOSEN.search(text):
        text = text[named.end() :]
    text = text.partition("\n")[0]
    if quoted := _QUOTED.match(text):
        choice = quoted[1] or quoted[2]
    else:
        ending = r",? because\b|" * bool(named) + r"(?<!\bi\.e)(?<!\be\.g)\.(?: |$)"
        choice = _unquoted(re.split(ending, text)[0].strip(" ,:"))
    if _NUMBERS.fullmatch(choice):
        picked = [int(number) for number in re.findall(r"\d+", choice)]
        if all(1 <= number <= len(options) for number in picked):
            choice += f": {'; '.join(options[number - 1] for number in picked)}"
    return clip(choice, MAX_OPTION_CHARS) or None


def _references(text: str, verb: str) -> list[int]:
    """Of a link, the number in its file's name. Otherwise the first after the verb."""
    numbers: list[int] = []
    for rest in re.findall(rf"(?i)\b{verb}\b(.{{0,300}})", text):
        linked = re.search(r"\]\((?:[^()]*/)?[^\d()/]*(\d{1,6})[^()/]*\)", rest)
        if found := linked or re.match(
            r"(?i)[\s:\[]*(?:by)?[\s:\[]*(?:adr)?[-\s#]*(\d{1,6})", rest
        ):
            numbers.append(int(found[1]))
    return list(dict.fromkeys(numbers))


def _plain(text: str) -> str:
    unescaped = re.sub(r"\\([^\w\s])", r"\1", _LINK.sub(r"\1", text).replace("**", ""))
    return one_line(unescaped)


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(r'"[^"]+"', text) else text
