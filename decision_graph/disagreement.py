"""Whether two decisions answer one question differently. A miss is better than a false alarm.

It goes by words alone: to an embedding, "in staging" and "in production" are the same question.
"""

import re
from collections.abc import Sequence, Set
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from ..models.decision import Record
from ..models.opposition import takes_a_side
from ..models.wording import alike, canonical, conflict
from ..models.words import stems, words

CERTAIN, LIKELY = 1.0, 0.7
_LONGEST = 1000
"""A longer question is the same only as itself."""

_FILLER = stems(
    """? , ! should shall would could can will do does is are be we i our my us you it its to of
    for in on at as with by and use using choose pick select adopt go prefer recommend best better
    right good suit fit make sense ought want need which what what's whether between one kind type
    team project repository service system this"""
)
_OR = stems("or versus")
_YES = stems("yes approve accept agree proceed true lgtm")
_NO = stems("no reject decline deny disagree false")
_NOT = stems("not no never avoid without against")
_QUALIFIERS = stems(", with for because and but plus using via")
_DIRECTIONS = stems("from over instead before after replace than into")
# What such a question is about lies in its context, which differs each time.
_POINTS = re.compile(
    r"\b(?:(?:this|these|those)\b(?! (?:project|repo))|the following|attached|above\W*$|below\W*$"
    r"|it\W*$|the (?:diff|change|patch|pr|pull request|plan|proposal)s?\b)",
    re.IGNORECASE,
)


class _Question(NamedTuple):
    """In "Which store for orders: Redis or MySQL?", store is the kind and orders the subject."""

    subject: frozenset[str]
    kind: frozenset[str]
    alternatives: frozenset[str]


@lru_cache(maxsize=1024)
def _parse(question: str) -> _Question:
    if len(question) > _LONGEST:
        return _Question(frozenset([canonical(question)]), frozenset(), frozenset())
    said = words(re.sub(r"^\d+\. ", "", question))
    kind = set(said[1:2] if said[:1] in (["which"], ["what"]) else ()) - _FILLER
    said = [word for word in said if word not in _FILLER]
    beside = (said[max(at - 1, 0) : at + 2] for at, word in enumerate(said) if word in _OR)
    alternatives = frozenset(word for near in beside for word in near) - _OR
    return _Question(frozenset(said) - kind - alternatives - _OR, frozenset(kind), alternatives)


def subject_of(question: str) -> str:
    """A key that is equal for any two questions that `disagreement` could find the same."""
    return sha256(" ".join(sorted(_parse(question).subject)).encode()).hexdigest()[:16]


def disagreement(a: Record, b: Record) -> float | None:
    """How sure it is that the courses in force conflict, or None if they may not."""
    if not (a.choice and b.choice and same_question(a, b)):
        return None
    return different_choice(a, a.choice, b, b.choice)


def same_question(a: Record, b: Record) -> bool:
    one, other = a.decision, b.decision
    chained = one.follows == other.id or other.follows == one.id
    # "And with ten times the traffic?" means something else after each decision.
    if one.follows != other.follows and not chained:
        return False
    if not chained and (_POINTS.search(one.question) or _POINTS.search(other.question)):
        return False
    if one.question == other.question:
        return True
    first, second = _parse(one.question), _parse(other.question)
    if first.subject != second.subject or _opposed(one.question, other.question, first, second):
        return False
    if first.kind and second.kind and first.kind != second.kind:
        return False
    if first.alternatives == second.alternatives:
        return first.kind == second.kind or bool(first.alternatives)
    # An open question is a closed one if it was answered with one of the other's alternatives.
    return any(
        not asked.alternatives and asked.kind and closed.alternatives & set(words(choice or ""))
        for asked, closed, choice in ((first, second, a.choice), (second, first, b.choice))
    )


def _opposed(a: str, b: str, first: _Question, second: _Question) -> bool:
    """The same words can still ask the opposite, as "A to B" and "B to A" do."""
    # Alternatives may come in any order, so among them only a direction counts.
    if (first.alternatives or second.alternatives) and not _DIRECTIONS & first.subject:
        return False
    return len(a) <= _LONGEST and conflict(a, b) is not None


def different_choice(a: Record, one: str, b: Record, other: str) -> float | None:
    if alike(one, other):
        return None
    said, heard = words(one), words(other)
    answers = (_yes_or_no(said), _yes_or_no(heard))
    if answers != (None, None):
        return CERTAIN if set(answers) == {True, False} else None
    asked = _parse(a.decision.question)
    own, theirs = set(said) - set(heard) - _FILLER, set(heard) - set(said) - _FILLER
    # One wording, but for a negation, a direction, a number or an opposite.
    if ((own | theirs) <= _NOT or len(own) == len(theirs) == 1) and conflict(one, other):
        return CERTAIN
    if _NOT & {*_head(said), *_head(heard)}:
        return None
    slates = (
        [{word} for word in asked.alternatives | _parse(b.decision.question).alternatives],
        *([_telling(option) for option in r.decision.options] for r in (a, b)),
    )
    if any(_apart(said, heard, slate) for slate in slates):
        return CERTAIN
    own, theirs = (set(_head(each)) - _FILLER - asked.subject for each in (said, heard))
    return LIKELY if _two_names(own - theirs, theirs - own) else None


@lru_cache(maxsize=1024)
def _telling(option: str) -> frozenset[str]:
    return frozenset(words(option)) - _FILLER


def _yes_or_no(said: Sequence[str]) -> bool | None:
    """Only a "no" that stands alone is an answer: "No cache" and "Reject writes" are choices."""
    if said and said[0] in _YES | _NO and (len(said) == 1 or said[1] in _QUALIFIERS):
        return said[0] in _YES
    return None


def _head(said: Sequence[str]) -> Sequence[str]:
    """The choice without its qualifications: the "Redis" of "Redis, with replicas"."""
    return said[: next((at for at, w in enumerate(said) if at and w in _QUALIFIERS), len(said))]


def _apart(a: Sequence[str], b: Sequence[str], slate: Sequence[Set[str]]) -> bool:
    """Each names one entry of the slate, and not the same one."""
    named = [[entry for entry in slate if entry and entry <= set(said)] for said in (a, b)]
    if [len(entries) for entries in named] != [1, 1] or named[0] == named[1]:
        return False
    # "Drop Redis" names Redis, and may well mean the other entry.
    extra = (set(_head(said)) - entry for said, (entry,) in zip((a, b), named, strict=True))
    return not any(takes_a_side(word) for each in extra for word in each)


def _two_names(own: set[str], theirs: set[str]) -> bool:
    if len(own) != 1 or len(theirs) != 1:
        return False
    short, long = sorted([*own, *theirs], key=len)
    return short not in long and not (takes_a_side(short) or takes_a_side(long))
