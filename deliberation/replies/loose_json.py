"""Read a JSON object as models write it, and say where it ends and whether it was finished.

Repair libraries close whatever was left open. moot has to know instead: "Approve" may be all
that arrived of "Approve only after a rewrite". So a string that never ends is read as None.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from ...models.base import storable

MAX_DEPTH = 20

_CLOSERS = {'"': '"', "'": "'", "\u201c": '\u201d\u201c"', "\u201d": "\u201d", "\u2018": "\u2019'"}
_QUOTE = "[\"'\u201c\u201d\u2018\u2019]"
_COMMENT = r"(?://|\#\ )[^\n]{0,200}\n"
_KEY = rf"""(?:"((?:[^"\\\n]|\\.){{0,200}})"|{_QUOTE}([\w -]{{1,80}}){_QUOTE}|(\w{{1,80}}))\s*+:"""

# Quotes go unescaped inside strings, so one ends its string only where the structure resumes.
_RESUMES = rf"[\s,]*+(?:[}}\]]|{_COMMENT}|{_QUOTE}?\w*+{_QUOTE}?\Z)|[ \t,]*+[\r\n]"
_RESUMES_IN = {
    "}": rf"{_RESUMES}|\s*+,\s*+{_KEY}|\s*+(?={_QUOTE}){_KEY}",
    "]": rf"{_RESUMES}|\s*+,\s*+(?:{_QUOTE}|[-\d{{\[]|true|false|null)",
}
_STRING_END = {
    (opener, bracket): re.compile(
        rf'(?<!\\)(?:\\\\)*+(?P<quote>[{closers}])(?={resumes})|\n(?=\{{\s*+")'
    )
    for opener, closers in _CLOSERS.items()
    for bracket, resumes in _RESUMES_IN.items()
}
_GAP = re.compile(rf"[\s,]*+(?:{_COMMENT}[\s,]*+){{0,20}}")
_NAME = re.compile(_KEY + r"\s*+")
_BARE = re.compile(r"(?:[^,{}\[\]\n/\"]|/(?!/)|(?<=\d),(?=\d)){1,600}")
_BARE_ITEM = re.compile(r"[^,{}\[\]\n]{1,600}")
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4})+|\\["\\/bfnrt\']')


@dataclass(frozen=True)
class LooseObject:
    fields: dict[str, object]
    end: int
    closed: bool


def read_object(text: str, start: int, limit: int, bare: Callable[[str], object]) -> LooseObject:
    """Read the object at `start`, up to `limit`. `bare` gives an unquoted word its value."""
    reader = _Reader(text, start + text.startswith("{", start), limit, bare)
    fields = reader.fields(depth=0)
    return LooseObject(fields, reader.at, closed=not reader.broken)


@dataclass
class _Reader:
    text: str
    at: int
    limit: int
    bare: Callable[[str], object]
    broken: bool = False

    def fields(self, depth: int) -> dict[str, object]:
        fields: dict[str, object] = {}
        while self._goes_on("}") and (name := self._take(_NAME, after_gap=True)):
            key = _ESCAPES.sub(_unescape, name[1] or name[2] or name[3] or "")
            value = self._value("}", depth)
            # Two values for one key are no value: either may be the one that was meant.
            fields[key] = value if fields.get(key, value) == value else None
        return fields

    def _items(self, depth: int) -> list[object]:
        items: list[object] = []
        while self._goes_on("]"):
            self._take(_GAP)
            items.append(self._value("]", depth))
        return items

    def _value(self, bracket: str, depth: int) -> object:
        first = self.text[self.at : min(self.at + 1, self.limit)]
        if first in _CLOSERS:
            return self._string(_STRING_END[first, bracket])
        if first in ("{", "[") and depth < MAX_DEPTH:
            self.at += 1
            return self.fields(depth + 1) if first == "{" else self._items(depth + 1)
        word = self._take(_BARE if bracket == "}" else _BARE_ITEM)
        return self.bare(word[0].strip()) if word else None

    def _string(self, ending: re.Pattern[str]) -> str | None:
        start = self.at + 1
        end = ending.search(self.text, start, self.limit)
        self.at = end.end() if end else self.limit
        if not end or not end["quote"]:
            self.broken = True
            return None
        return _ESCAPES.sub(_unescape, self.text[start : end.start("quote")])

    def _goes_on(self, bracket: str) -> bool:
        """Whether there is more to read before `bracket`, which is passed if it comes next."""
        if self.broken:
            return False
        at = self._past_gap()
        if self.text.startswith(bracket, at, self.limit):
            self.at = at + 1
            return False
        return True

    def _past_gap(self) -> int:
        gap = _GAP.match(self.text, self.at, self.limit)
        return gap.end() if gap else self.at

    def _take(self, pattern: re.Pattern[str], after_gap: bool = False) -> re.Match[str] | None:
        match = pattern.match(self.text, self._past_gap() if after_gap else self.at, self.limit)
        if match:
            self.at = match.end()
        else:
            self.broken = True
        return match


def _unescape(escape: re.Match[str]) -> str:
    return "'" if escape[0] == "\\'" else storable(json.loads(f'"{escape[0]}"'))
