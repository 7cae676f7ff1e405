"""Changes the status in a record's file, or adds an outcome, and keeps every other byte.

Teams write a status in many ways, and read.py knows them all. So each word that might be the status
is changed in turn, until the reader finds the new status and all else as it was.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import PurePath
from urllib.parse import quote

from ...models.decision import IN_FORCE
from ...models.decoding import encoding_of, text_of
from .outline import plain
from .read import Adr, read_adr
from .vocabulary import STATUS, SUPERSEDED_BY, folded

_TRIES = 50
_LINKS = {".rst": "`{} <{}>`_", ".adoc": "link:{1}[{0}]", ".asciidoc": "link:{1}[{0}]"}
_LINK = (
    r"\[[^\]\n]*\]\([^)\n]*\)|`[^`\n]*`_+|(?:link|xref):\S*\[.*?\]"
    r"|(?:adr )?[\w./-]*\d[\w/-]*(?:\.\w+)?"
)
_WORD = re.compile(rf"(?i)(?:{SUPERSEDED_BY})(?::? +(?:{_LINK}))?|on hold|en cours|[^\W\d_]+")
_FRONT_MATTER = re.compile(r"(?s)\ufeff?\s*---\s.*?\n(?:---|\.\.\.)\s")
_OUTCOME = re.compile(r"(?m)^[-*] Outcome on .*?(\r?\n)(?: +\S.*\n)*")

_Edit = tuple[int, int, str]
"""Where it starts and ends in the text, and what goes there."""


def restated(data: bytes, suffix: str, status: str, successor: str | None = None) -> bytes:
    """`successor` is a path from the file's folder. Raises ValueError if it cannot be done."""
    link = successor and quote(successor)
    form = _LINKS.get(suffix.lower(), "[{}]({})")
    words = f"{status} by {form.format(PurePath(link).stem, link)}" if link else status
    # A record may give its status twice: in front matter, and again below for people.
    if front := _FRONT_MATTER.match(_exact_text(data)):
        with suppress(ValueError):
            if _read(front.string[front.end() :], suffix).status:
                data = _restated_from(front.end(), data, suffix, words, link)
    return _restated_from(0, data, suffix, words, link)


def _restated_from(offset: int, data: bytes, suffix: str, words: str, link: str | None) -> bytes:
    text = _exact_text(data)[offset:]
    was, status = _read(text, suffix), words.partition(" ")[0]
    says_so = was.status in IN_FORCE if status == "accepted" else was.status == status
    if says_so and (not link or link in was.superseded_by):
        return data
    edits = _replacements(text, was, words) if was.status else _additions(text, was, words)
    for start, end, new in islice(edits, _TRIES):
        with suppress(ValueError):
            now = _read(text[:start] + new + text[end:], suffix)
            linked = link in now.superseded_by if link else not now.superseded_by
            if (now.status, now.title, now.chosen) == (status, was.title, was.chosen) and linked:
                return _spliced(data, (offset + start, offset + end, new))
    raise ValueError("moot cannot tell where its status is written")


def with_outcome(data: bytes, line: str) -> bytes:
    """A record of moot's, with one more line in its list of outcomes."""
    text = _exact_text(data)
    if not (listed := [*_OUTCOME.finditer(text)]):
        raise ValueError("it has no list of outcomes")
    if line in text:
        return data
    last = listed[-1]
    return _spliced(data, (last.end(), last.end(), line + last[1]))


def _spliced(data: bytes, edit: _Edit) -> bytes:
    (start, end, new), encoding = edit, _codec(data)
    text = _exact_text(data)
    before, through = (len(text[:at].encode(encoding, "surrogateescape")) for at in (start, end))
    return data[:before] + new.encode(encoding) + data[through:]


def adr_in(data: bytes, suffix: str) -> Adr:
    return _read(text_of(data), suffix)


def _exact_text(data: bytes) -> str:
    """Text that gives the same bytes again, even a stray one."""
    return data.decode(_codec(data), "surrogateescape")


def _codec(data: bytes) -> str:
    """One that takes a byte order mark for a character, and so writes none of its own."""
    encoding = encoding_of(data)
    if encoding in ("utf-16", "utf-32"):
        return encoding + ("-le" if data.startswith(b"\xff") else "-be")
    return encoding


def _read(text: str, suffix: str) -> Adr:
    return read_adr(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")), suffix)


def _replacements(text: str, was: Adr, words: str) -> Iterator[_Edit]:
    for found in _WORD.finditer(text):
        if STATUS.search(word := folded(found[0])) or word == was.status:
            first = words[0].upper() if found[0][0].isupper() else words[0]
            yield found.start(), found.end(), first + words[1:]


def _additions(text: str, was: Adr, words: str) -> Iterator[_Edit]:
    """A record with no status gets a line for it, below its title."""
    for gap in re.finditer(r"(\r?\n)[ \t]*\r?\n", text):
        if was.title in plain(text[: gap.end()]):
            yield gap.end(), gap.end(), f"Status: {words}{gap[1] * 2}"
