"""Tell where a reply shows text as it is: in a code fence, indented code, a code span or JSON.

A Markdown parser will not do, because a reply is not one document. Reasoning may stop in the
middle of a fence, and what follows it starts afresh. So the delimiters are found once, and
`Verbatim` walks over them, forwards only, and can be told to forget what is open.
"""

import re
from collections import deque
from dataclasses import dataclass
from typing import Literal

_DELIMITER = re.compile(
    # A fence may follow or precede a marker on its line.
    r"(?:^[ \t>]*+(?:(?:[-*+]|\d{1,3}[.)]) ++)?|(?<=[>\]\u25b7]))"
    r"(?P<fence>`{3,}+|~{3,}+)(?P<info>[^`<\[\u25c1\n]{0,200}+)(?!`)"
    r"|^(?P<indent> {4}|\t)(?=[ \t]*+(?P<item>(?:[-*+]|\d{1,3}[.)]) )?(?P<line>[^\n]*+))"
    r"|(?P<ticks>`++)"
    r"|[{\[,:]\s*+(?=(?P<string>\"(?:[^\"\\\n]|\\.)*+\")\s*+[,:}\]])"
    r"|(?P<newline>\n)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Stretch:
    kind: Literal["fence", "indent", "span", "string"]
    start: int
    end: int
    accidental: bool = False
    """It may have been left open: the delimiters after its start pair up without it."""


class Verbatim:
    def __init__(self, text: str) -> None:
        self._text = text
        delimiters = list(_DELIMITER.finditer(text))
        self._spans = _spans(delimiters)
        self._ahead = deque(found for found in delimiters if not found["newline"])
        self._fences = deque(found for found in delimiters if found["fence"])
        self._ends_in_fence = text.rstrip().endswith("```")
        self._fence = ""
        self._stretch: Stretch | None = None
        self._began = 0

    def at(self, position: int) -> Stretch | None:
        """The stretch that holds `position`, which must not be less than on the last call."""
        while self._ahead and self._ahead[0].start() < position:
            self._take(self._next())
        return self._stretch if self._stretch and position < self._stretch.end else None

    def restart(self, position: int) -> None:
        """Read on from here as if nothing came before."""
        while self._ahead and self._ahead[0].start() < position:
            self._next()
        self._fence, self._stretch, self._began = "", None, position

    def _next(self) -> re.Match[str]:
        if self._ahead[0]["fence"]:
            self._fences.popleft()
        return self._ahead.popleft()

    def _take(self, found: re.Match[str]) -> None:
        start = found.start()
        if self._fence:
            if found["fence"]:
                self._take_inner_fence(found)
        elif self._stretch and start < self._stretch.end:
            return
        elif found["fence"]:
            self._open_fence(found)
        elif found["indent"]:
            self._stretch = Stretch("indent", start, found.end("line"), bool(found["item"]))
        elif found["string"]:
            self._stretch = Stretch("string", start, found.end("string") - 1)
        else:
            self._stretch = self._spans.get(start)

    def _open_fence(self, found: re.Match[str]) -> None:
        start, end = found.start(), len(self._text)
        if self._wraps_the_reply(found):
            self._stretch = Stretch("fence", start, end)
            return
        last_is_closed = not (self._fences and self._fences[-1]["info"].strip())
        self._fence = found["fence"]
        self._stretch = Stretch("fence", start, end, len(self._fences) % 2 == 0 and last_is_closed)

    def _wraps_the_reply(self, found: re.Match[str]) -> bool:
        """Models wrap a whole page in a fence that is no longer than the fences in it."""
        is_page = self._ends_in_fence and found["info"].strip() in ("markdown", "md")
        return is_page and self._stretch is None and found.start() - self._began < 10

    def _take_inner_fence(self, found: re.Match[str]) -> None:
        assert self._stretch
        if found["fence"].startswith(self._fence) and not found["info"].strip():
            self._fence, self._stretch = "", None
        else:
            self._stretch = Stretch("fence", self._stretch.start, self._stretch.end)


def _spans(delimiters: list[re.Match[str]]) -> dict[int, Stretch]:
    """The span that each run of backticks would open: up to the next such run on its line."""
    spans: dict[int, Stretch] = {}
    later: dict[str, list[int]] = {}
    for found in reversed(delimiters):
        if "\n" in found[0]:
            later = {}
        elif found["ticks"]:
            ends = later.setdefault(found["ticks"], [])
            if ends:
                spans[found.start()] = Stretch("span", found.start(), ends[-1], len(ends) % 2 == 0)
            ends.append(found.end())
    return spans
