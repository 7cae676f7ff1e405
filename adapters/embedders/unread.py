"""Gives a vector to text that a model cannot read.

An English model sees Chinese as a row of unknown tokens and Russian as loose letters, so any two
texts in such a script come out nearly the same. Those words are therefore kept from the model.
Short runs of their characters are hashed into a vector of the model's width, which is near another
only where the two texts share their spelling. The two vectors are mixed by each part's share.

A model's vocabulary says which scripts it reads. It cannot say which languages, so a model that
reads the Latin script alone is taken to be English. It makes something of French or German, but
finds it all alike, and there meaning and spelling count half each.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ...models.wording.languages import FOREIGN_FILLER, spaced

SCRIPT_TOKENS = 1000
"""A vocabulary with fewer tokens in a script holds little more than its alphabet."""
_RUN = 4
_WORD = re.compile(r"[^\W\d_]+")
# Letters past the Latin blocks, with the vowel signs of India and South-East Asia.
_OTHER_WORD = re.compile(r"(?:[^\W\d\0-\u036f\u1e00-\u1eff]|[\u0900-\u109f])+")
_ENGLISH = frozenset("the and of to for with we should which what how our it that this be".split())  # noqa: SIM905


class Parted(NamedTuple):
    read: str
    unread: list[str]
    share: float
    """How much the unread words count, from 0 to 1."""


class Reader:
    """What one model can read. Its vocabulary is not looked at until some text needs it."""

    def __init__(self, vocabulary: Callable[[], Iterable[str]]) -> None:
        self._vocabulary = vocabulary

    @cached_property
    def _scripts(self) -> set[str]:
        counts = Counter(_script(token[-1]) for token in self._vocabulary() if token[-1:].isalpha())
        return {script for script, count in counts.items() if count >= SCRIPT_TOKENS}

    def part(self, text: str) -> Parted:
        unread: list[str] = []

        def set_aside(word: re.Match[str]) -> str:
            if _script(word[0][0]) in self._scripts:
                return word[0]
            unread.extend(spaced(word[0].casefold()).split() or [word[0]])
            return " "

        read = _OTHER_WORD.sub(set_aside, text)
        words = _WORD.findall(read.casefold())
        if unread:
            return Parted(read, unread, len(unread) / (len(unread) + len(words)))
        if _is_foreign(words) and self._scripts == {"LATIN"}:
            return Parted(text, words, 0.5)
        return Parted(text, [], 0)


def spelling(words: list[str], width: int) -> NDArray[np.float32]:
    """Each distinct run of characters adds or takes 1 in the place that its hash gives."""
    telling = [f" {word} " for word in words if word not in FOREIGN_FILLER] or words
    runs = {word[at : at + _RUN] for word in telling for at in range(max(len(word) - _RUN, 0) + 1)}
    vector = np.zeros(width, np.float32)
    for run in runs:
        negative, place = divmod(crc32(run.encode()) % (2 * width), width)
        vector[place] += -1 if negative else 1
    return vector


@lru_cache(maxsize=4096)
def _script(letter: str) -> str:
    script = re.split("[ -]", unicodedata.name(letter, ""))[0]
    return "CJK" if script in ("HIRAGANA", "KATAKANA") else script


def _is_foreign(words: list[str]) -> bool:
    foreign = sum(word in FOREIGN_FILLER or not word.isascii() for word in words)
    return foreign > max(1, len(words) / 10, sum(word in _ENGLISH for word in words))
