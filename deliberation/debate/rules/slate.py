"""The slate: the positions that votes are counted on.

If the caller gave options, they are the slate, and a ballot must name one. Otherwise the seats'
own wordings form it, round by round, and an entry keeps its id for the rest of the debate.

A missed join costs a round, and a false join is a false verdict. So code puts two wordings in one
entry only if they cannot differ. Any other join is a proposal, which moves one seat's vote once
that seat has confirmed it (joins.py). It holds for that seat alone, since another seat may mean
something else by the same words.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from ....models.debate.ballot import SlateEntry
from ....models.wording.compare import canonical
from ....models.wording.spelling import mentions, restates, same_words
from ....models.wording.tokens import tidy

_ID = r"(?i:(?:option |entry )?(?P<id>s\d{1,4}))"
_BY_ID = (
    re.compile(rf"[(\[]?{_ID}[)\]]?"),
    re.compile(rf"[(\[]?{_ID}\s*(?:[:.)\]=\u2013\u2014(]|-\s)\s*(?P<text>.+?)\)?"),
    re.compile(rf"(?P<text>.+?)\s*[(\[]{_ID}[)\]]"),
)


def slate_of(options: Sequence[str]) -> tuple[SlateEntry, ...]:
    return extended((), options)


def offered(
    slate: Sequence[SlateEntry], wording: str, topic: str, *, ids_shown: bool
) -> SlateEntry | None:
    """The caller's option that a ballot names, or None. The closest kind of match wins."""

    def by_text(text: str) -> SlateEntry | None:
        for matches in (_same_text, same_words, restates):
            if found := [entry for entry in slate if matches(entry.text, text)]:
                return found[0] if len(found) == 1 else None
        return None

    return by_text(wording) or _by_id(slate if ids_shown else (), wording, topic, by_text)


def _same_text(option: str, wording: str) -> bool:
    return wording in (option, f"`{option}`", f"**{option}**", f'"{option}"')


def named(
    slate: Sequence[SlateEntry], wording: str, question: str, context: str = ""
) -> SlateEntry | None:
    """The entry that a ballot names, by text or id, on a slate made of the seats' own wordings."""
    by_text = partial(spelled, slate, question=question)
    return by_text(wording) or _by_id(slate, wording, f"{question} {context}", by_text)


def spelled(slate: Sequence[SlateEntry], wording: str, question: str) -> SlateEntry | None:
    found = [entry for entry in slate if same_words(entry.text, wording, question)]
    return next((e for e in found if e.text == wording), found[0] if len(found) == 1 else None)


def _by_id(
    slate: Sequence[SlateEntry],
    wording: str,
    topic: str,
    by_text: Callable[[str], SlateEntry | None],
) -> SlateEntry | None:
    for pattern in _BY_ID:
        if found := pattern.fullmatch(tidy(wording)):
            # An id with words that fit no entry may be an amendment, so it names nothing.
            if text := found.groupdict().get("text"):
                return by_text(text)
            if is_a_name(found["id"], slate, topic):
                return None
            return next((entry for entry in slate if entry.id == found["id"].upper()), None)
    return None


def is_a_name(id_: str, slate: Sequence[SlateEntry], topic: str) -> bool:
    """Whether something like an id is a name in this debate, such as Amazon's S3."""
    return mentions(" ".join([topic, *(entry.text for entry in slate)]), id_)


def gather(fresh: Sequence[str], question: str) -> dict[str, str]:
    """For each wording that is not on the slate, the one that it is counted as."""
    groups: list[list[str]] = []
    for wording in _commonest_first(fresh):
        fitting = (g for g in groups if all(same_words(wording, other, question) for other in g))
        if group := next(fitting, None):
            group.append(wording)
        else:
            groups.append([wording])
    return {wording: group[0] for group in groups for wording in group}


def _commonest_first(wordings: Sequence[str]) -> list[str]:
    """Sorts the wordings so that a group is named by its commonest, then its plainest."""
    exact, loose = Counter(wordings), Counter(map(canonical, wordings))
    return sorted(
        exact,
        key=lambda w: (-loose[canonical(w)], -exact[w], len(w), w.isupper() or w.islower(), w),
    )


def extended(slate: Sequence[SlateEntry], texts: Sequence[str]) -> tuple[SlateEntry, ...]:
    added = (SlateEntry(id=f"S{n}", text=text) for n, text in enumerate(texts, len(slate) + 1))
    return (*slate, *added)
