"""Reads an architecture decision record, however its team keeps it.

reStructuredText and AsciiDoc are first turned into Markdown, so that there is one reader, and one
form for the viewer to show. The page is taken apart into blocks under headings (outline.py), and a
table of words says which heading is the status, the decision and so on (vocabulary.py). A page is a
record if it has a title, and a status or a decision. What cannot be told, such as the choice under
a heading that moot does not know, is left empty: the record's words are kept all the same.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import takewhile
from typing import Any, NamedTuple, cast

from ...models.base import clip, one_line, storable
from ...models.decision import Case, Decision, Record
from .asciidoc import from_asciidoc
from .choice import choice_of, options_of
from .dates import days_meant, year_first
from .outline import Block, front_matter, front_matter_of, outline, part_named, plain
from .own import own_record
from .rst import from_rst
from .vocabulary import DAY_FIRST, NOT, STATUS, STATUSES, SUPERSEDED_BY, SUPERSEDES, Part, folded

REASONS_CHARS = 8000
PAGE_CHARS = 100_000
FORMATS: dict[str, Callable[[str], str]] = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), str),
    ".rst": from_rst,
    **dict.fromkeys((".adoc", ".asciidoc"), from_asciidoc),
}
"""What makes Markdown of a file, by the ending of its name."""

_ID = re.compile(r"\w[\w.:-]{0,99}")
_CASE_BLOCKS = 6
_CASE_CHARS = 600
_FIELD = re.compile(r"^[ \t|>]*([^:|\uff1a\n]{1,30})[:|\uff1a]\s*(\S.*)", re.MULTILINE)
_VERB = re.compile(rf"\b(?:({SUPERSEDED_BY})|{SUPERSEDES})\b", re.IGNORECASE)
_REFERENCE = re.compile(
    r"\]\(<?([^()#>]{1,300})|^[\s:|*\[]{0,9}(?:(?:l'|by )?[a-z]{0,3}[-\s#]{0,3})(\d[\w.-]*\w|\d)",
    re.IGNORECASE,
)


class Adr(NamedTuple):
    title: str
    status: str
    """In English, if moot knows the word."""
    date: datetime | None
    options: list[str]
    chosen: str | None
    reasons: str
    cases: list[Case]
    page: str
    supersedes: list[str]
    superseded_by: list[str]
    """Other records, each by a link's target, a file's name or a number."""
    written_for: str | None
    """The decision of which moot wrote this record."""
    own: Record | None
    """That decision and its outcomes, as this page tells them."""
    files: list[str]
    unread_date: str
    """A date that it gives, but which could not be read, or could be read in two ways."""

    def decision(self, decision_id: str, path: str, undated: datetime) -> Decision:
        """The decision that it records, in no project as yet."""
        label = f"ADR, {self.status}" if self.status else "ADR"
        return Decision(
            id=decision_id,
            run_id=None,
            question=self.title,
            timestamp=self.date or undated,
            headline=f"{label}: {clip(self.chosen, 160)}" if self.chosen else f"{label}.",
            outcome=None,
            winning_option=self.chosen,
            consensus=self.reasons,
            participants=[],
            rounds=0,
            status=self.status,
            options=self.options,
            cases=self.cases,
            page=self.page,
            files=self.files,
            written_for=self.written_for,
            source="adr",
            source_path=path,
        )


def read_adr(text: str, suffix: str = ".md") -> Adr:
    """Raises ValueError, with the cause, for a page that is no decision record."""
    text = storable(text).replace("\xa0", " ").replace("\u202f", " ")
    front, body = front_matter(text)
    fields = {key: one_line(value) for key, value in front.items() if isinstance(value, str)}
    body = FORMATS[suffix.lower()](body)
    title, blocks = outline(body)
    title = title or fields.get("title", "")
    opening = [
        *(Block((), None, f"{key}: {value}", 0) for key, value in fields.items()),
        *takewhile(lambda block: block.part in (None, "status", "date", "links"), blocks),
    ]
    bare = [block.text for block in opening if folded(block.text) in STATUSES]
    stated = _stated("status", opening, blocks) or bare
    decided = _under("decision", blocks) or [
        Block((), "decision", said, 0) for said in _labelled("decision", opening)
    ]
    if not title:
        raise ValueError("it has no title. Begin it with a heading")
    if not (stated or decided):
        raise ValueError("it has neither a status nor a Decision section, so it is not an ADR")
    if _is_template(title, stated):
        raise ValueError("it is a template")
    options = options_of(blocks)
    chosen, further = choice_of(decided, list(options))
    said = [
        b for b in blocks if b.part not in ("status", "date") and (b.headings or not _is_field(b))
    ]
    links = [b.text for b in (*opening, *blocks) if not b.headings or b.part in ("status", "links")]
    dated = plain(next(iter(_stated("date", opening, blocks)), "")).strip("*_| ")
    day_first = any(folded(name) in DAY_FIRST for block in blocks for name in block.headings[:1])
    days = days_meant(dated, day_first=day_first)
    files = [path for key in ("scope", "affects", "files") for path in _paths(front.get(key))]
    written_for = fields["moot"] if _ID.fullmatch(fields.get("moot", "")) else None
    return Adr(
        title=title,
        status=_status(stated),
        date=min(days) if len(days) == 1 else year_first(plain(" ".join(stated[:1]))),
        options=list(options),
        chosen=chosen,
        reasons=clip(
            "\n".join(dict.fromkeys(plain(b.text) for b in decided + said)), REASONS_CHARS
        ),
        cases=_cases(chosen, further, options, blocks),
        page=clip((front_matter_of(text) + body).strip(), PAGE_CHARS),
        supersedes=_references(links, later=False),
        superseded_by=_references(links, later=True),
        written_for=written_for,
        own=own_record(front, body, blocks, files) if written_for else None,
        files=files,
        unread_date=dated if len(days) != 1 and re.search(r"\d", dated) else "",
    )


def _paths(value: object) -> list[str]:
    """From a list, or from a line with commas. An item may also be {pattern: src/**}."""
    if isinstance(value, str):
        return [path.strip() for path in re.split(r",(?![^{]*})", value) if path.strip()]
    items = cast(list[Any], value) if isinstance(value, list) else []
    named = (cast(Any, item).get("pattern") if isinstance(item, dict) else item for item in items)
    return [path for path in named if path and isinstance(path, str)]


def _under(part: Part, blocks: Sequence[Block]) -> list[Block]:
    """A subheading of that name counts only where no section has it."""
    return [b for b in blocks if b.part == part] or [b for b in blocks if b.own_part == part]


def _labelled(part: Part, blocks: Sequence[Block]) -> Iterator[str]:
    """From lines such as "* Status: accepted", and from a table's rows."""
    for block in blocks:
        for label, value in _FIELD.findall(re.sub(r"\*|__", "", block.text)):
            if part_named(label) == part:
                yield value


def _is_field(block: Block) -> bool:
    """Such as the date or the deciders, above the first section."""
    found = _FIELD.match(plain(block.text))
    return bool(found) and part_named(found[1]) in ("status", "date", None)


def _stated(part: Part, opening: Sequence[Block], blocks: Sequence[Block]) -> list[str]:
    section = [block.text for block in _under(part, blocks)]
    # A label under another heading, such as "Status history", does not outweigh its own section.
    own = [block for block in opening if block.part or not (section and block.headings)]
    return [*_labelled(part, own)][:1] or section


def _is_template(title: str, stated: Sequence[str]) -> bool:
    """Its title is a blank to fill in, or its status is still the list to choose from."""
    offered = re.split(r"[|/]", plain("".join(stated[:1])))
    statuses = {_status([each]) for each in offered if len(folded(each).split()) == 1}
    blank = re.fullmatch(r"(?:[\w -]{1,12}[.:] )?(?:\{[^{}]*\}|\[[^\[\]]*\]|<[^<>]*>)", title)
    return bool(blank and re.search("(?i)tit", title)) or len(statuses & {*STATUSES.values()}) > 2


def _status(stated: Sequence[str]) -> str:
    """Of ticked boxes or of dated lines the last counts, and otherwise the first line."""
    lines = [plain(line) for text in stated for line in text.splitlines()]
    ticked = [line[3:] for line in lines if line.lower().startswith("[x]")]
    history = [line for line in lines if _is_dated_status(line)]
    line = next(iter(ticked[-1:] or (history[1:] and history[-1:]) or lines), "")
    verb = _VERB.search(line)
    # "Accepted. Supersedes the rejected 7" is accepted, and a lone "Ersetzt" is superseded.
    if verb and not verb[1] and line[verb.end() :].strip(" ."):
        line = line[: verb.start()]
    words = folded(line)
    if not (known := STATUS.search(words)):
        return words.partition(" ")[0]
    denied = set(NOT).intersection(words[: known.start()].split())
    return f"not {STATUSES[known[0]]}" if denied else STATUSES[known[0]]


def _is_dated_status(line: str) -> bool:
    """It begins with the one or the other, unlike a sentence that happens to hold both."""
    says = STATUS.match if line.lstrip("-*([ ")[:1].isalpha() else STATUS.search
    return bool(year_first(line) and says(folded(line)))


def _cases(
    chosen: str | None, further: list[str], options: dict[str, list[str]], blocks: Sequence[Block]
) -> list[Case]:
    """Why it chose as it did, and then what it says of each other option."""
    why, context = ([plain(b.text) for b in _under(part, blocks)] for part in ("why", "context"))
    said = {chosen: [*why, *further, *options.get(chosen, []), *context]} if chosen else {}
    said |= {option: texts for option, texts in options.items() if option != chosen}
    return [
        Case(option=option, reasons=[clip(text, _CASE_CHARS) for text in texts[:_CASE_BLOCKS]])
        for option, texts in said.items()
        if texts
    ]


def _references(texts: Sequence[str], *, later: bool) -> list[str]:
    """What follows "superseded by" if `later`, and otherwise what follows "supersedes"."""
    found: list[str] = []
    for line in "\n".join(texts).splitlines():
        _, *parts = _VERB.split(line)
        for passive, rest in zip(parts[::2], parts[1::2], strict=True):
            if bool(passive) == later:
                named = _REFERENCE.findall(rest[:1000])
                found += [link for link, _ in named if link][:1] or [name for _, name in named]
    return list(dict.fromkeys(found))
