"""Which decisions bear on some paths and words, and which of their passages do.

It is pure and needs no embedder, so a review, a search by file and a seat's look-up all use it, on
any machine. A decision's score is the sum of how alike its words are to the topic's, by TF-IDF, and
of the ties that are surer than words: a file that it rests on, and a mention of it in the code.
benchmarks/bearing.py measures it.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

from .base import Text, Value, clip, one_line
from .wording.languages import FILLER, spaced

MOST = 5
LEAST_SCORE = 0.05
MESSAGE_WEIGHT = 1.0
"""Of what is said of a change, beside its code."""
FILE_WEIGHT = 0.5
MENTION_WEIGHT = 0.2
"""For a mention in the changed lines. One elsewhere in their files has a share of it."""
NEARBY_SHARE = 0.3
_PASSAGE_CHARS = 500
_WORD = re.compile(r"(?<![\w-])-[A-Za-z]\b|[A-Z]{2,}(?![a-z])|[^\W\d_][^\W\dA-Z_]+")
"""A flag such as -R, or a word, which may be a part of an identifier."""
_IDENTIFIER = re.compile(r"\b(?=\w*?(?:_|[a-z][A-Z]))\w{5,}")
_MENTION = re.compile(r"(?i)(?<![a-z])(?:adrs?|decisions)[-_ #/]{0,2}(\d{1,6})(?!\d)")

Vector = dict[str, float]


class InForce(Value):
    """A decision that holds, in its own words."""

    id: str
    title: Text
    text: Text
    path: Text | None = None
    """Of its record, from the top of the repository."""
    number: int | None = None
    files: tuple[str, ...] = ()
    core: int = 1
    """The line at which it begins to say what was decided."""


@dataclass(frozen=True)
class Topic:
    """A change, some files, or a question."""

    paths: Sequence[str] = ()
    """From the top of the repository."""
    code: str = ""
    said: str = ""
    """A query, or a change's messages."""
    nearby: str = ""
    """The rest of the files, which is only searched for mentions."""

    @cached_property
    def words(self) -> tuple[Counter[str], Counter[str]]:
        return words_in("\n".join([*self.paths, self.code])), words_in(self.said)


class Found(NamedTuple):
    decision: InForce
    score: float


def bearing(decisions: Sequence[InForce], topic: Topic, most: int = MOST) -> list[Found]:
    """The best first. One that has too little to do with the topic is left out."""
    counts = [_words_of(each.title, each.text) for each in decisions]
    rarity = _rarity(counts)
    code, said = (_vector(words, rarity) for words in topic.words)
    by_file = _by_file(decisions, topic.paths)
    named = _mentioned(decisions, "\n".join([*topic.paths, topic.code, topic.said]))
    near = _mentioned(decisions, topic.nearby)
    found: list[Found] = []
    for each, words in zip(decisions, counts, strict=True):
        own = _vector(words, rarity)
        score = _cosine(own, code) + MESSAGE_WEIGHT * _cosine(own, said)
        score += FILE_WEIGHT * by_file.get(each.id, 0)
        score += MENTION_WEIGHT * (1 if each.id in named else NEARBY_SHARE * (each.id in near))
        if score >= LEAST_SCORE:
            found.append(Found(each, score))
    return sorted(found, key=lambda each: -each.score)[:most]


def words_in(text: str) -> Counter[str]:
    """An identifier counts whole, and by its parts."""
    words = Counter[str]()
    for word, count in Counter(_WORD.findall(spaced(text)) + _IDENTIFIER.findall(text)).items():
        if (key := word if word[0] == "-" else word.casefold()) not in FILLER:
            words[key.removesuffix("s") if key[3:] else key] += count
    return words


@lru_cache(maxsize=512)
def _words_of(title: str, text: str) -> Counter[str]:
    """Kept, since each look-up of a run weighs the same decisions."""
    return words_in(f"{title}\n" * 3 + text)


def _rarity(counts: Sequence[Counter[str]]) -> Vector:
    """Under "", that of a word which none of them has."""
    holders = Counter(word for words in counts for word in words) + Counter([""])
    return {word: math.log((len(counts) + 1) / held) for word, held in holders.items()}


def _vector(words: Counter[str], rarity: Mapping[str, float]) -> Vector:
    """Of length 1."""
    unseen = rarity[""]
    weights = {word: (1 + math.log(n)) * rarity.get(word, unseen) for word, n in words.items()}
    length = math.hypot(*weights.values()) or 1
    return {word: weight / length for word, weight in weights.items()}


def _cosine(one: Vector, other: Vector) -> float:
    return sum(weight * other.get(word, 0) for word, weight in one.items())


def _by_file(decisions: Sequence[InForce], paths: Sequence[str]) -> Vector:
    """From 0 to 1, by id. A file tells less if many decisions claim it, or it was seldom cited."""
    scores: Vector = {}
    for path in paths:
        places = {each.id: _place_among(each, path) for each in decisions}
        claims = {id_: place for id_, place in places.items() if place}
        for id_, place in claims.items():
            scores[id_] = max(scores.get(id_, 0), (place * len(claims)) ** -0.25)
    return scores


def _place_among(decision: InForce, path: str) -> int:
    """From 1 for its own record or its first file, and 0 if it does not claim the path."""
    if path == decision.path:
        return 1
    return next((n for n, named in enumerate(decision.files, 1) if _covers(named, path)), 0)


def _covers(named: str, path: str) -> bool:
    """`named` is a file, a folder or a glob, and `path` a file or a folder."""
    named = named.replace("\\", "/").removeprefix("./").strip("/")
    if f"{path}/".startswith(f"{named}/") or named.startswith(f"{path}/"):
        return True
    globs = (named, named.replace("**/", "")) if "*" in named or "?" in named else ()
    return any(fnmatchcase(path, glob) or fnmatchcase(path, f"{glob}/*") for glob in globs)


def _mentioned(decisions: Sequence[InForce], text: str) -> set[str]:
    """The ids of those that the text names: as ADR-12, by their file's name, or by their id."""
    numbers = {int(number) for number in _MENTION.findall(text)}
    return {
        each.id
        for each in decisions
        if each.number in numbers
        or each.id in text
        or (each.path and each.number is None and "/".join(each.path.split("/")[-2:]) in text)
    }


def passages(decision: InForce, topic: Topic, limit: int) -> str:
    """In at most `limit` bytes: what it decided, and what is nearest to the topic.

    Each line has its number, and a gap in the numbers is what was left out.
    """
    blocks = dict(_blocks(decision.text))
    counts = [words_in(text) for text in blocks.values()]
    rarity, asked = _rarity(counts), topic.words[0] + topic.words[1]
    wanted = _vector(asked, rarity)
    worth = {
        line: _cosine(_vector(words, rarity), wanted) * math.log(1 + words.total())
        for line, words in zip(blocks, counts, strict=True)
    }
    core = [line for line in blocks if line >= decision.core][:1]
    kept: list[int] = []
    for line in dict.fromkeys([*core, *sorted(blocks, key=lambda line: -worth[line])]):
        if (size := len(blocks[line].encode()) + 1) <= limit:
            kept.append(line)
            limit -= size
    return "\n".join(blocks[line] for line in sorted(kept))


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """Each paragraph by its first line, under the heading that it follows. A long one is split."""
    first, lines = 0, list[str]()
    for filled, run in groupby(enumerate(text.split("\n"), 1), lambda pair: bool(pair[1].strip())):
        for number, line in run if filled else ():
            shown = f"{number} {clip(one_line(line), 2 * _PASSAGE_CHARS)}"
            if sum(map(len, lines)) + len(shown) > _PASSAGE_CHARS and not _is_heading(lines):
                yield first, "\n".join(lines)
                lines = []
            first = first if lines else number
            lines.append(shown)
        if not _is_heading(lines):
            yield first, "\n".join(lines)
            lines = []


def _is_heading(lines: Sequence[str]) -> bool:
    """Whether the numbered lines are headings alone, or none at all."""
    return all(line.partition(" ")[2].startswith("#") for line in lines[:4]) and not lines[4:]
