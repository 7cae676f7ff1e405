"""Compare two wordings of an option. A missed join costs a round; a false one, the verdict."""

import re

from .marks import clash
from .opposition import negation, opposites, reversal
from .words import stems, tidy, words

CLOSE = 0.7
"""The least cosine, by all-MiniLM-L6-v2, at which two `alike` wordings are joined."""

_DECIDE_NOTHING = stems("please just simply approach option solution strategy it our")


def canonical(text: str) -> str:
    """A key that ignores case, spacing, surrounding markup, a full stop and leading filler."""
    key = re.sub(r"(?<=[<>=]) (?=\d)|(?<=\d) (?=[^\W\d]|%)", "", tidy(text).casefold())
    return key or text.strip() or text[:1]


def alike(a: str, b: str) -> bool:
    """Whether they differ only in inflection, abbreviation or words that decide nothing."""
    if canonical(a) == canonical(b):
        return True
    deciding_a, deciding_b = ([w for w in words(x) if w not in _DECIDE_NOTHING] for x in (a, b))
    return bool(deciding_a) and deciding_a == deciding_b and not conflict(a, b)


def conflict(a: str, b: str) -> str | None:
    """Why the two must never be joined, whoever says that they mean the same."""
    if canonical(a) == canonical(b):
        return None
    words_a, words_b = words(a), words(b)
    if kind := clash(words_a, words_b):
        return f"different {kind}"
    if opposites(words_a, words_b):
        return "opposite words"
    if negation(words_a, words_b):
        return "a negation"
    return "a reversed direction" if reversal(words_a, words_b) else None
