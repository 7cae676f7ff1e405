"""Compare two wordings of an option. A missed join costs a round; a false one, the verdict."""

import re
from functools import lru_cache

from .opposition import negation, opposites, reversal
from .quantities import clash
from .tokens import stems, tidy, words

_CASE_DECIDES = re.compile(r"((?<!\S)-[A-Za-z]{1,3}\b|(?<![A-Za-z])[KMGT]b\b)")
"""A short flag, as -d against -D, and bits against bytes."""
_ONLY_ENGLISH = {"the", "be", "must", "should", "and", "with", "before", "first", "are", "to"}
_IDLE_OPENERS = stems("please just simply")
_IDLE_CLOSERS = stems("approach option solution strategy it")


@lru_cache(maxsize=4096)
def canonical(text: str) -> str:
    """A key that ignores case, spacing, surrounding markup, a full stop and leading filler."""
    parts = _CASE_DECIDES.split(tidy(text))
    key = "".join(part if at % 2 else part.casefold() for at, part in enumerate(parts))
    key = re.sub(r"(?<=[<>=]) (?=\d)|(?<=\d) (?=[^\W\d]|%)", "", key)
    return key or text.strip() or text[:1]


def alike(a: str, b: str) -> bool:
    """Whether they differ only in inflection, abbreviation or words that decide nothing."""
    if canonical(a) == canonical(b):
        return True
    deciding = _deciding_words(a)
    return bool(deciding) and deciding == _deciding_words(b) and not conflict(a, b)


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[str, ...]:
    """Kept, because a count compares every wording with every other."""
    return tuple(words(text))


def _deciding_words(text: str) -> list[str]:
    said = list(_words(text))
    if said and said[0] in _IDLE_OPENERS:
        del said[0]
    return said[:-1] if said and said[-1] in _IDLE_CLOSERS else said


def conflict(a: str, b: str) -> str | None:
    """Why the two must never be joined, whoever says that they mean the same."""
    if canonical(a) == canonical(b):
        return None
    if canonical(a).casefold() == canonical(b).casefold():
        return "letter case that decides"
    words_a, words_b = list(_words(a)), list(_words(b))
    if kind := clash(words_a, words_b):
        return f"different {kind}"
    if opposites(words_a, words_b):
        return "opposite words"
    if negation(words_a, words_b):
        return "a negation"
    return "a reversed direction" if reversal(words_a, words_b) else None


def reads_as_english(text: str) -> bool:
    """Whether `conflict` can be expected to see a negation in it."""
    return text.isascii() and not _ONLY_ENGLISH.isdisjoint(text.casefold().split())
