"""Which mentions are one finding, which findings were dismissed, and which were there before.

Seats never word a finding alike, and they cite different lines for one fault and one line for
different faults. So meaning decides, and place only moves the bar: two mentions need be less alike
if they cite neighbouring lines, and more alike if they have no file in common.

The likeliest pairs are joined first. Two groups join only if their mentions clear the bar on
average, so that a chain of small likenesses joins nothing, and what one seat listed apart stays
apart. A wrong join loses nothing, since a finding keeps every seat's words and force.
"""

from collections.abc import Sequence
from itertools import combinations, product
from statistics import fmean

from ...models.debate.verdict import RaisedCondition
from ...models.findings import SEVERITIES, Dismissal, Group, Mention, Spot
from ...models.protocols import Embedder
from ...models.review.brief import ReviewBrief

SAME_MEANING = 0.48
SAME_WORDS = 0.2
"""The least cosine of one finding's wordings, by a model and by TF-IDF. See docs/benchmarks.md."""
SAME_AS_DISMISSED = 0.8
"""Far stricter, since here a wrong match would let a fault through the gate."""
NEAR_LINES = 5
_IF_NEAR, _IF_APART = 0.9, 1.5
"""What place does to the bar for joining."""

Margins = list[list[float]]
"""By how much each pair of mentions clears its bar."""


def merge(
    embedder: Embedder, brief: ReviewBrief, known: Sequence[Group], mentions: Sequence[Mention]
) -> tuple[Group, ...]:
    """The `known` findings keep their ids and stay apart. The mentions join them, or are new."""
    once = {(each.seat, each.text, each.spots, each.blocking): each for each in mentions}
    groups = grouped(embedder, known, list(once.values()), bar_of(embedder))
    if not groups:
        return ()
    earlier = _earlier_ids(embedder, groups, brief.earlier.findings if brief.earlier else ())
    return tuple(
        group.model_copy(
            update={
                "dismissed": _dismissed(embedder, group, brief.dismissals),
                "earlier": earlier.get(group.id, ""),
            }
        )
        for group in groups
    )


def bar_of(embedder: Embedder) -> float:
    return SAME_WORDS if embedder.name == "tfidf" else SAME_MEANING


def grouped(
    embedder: Embedder, known: Sequence[Group], fresh: Sequence[Mention], bar: float
) -> list[Group]:
    mentions = [*(mention for group in known for mention in group.mentions), *fresh]
    if not fresh:
        return list(known)
    margins = [
        [score - bar * _by_place(a.spots, b.spots) for b, score in zip(mentions, row, strict=True)]
        for a, row in zip(mentions, _likeness(embedder, mentions), strict=True)
    ]
    numbers = iter(range(len(mentions)))
    start = [[next(numbers) for _ in group.mentions] for group in known] + [[n] for n in numbers]
    clusters = _joined(start, len(known), mentions, margins)
    members = [tuple(mentions[n] for n in sorted(cluster)) for cluster in clusters]
    members[len(known) :] = sorted(members[len(known) :], key=_importance)
    return [Group(id=f"F{n}", mentions=each) for n, each in enumerate(members, 1)]


def _likeness(embedder: Embedder, mentions: Sequence[Mention]) -> list[list[float]]:
    """With and without their failures: seats may agree on a fault and give different examples."""
    texts, meanings = [m.text for m in mentions], [m.meaning for m in mentions]
    scores = embedder.compare(texts, texts)
    if meanings != texts:
        scores = scores.clip(min=embedder.compare(meanings, meanings))
    return scores.tolist()


def _by_place(ours: Sequence[Spot], theirs: Sequence[Spot]) -> float:
    if not (ours and theirs):
        return 1
    pairs = [(a.place, b.place) for a, b in product(ours, theirs) if a.place.path == b.place.path]
    if not pairs:
        return _IF_APART
    return _IF_NEAR if any(abs(a.line - b.line) <= NEAR_LINES for a, b in pairs) else 1


def _joined(
    clusters: list[list[int]], fixed: int, mentions: Sequence[Mention], margins: Margins
) -> list[list[int]]:
    """The first `fixed` clusters may grow, but never join each other."""
    home = {n: index for index, cluster in enumerate(clusters) for n in cluster}
    pairs = [(a, b) for a, b in combinations(range(len(mentions)), 2) if margins[a][b] >= 0]
    for a, b in sorted(pairs, key=lambda pair: -margins[pair[0]][pair[1]]):
        into, out = sorted((home[a], home[b]))
        if into == out or out < fixed:
            continue
        across = list(product(clusters[into], clusters[out]))
        listed_apart = any(_in_one_list(mentions[x], mentions[y]) for x, y in across)
        if not listed_apart and fmean(margins[x][y] for x, y in across) >= 0:
            home |= dict.fromkeys(clusters[out], into)
            clusters[into], clusters[out] = clusters[into] + clusters[out], []
    return [cluster for cluster in clusters if cluster]


def _in_one_list(a: Mention, b: Mention) -> bool:
    return (a.seat, a.blind) == (b.seat, b.blind)


def _importance(mentions: Sequence[Mention]) -> tuple[bool, bool, int]:
    severity = min(SEVERITIES.index(mention.severity) for mention in mentions)
    return not any(mention.blocking for mention in mentions), len(mentions) == 1, severity


def _dismissed(embedder: Embedder, group: Group, dismissals: Sequence[Dismissal]) -> str:
    """Each seat's words must be covered, or a wrong join would dismiss a fault that nobody saw."""
    texts = [mention.meaning for mention in group.mentions]
    for dismissal in dismissals:
        if all(_is_at(mention, dismissal) for mention in group.mentions):
            scores = embedder.compare(texts, [dismissal.finding, *dismissal.also])
            if scores.max(axis=1).min() >= SAME_AS_DISMISSED:
                return dismissal.reason
    return ""


def _is_at(mention: Mention, dismissal: Dismissal) -> bool:
    """The same mistake in other code is another finding."""
    if not (mention.spots and dismissal.code):
        return not mention.spots
    return any(
        line.strip() in dismissal.code.get(spot.place.path, ())
        for spot in mention.spots
        for _, line in spot.code.numbered()
    )


def _earlier_ids(
    embedder: Embedder, groups: Sequence[Group], earlier: Sequence[RaisedCondition]
) -> dict[str, str]:
    """For each finding that is still there, its id in the earlier review."""
    if not earlier:
        return {}
    said = [(group.id, mention) for group in groups for mention in group.mentions]
    texts = [f"{old.text} {old.failure}".strip() for old in earlier]
    scores = embedder.compare([mention.meaning for _, mention in said], texts)
    margins = [
        (score - bar_of(embedder) * _by_place(mention.spots, _spots_of(old)), now, old.id)
        for (now, mention), row in zip(said, scores.tolist(), strict=True)
        for old, score in zip(earlier, row, strict=True)
    ]
    matched: dict[str, str] = {}
    for margin, now, before in sorted(margins, reverse=True):
        if margin >= 0 and now not in matched and before not in matched.values():
            matched[now] = before
    return matched


def _spots_of(finding: RaisedCondition) -> list[Spot]:
    place, code = finding.place, finding.code
    return [Spot(place=place, code=code)] if place and code else []
