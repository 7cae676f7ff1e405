"""Whether two lists of words pull opposite ways: by negation, antonym or direction."""

from itertools import pairwise, product
from typing import NamedTuple

from .tokens import stems

_NEGATORS = stems("not no never without avoid none neither nor nothing against")
# Verbs that turn down their object, so that "Drop Redis" stands against "Redis".
_REFUSALS = stems(
    """reject decline deny refuse oppose disapprove veto disable disallow forbid ban prohibit
    remove drop delete skip omit exclude stop cancel abandon abort ditch scrap retire deprecate
    revert undo defer postpone delay except"""
)
_CONTRASTS = stems("instead rather")
_PAUSES = stems(", but and because so until unless if then just")
_PREPOSITIONS = stems("for to with in on from as by at before after")
_EMPTY = stems("do it this that of than be is are should we i use using any all or")

_ANTONYMS = """
    yes true approve accept agree proceed endorse ship merge lgtm / no false reject decline deny
    refuse oppose disapprove disagree veto abandon abort; enable on activate allow permit /
    disable off deactivate disallow deny block forbid ban prohibit; keep retain preserve add
    include / remove drop delete exclude omit scrap ditch retire; keep retain stay remain /
    replace migrate switch move change rewrite leave; increase raise more higher high grow expand
    up above maximum most larger large bigger big / decrease lower reduce less fewer low shrink
    cut down below minimum least smaller small; now immediately today / later defer postpone delay
    wait eventually tomorrow; before / after; first / last; first / second; second / third; early
    earlier / late later; start begin continue resume go / stop end halt pause cancel; open /
    close; over / under; pass succeed success valid correct right / fail failure invalid incorrect
    wrong; left / right; required mandatory must / optional; always / never sometimes; all every /
    some none; major / minor; public / private; internal / external; local / remote global; build
    / buy; fast faster quick / slow slower; long longer / short shorter; old older / new newer;
    good better best / bad worse worst; safe / dangerous risky; strict tighten / loose loosen
    relax; sequential serial / parallel concurrent; manual / automatic automate; static / dynamic;
    push / pull; read / write; client / server; frontend / backend; horizontal / vertical; eager /
    lazy; optimistic / pessimistic; positive / negative; buy / sell; show / hide; merge combine
    join / split separate; monolith monolithic / microservice; forward / backward; commit deploy /
    revert rollback; strong / weak; hot / cold; guilty / innocent; win / lose; ascending /
    descending; allowlist whitelist / denylist blocklist blacklist; merge / close; do / undo
"""
_AXES = [tuple(map(stems, axis.split("/"))) for axis in _ANTONYMS.split(";")]
_PREFIXES = stems("un dis non anti no in im ir il a de en ex up down over under pre post out")
_PARTICLES = stems("in out up down on off")

_FORWARD = stems("to into over than instead before then beats -> => >")
_BACKWARD = stems("from after replaces <")
_REPLACE = stems("replace swap")
_UNORDERED = stems("and or plus + / , versus")


class _Stance(NamedTuple):
    affirmed: set[str]
    denied: set[str]
    negated: bool


def negation(a: list[str], b: list[str]) -> bool:
    """One side denies what the other affirms, or only one says no."""
    # "Migrate later" says not to migrate now.
    put_off = {*a} ^ {*b} in ({"later"}, {"later", ","})
    return put_off or _denies(_stance(a), _stance(b)) or _denies(_stance(b), _stance(a))


def _denies(one: _Stance, other: _Stance) -> bool:
    if (one.denied - one.affirmed) & other.affirmed - other.denied:
        return True
    return one.negated and not other.negated and not other.affirmed & _REFUSALS


def _stance(words: list[str]) -> _Stance:
    affirmed: set[str] = set()
    denied: set[str] = set()
    negated = denying = has_object = False
    for at, word in enumerate(words):
        if word in _PAUSES or (word in _PREPOSITIONS and has_object):
            denying = False
        elif word in _NEGATORS or word in _CONTRASTS:
            denying, has_object = word == "nor" or not denying, False
            negated |= word in _NEGATORS and not _is_aside(words, at)
        elif word not in _EMPTY and word not in _PREPOSITIONS:
            (denied if denying else affirmed).add(word)
            has_object = word not in _REFUSALS
            denying ^= word in _REFUSALS
    return _Stance(affirmed, denied, negated)


def _is_aside(words: list[str], at: int) -> bool:
    """The "not" of "Postgres, not MySQL" names the loser, and negates nothing else."""
    rest = words[at + 1 :]
    timing = {"now", "yet", "today", "recommend", "ready", "need"}
    return (
        words[max(at - 1, 0) : at + 1] == [",", "not"] and len(rest) == 1 and not timing & {*rest}
    )


def opposites(a: list[str], b: list[str]) -> bool:
    for poles_a, poles_b in zip(_poles(a), _poles(b), strict=True):
        if poles_a and poles_b and poles_a != poles_b:
            return True
    # "Opt in" and "Opt out".
    own_a, own_b = set(pairwise(a)) - set(pairwise(b)), set(pairwise(b)) - set(pairwise(a))
    verbs_a, verbs_b = (
        {verb for verb, then in own if then in _PARTICLES} for own in (own_a, own_b)
    )
    stance_a, stance_b = _stance(a), _stance(b)
    return (
        bool(verbs_a & verbs_b)
        or _share_root(stance_a.affirmed, stance_b.affirmed)
        or _share_root(stance_a.denied, stance_b.denied)
    )


def takes_a_side(word: str) -> bool:
    """Whether its opposites are known, so that a word which is not one may be a synonym."""
    return word in _REFUSALS or any(word in pole for axis in _AXES for pole in axis)


def _poles(words: list[str]) -> list[set[bool]]:
    """Which ends of each axis the words take. "Do not enable" takes the end of "disable"."""
    denied = _stance(words).denied
    # Only a "no" that stands alone is an answer.
    said = {w for w, then in pairwise([*words, ","]) if w != "no" or then == ","}
    return [
        {(word in one) != (word in denied) for word in said & (one ^ other)} for one, other in _AXES
    ]


def _share_root(a: set[str], b: set[str]) -> bool:
    """Two different words with one root are opposites: unsafe/safe, stateless/stateful."""
    return not _roots(a - b).isdisjoint(_roots(b - a))


def _roots(words: set[str]) -> set[str]:
    roots = {word.removeprefix(prefix) for word in words for prefix in ("", *_PREFIXES)}
    roots |= {word.removesuffix("less").removesuffix("ful") for word in words}
    return {root.removesuffix("e") for root in roots if len(root) >= 3 and root.isalpha()}


def reversal(a: list[str], b: list[str]) -> bool:
    order_a, order_b = _order(a), _order(b)
    return _swapped(a, b) or any((y, x) in order_b - order_a for x, y in order_a - order_b)


def _order(words: list[str]) -> set[tuple[str, str]]:
    """Pairs of words of which the first leads to the second, or is put ahead of it."""
    pairs: set[tuple[str, str]] = set()
    replacing = bool(_REPLACE & set(words)) and bool({"with", "by", "for"} & set(words))
    forward = _FORWARD | {"with", "by", "for"} if replacing else _FORWARD
    backward = _BACKWARD - _REPLACE if replacing else _BACKWARD
    skipped = (_EMPTY | _PAUSES | _PREPOSITIONS) - forward - backward
    words = [word for word in words if word not in skipped]
    for at, word in enumerate(words):
        left, right = words[max(at - 3, 0) : at], words[at + 1 : at + 4]
        if word in forward or word in backward:
            pairs.update(product(left, right) if word in forward else product(right, left))
    return {pair for pair in pairs if (forward | backward).isdisjoint(pair)}


def _swapped(a: list[str], b: list[str]) -> bool:
    """The same sentence with two parts in each other's place, as in "A calls B"."""
    if a == b or sorted(a) != sorted(b):
        return False
    moved = [at for at, (x, y) in enumerate(zip(a, b, strict=True)) if x != y]
    between = {word for word, same in zip(a, b, strict=True) if word == same}
    between &= set(a[moved[0] : moved[-1]])
    return bool(between - _UNORDERED) and _parts(a) != _parts(b)


def _parts(words: list[str]) -> list[str]:
    """The items of a list, whose order decides nothing."""
    text = " ".join("\n" if word in _UNORDERED else word for word in words)
    return sorted(part.strip() for part in text.split("\n"))
