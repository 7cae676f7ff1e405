"""Take out what a reasoning model said to itself.

Reasoning may hold a vote that the model then discarded, so none of it may be counted or passed
on. Yet a debate about prompts speaks of the very same markers, and must lose nothing. The reply is
read once, from left to right:

- In the answer, a marker counts unless it is in code or JSON (verbatim.py), or has its place in a
  sentence. That is judged by the spacing and punctuation around it, and not by any one language.
- In the reasoning, code protects nothing: it ends at the next closing marker, or with the reply.
- A closing marker with no opening one ends reasoning that the chat template began. This also
  mends a block that was ended too soon, by a closing marker that the reasoning only spoke of.

The markers themselves are rows in thinking_forms.py.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass

from .thinking_forms import FORMS, UNMARKED, WRAPPERS
from .verbatim import Stretch, Verbatim

_ROLES = ("opens", "closes", "answers", "ends", "noise")
_STOPS = ("closes", "answers", "ends")
_SHORT_EXAMPLE = 40  # characters between two markers, as in "<think> ... </think>"
_NEARBY = 8


def _any_marker(role: str) -> str:
    markers = (getattr(form, role) for form in FORMS.values())
    return f"(?P<{role}>{'|'.join(filter(None, markers))})"


# The look-ahead spares trying every row at every character.
_MARKER = re.compile(rf"(?=[<\[\u25c1]|to=)(?:{'|'.join(map(_any_marker, _ROLES))})")
_UNMARKED = re.compile(rf"\s*+(?:{'|'.join(UNMARKED.values())})", re.DOTALL)
_WRAPPER = re.compile(rf"\s*+<({'|'.join(WRAPPERS)})>")
_QUOTES = ("``", '""', "''", "**", "()", "\u201c\u201d", "\u2018\u2019", "\u00ab\u00bb")
_AFTER_SENTENCE = re.compile(r"(?:\n\ufeff?|(?<!\d)\.|[!?}\]\u3002\uff01\uff1f]|\S>)[ \t]*\Z")
_AFTER_WORD = re.compile(r"[\w,:|*+>/-] \Z|[(\uff08]\Z")
_PUNCTUATION = re.compile(r"[,;:)/\u2026\u3001\u3002\uff09\uff0c]|\.(?!\w)| \|")


@dataclass(frozen=True)
class _Marker:
    role: str
    start: int
    end: int
    before: str
    after: str
    """A few characters on each side. The reply's edges count as line breaks."""

    @property
    def is_quoted(self) -> bool:
        return self.before[-1] + self.after[0] in _QUOTES

    @property
    def ends_line(self) -> bool:
        return self.after.lstrip(" \t\r").startswith("\n")

    @property
    def sentence_goes_on(self) -> bool:
        is_word = self.after[0] == " " and self.after[1].islower()
        return is_word or bool(_PUNCTUATION.match(self.after))

    @property
    def follows_word(self) -> bool:
        # Scripts that have no letter case mostly have no spaces either.
        unspaced = all(
            c.isalpha() and c.lower() == c.upper() for c in (self.before[-1], self.after[0])
        )
        return unspaced or bool(_AFTER_WORD.search(self.before))

    @property
    def is_surely_prose(self) -> bool:
        return self.is_quoted or (self.follows_word and self.sentence_goes_on)

    @property
    def may_be_prose(self) -> bool:
        if self.is_quoted:
            return True
        if self.before[-1] in ".!?}":
            return False
        return self.sentence_goes_on or (self.follows_word and not self.ends_line)


def without_thinking(text: str) -> str:
    """The answer alone. A reply that holds no reasoning or control token comes back as it is."""
    if unmarked := _UNMARKED.match(text):
        text = text[unmarked.end() :]
    markers = [_marker(text, found) for found in _MARKER.finditer(text)]
    return _unwrapped(_Reply(text, markers).answer() if markers else text)


def _marker(text: str, found: re.Match[str]) -> _Marker:
    start, end = found.span()
    before, after = text[max(start - _NEARBY, 0) : start], text[end : end + _NEARBY]
    edge = "\n" if start <= _NEARBY else ""
    return _Marker(found.lastgroup or "", start, end, edge + before, f"{after}\n\n")


def _unwrapped(answer: str) -> str:
    if not (wrapper := _WRAPPER.match(answer)):
        return answer
    inner, closing = answer[wrapper.end() :].rstrip(), f"</{wrapper[1]}>"
    if inner.endswith(closing):
        return inner.removesuffix(closing)
    cut_off = closing not in inner and not inner.startswith(" ")
    return inner if cut_off else answer


class _Reply:
    def __init__(self, text: str, markers: list[_Marker]) -> None:
        self._text, self._markers = text, markers
        self._verbatim = Verbatim(text)
        stops = [n for n, one in enumerate(markers) if one.role in _STOPS and not one.is_quoted]
        self._stops = stops
        self._clear_stops = [n for n in stops if not markers[n].is_surely_prose]
        self._last_word = len(text.rstrip())

    def answer(self) -> str:
        kept: list[str] = []
        spoken_from, index, answered = 0, 0, False
        while index < len(self._markers):
            marker = self._markers[index]
            if not self._counts(index):
                index += 1
                continue
            if marker.role == "answers" and not answered:
                kept, answered = [], True
            elif marker.role != "closes" or self._trails_an_answer(marker, spoken_from):
                kept.append(self._text[spoken_from : marker.start])
            if marker.role == "opens":
                if (stop := self._end_of_reasoning(index)) is None:
                    return _joined(kept)
                index, marker = stop, self._markers[stop]
            spoken_from, index = marker.end, index + 1
            self._verbatim.restart(spoken_from)
        return _joined([*kept, self._text[spoken_from:]])

    def _trails_an_answer(self, marker: _Marker, spoken_from: int) -> bool:
        """Some models close their reasoning once more, after their last word."""
        return spoken_from > 0 and marker.end >= self._last_word

    def _end_of_reasoning(self, opening: int) -> int | None:
        for stops in (self._clear_stops, self._stops):
            if (later := bisect_right(stops, opening)) < len(stops):
                return stops[later]
        return None

    def _counts(self, index: int) -> bool:
        """Whether a marker that is met in the answer is used, and not just shown or spoken of."""
        marker = self._markers[index]
        stretch = self._verbatim.at(marker.start)
        if marker.role == "opens":
            return stretch is None and self._opens(index)
        if marker.may_be_prose or self._ends_an_example(index, stretch):
            return False
        # Reasoning that the template began may have left a fence or a backtick open.
        return stretch is None or (stretch.accidental and marker.role in ("closes", "answers"))

    def _opens(self, index: int) -> bool:
        marker = self._markers[index]
        if marker.is_quoted:
            return False
        following = self._markers[index + 1 : index + 2]
        is_closed = any(one.role in _STOPS and not one.may_be_prose for one in following)
        if not _AFTER_SENTENCE.search(marker.before):
            return is_closed and marker.ends_line
        return is_closed or not marker.sentence_goes_on

    def _ends_an_example(self, index: int, stretch: Stretch | None) -> bool:
        """Whether it pairs with an opening marker that was only shown."""
        if index == 0 or self._markers[index - 1].role != "opens":
            return False
        opening, marker = self._markers[index - 1 : index + 1]
        if opening.is_quoted:
            return False
        if stretch:
            return opening.start >= stretch.start
        between = self._text[opening.end : marker.start]
        is_named = between.startswith(" ") and len(between) > _SHORT_EXAMPLE
        return "\n" not in between and not is_named


def _joined(pieces: list[str]) -> str:
    return "\n".join(filter(None, pieces))
