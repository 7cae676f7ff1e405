"""Whether two decisions answer one question differently. A miss is better than a false alarm.

A panel that was shown the one while it made the other has the last word. All others are compared
by words alone: to an embedding, "in staging" and "in production" are the same question.
"""

import re
from collections.abc import Sequence, Set
from functools import lru_cache
from hashlib import sha256
from itertools import chain, takewhile
from typing import NamedTuple

from ..models.decision import Comparison, Decision, Record
from ..models.wording.compare import alike, canonical, conflict
from ..models.wording.opposition import takes_a_side
from ..models.wording.tokens import stem, stems, words

CERTAIN, LIKELY = 1.0, 0.7
_LONGEST = 1000
"""A longer question is the same only as itself."""
_TITLE_WORDS = 6

# A subject's hash is stored. A change to the words that `_parse` drops needs a migration.
_FILLER = stems(
    """? , ! should shall would could can will do does is are be we i our my us you it its to of
    for in on at as with by and use using choose pick select adopt go prefer recommend best better
    right good suit fit make sense ought want need which what what's whether between one kind type
    team project repository service system this"""
)
_BEST = stems("best better right good kind type")
_BEFORE_KIND = _BEST | stems("is are would be of")
_KEPT = stems("store keep kept live put persist save")
_VAGUE = stems(
    """option approach choice alternative solution way design next proceed merge ship deploy
    release approve accept safe ready ok correct"""
)
"""A question of these words alone is about its context."""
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
    said = words(re.sub(r"(?i)^(?:\d+\.|adr[- ]?\d+[.:]?) ", "", question))
    kind = _kind(said)
    idle = _FILLER | _KEPT if stem("where") in said else _FILLER
    said = [word for word in said if word not in idle]
    beside = (said[max(at - 1, 0) : at + 2] for at, word in enumerate(said) if word in _OR)
    alternatives = frozenset(word for near in beside for word in near) - _OR
    return _Question(frozenset(said) - kind - alternatives - _OR, kind - alternatives, alternatives)


def _kind(said: Sequence[str]) -> frozenset[str]:
    """The store of "Which store...?" and of "For orders, what is the best kind of store?"."""
    for at, word in enumerate(said):
        if word in ("which", "what", "what's") and (at == 0 or said[at - 1] == ","):
            between = list(takewhile(_BEFORE_KIND.__contains__, said[at + 1 :]))
            if _BEST.intersection(between) or not (between or word == "what's"):
                return frozenset(said[at + 1 + len(between) :][:1]) - _FILLER
    return frozenset()


def subject_of(question: str) -> str:
    """The key under which a decision is found by those that may contradict it."""
    return _key(_parse(question).subject)


def subjects_of_rivals(decision: Decision) -> set[str]:
    asked = _parse(decision.question)
    subjects = [asked.subject, asked.subject | asked.kind]
    subjects += [subject | entry for subject in subjects for entry in _entries(decision)]
    if not asked.kind and len(asked.subject) <= _TITLE_WORDS:  # Any of them may be a rival's kind.
        subjects += [asked.subject - {word} for word in asked.subject]
    return set(map(_key, subjects))


def _key(subject: Set[str]) -> str:
    return sha256(" ".join(sorted(subject)).encode()).hexdigest()[:16]


def _entries(decision: Decision) -> list[frozenset[str]]:
    alternatives = (frozenset([word]) for word in _parse(decision.question).alternatives)
    return [*map(_telling, decision.options), *alternatives]


def disagreement(a: Record, b: Record) -> float | None:
    """How sure it is that the courses in force conflict, or None if they may not."""
    if said := panels_word(a, b) or panels_word(b, a):
        return CERTAIN if said.departs else None
    return in_words(a, b)


def panels_word(new: Record, old: Record) -> Comparison | None:
    """What the new one's voters said of the old, unless either has changed its course since."""
    then = old.as_of(new.decision.timestamp)
    if (new.course, old.course) != (new.decision.winning_option, then.course):
        return None
    return next((each for each in new.decision.compared if each.id == old.decision.id), None)


def in_words(a: Record, b: Record) -> float | None:
    if not (a.choice and b.choice and _comparable(a.decision, b.decision)):
        return None
    if _same_question(a, b):
        return _different_choice(a, a.choice, b, b.choice)
    return LIKELY if _passes_over(a, b) or _passes_over(b, a) else None


def _comparable(one: Decision, other: Decision) -> bool:
    if one.follows == other.id or other.follows == one.id:
        return True
    # "And with ten times the traffic?" means something else after each decision.
    return one.follows == other.follows and not any(
        _POINTS.search(question) or _VAGUE.issuperset(chain(*_parse(question)))
        for question in (one.question, other.question)
    )


def _passes_over(verdict: Record, earlier: Record) -> bool:
    """Redis lost "Which store for orders?", against a record called "Use Redis for orders"."""
    asked, proposed = _parse(verdict.decision.question), _parse(earlier.decision.question)
    named = proposed.subject - asked.subject - asked.kind
    if proposed.kind or proposed.alternatives or not (asked.kind or asked.alternatives):
        return False
    if not (asked.subject <= proposed.subject and frozenset[str]() < named < proposed.subject):
        return False
    chosen, answer = words(verdict.choice or ""), words(earlier.choice or "")
    if named not in _entries(verdict.decision) or named.intersection(chosen):
        return False
    rest = [word for word in answer if word not in _FILLER]
    upheld = frozenset(rest[: len(named)]) == named and not (_NOT | _NO).intersection(rest)
    return _yes_or_no(chosen) is None and (upheld or _yes_or_no(answer) is True)


def _same_question(a: Record, b: Record) -> bool:
    one, other = a.decision, b.decision
    if one.question == other.question:
        return True
    first, second = _parse(one.question), _parse(other.question)
    if _opposed(one.question, other.question, first, second):
        return False
    if first.subject != second.subject:
        # A title such as "Billing database" does not show which of its words is the kind.
        whole = [(each.subject | each.kind, each.alternatives) for each in (first, second)]
        return whole[0] == whole[1] and not (first.kind and second.kind)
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


def _different_choice(a: Record, one: str, b: Record, other: str) -> float | None:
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
    return LIKELY if _two_names(own - theirs, theirs - own, f"{one} {other}") else None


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


def _two_names(own: set[str], theirs: set[str], written: str) -> bool:
    if len(own) != 1 or len(theirs) != 1:
        return False
    short, long = sorted([*own, *theirs], key=len)
    # Many products are named as adverbs are, and the stem of Fastly is the opposite of "slow".
    named = {stem(word) for word in re.findall(r"\b[A-Z][a-z]+ly\b", written)}
    return short not in long and not any(map(takes_a_side, {short, long} - named))
