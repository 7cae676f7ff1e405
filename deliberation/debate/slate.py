"""Which wordings are one position. A missed join costs a round; a false join is a false verdict."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from ...models.debate.ballot import Join, SlateEntry
from ...models.wording.compare import canonical, conflict

Pairs = Collection[frozenset[str]]
"""Pairs of wordings that are very close, and differ in nothing that decides."""

_ID = r"(?:option |entry )?(?P<id>s\d{1,4})"
_BY_ID = (
    re.compile(rf"[(\[]?{_ID}[)\]]?"),
    re.compile(rf"[(\[]?{_ID}\s*(?:[:.)\]=\u2013\u2014(]|-\s)\s*(?P<text>.+?)\)?"),
    re.compile(rf"(?P<text>.+?)\s*[(\[]{_ID}[)\]]"),
)


def slate_of(options: Sequence[str]) -> tuple[SlateEntry, ...]:
    return tuple(SlateEntry(id=f"S{n}", text=text) for n, text in enumerate(options, 1))


def named(slate: Sequence[SlateEntry], wording: str, topic: str = "") -> SlateEntry | None:
    """The entry that a ballot names, by its text or its id. A match of text wins."""
    if entry := _by_text(slate, wording):
        return entry
    for pattern in _BY_ID:
        if found := pattern.fullmatch(canonical(wording)):
            # An id with words that fit no entry may be an amendment, so it names nothing.
            if text := found.groupdict().get("text"):
                return _by_text(slate, text)
            # Where the debate speaks of Amazon's S3, or of severity S1, that is no id.
            if mentions(" ".join([topic, *(entry.text for entry in slate)]), found["id"]):
                return None
            return next((entry for entry in slate if entry.id.lower() == found["id"]), None)
    return None


def mentions(text: str, wording: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(wording)}(?!\w)", text, re.IGNORECASE))


def _by_text(slate: Sequence[SlateEntry], wording: str) -> SlateEntry | None:
    key = canonical(wording)
    return next((e for e in slate if key in map(canonical, (e.text, *e.wordings))), None)


def nearly_named(slate: Sequence[SlateEntry], wording: str, close: Pairs) -> SlateEntry | None:
    """The entry that a wording is close to, if there is exactly one."""
    near = [
        entry
        for entry in slate
        if frozenset((entry.text, wording)) in close
        and not _clash([wording], (entry.text, *entry.wordings))
    ]
    return near[0] if len(near) == 1 else None


@dataclass
class Position:
    """A slate entry, or wordings that are about to become one."""

    text: str
    id: str | None = None
    wordings: list[str] = field(default_factory=list[str])
    joins: list[Join] = field(default_factory=list[Join])
    """Those made in this round."""

    @property
    def all(self) -> list[str]:
        return [self.text, *self.wordings]

    def take(self, join: Join) -> None:
        self.wordings.append(join.wording)
        self.joins.append(join)


def gather(slate: Sequence[SlateEntry], fresh: Sequence[str], close: Pairs) -> list[Position]:
    """The slate's entries, then the fresh wordings joined by spelling and by closeness."""
    formed: list[Position] = []
    for wording in _by_standing(fresh):
        same = [p for p in formed if canonical(wording) in map(canonical, p.all)]
        near = [
            p
            for p in formed
            if frozenset((p.text, wording)) in close and not _clash([wording], p.all)
        ]
        if same:
            same[0].take(Join(wording=wording, entry=same[0].text, how="spelling"))
        elif len(near) == 1:
            near[0].take(Join(wording=wording, entry=near[0].text, how="near"))
        else:
            formed.append(Position(wording))
    return [Position(e.text, e.id, list(e.wordings)) for e in slate] + formed


def _by_standing(wordings: Sequence[str]) -> list[str]:
    """The first of a position names it: the commonest, then the plainest. Never by seat order."""
    exact, loose = Counter(wordings), Counter(map(canonical, wordings))
    return sorted(
        exact,
        key=lambda w: (-loose[canonical(w)], -exact[w], len(w), w.isupper() or w.islower(), w),
    )


def worth_a_clerk(positions: Sequence[Position]) -> bool:
    """False when code would veto any join that the clerk could propose."""
    return any(
        (a.id is None or b.id is None) and not _clash(a.all, b.all)
        for a, b in combinations(positions, 2)
    )


def join(positions: Sequence[Position], groups: Iterable[Collection[int]]) -> list[Position]:
    """Apply the clerk's groups (of indexes), as far as code does not veto them."""
    valid = [set(group) & set(range(len(positions))) for group in groups]
    listed = Counter(index for group in valid for index in group)
    absorbed: set[int] = set()
    for group in valid:
        # A wording in two groups, or at odds with another of its group, could belong to either.
        members = [
            i
            for i in sorted(group)
            if listed[i] == 1
            and not any(_clash(positions[i].all, positions[j].all) for j in group if j != i)
        ]
        for index in members[1:]:
            # Entries that earlier rounds were counted on stay apart: a closed round is final.
            if positions[index].id is None:
                head = positions[members[0]]
                for wording in positions[index].all:
                    head.take(Join(wording=wording, entry=head.text, how="clerk"))
                absorbed.add(index)
    return [position for index, position in enumerate(positions) if index not in absorbed]


def finish(positions: Sequence[Position]) -> tuple[SlateEntry, ...]:
    return tuple(
        SlateEntry(id=f"S{n}", text=position.text, wordings=tuple(position.wordings))
        for n, position in enumerate(positions, 1)
    )


def _clash(left: Iterable[str], right: Sequence[str]) -> bool:
    return any(conflict(a, b) for a in left for b in right)
