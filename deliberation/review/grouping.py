"""Groups the reports that describe one fault. This is a guess, so the gate does not depend on it.

Seats never word a fault alike, so reports are compared by meaning. Two must be more alike if they
cite places far apart. They stay apart if they cite different lines, and each names code that the
other does not.

The most alike pairs are joined first. Two groups join only if their reports are alike enough on
average, so that a chain of small likenesses joins nothing. Two reports of one seat are never
joined.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product
from statistics import fmean

from ...models.protocols import Embedder
from ...models.review.reports import Described, Report

SAME_MEANING = 0.48
SAME_WORDS = 0.2
"""The least cosine that joins two reports, with a model and with TF-IDF (docs/benchmarks.md)."""
_NEAR_LINES = 5
_IF_APART = 1.5
"""That cosine, the *bar*, is multiplied by this for reports that cite no nearby lines."""
_NEIGHBOURS = 32
_ROWS = 256
"""Each report keeps only its nearest few, found a block of rows at a time, to save memory."""
_QUOTED_CODE = re.compile(r"`([^`\n]{1,80})`|(?<![\w-])(--?[A-Za-z][\w-]*)")

Groups = dict[str, tuple[str, ...]]
"""By a finding's id, the keys of its reports."""
Margins = dict[tuple[int, int], float]
"""By how much a pair of reports clears its bar. The lower number comes first."""


def bar_of(embedder: Embedder) -> float:
    return SAME_WORDS if embedder.name == "tfidf" else SAME_MEANING


def grouped(
    embedder: Embedder,
    known: Groups,
    reports: Mapping[str, Report],
    bar: float,
    used: int = 0,
    carried: Collection[str] = (),
) -> Groups:
    """Puts each report into a `known` finding, which keeps its id, or into a new one.

    New ids start above `used`. A report that is `carried` from an earlier review may be joined with
    a new one of the same seat, which may have reworded it.
    """
    keys, listed = list(reports), list(reports.values())
    number = {key: n for n, key in enumerate(keys)}
    clusters = {name: [number[key] for key in own] for name, own in known.items()}
    alone: list[list[int]] = []
    for n in sorted({*number.values()}.difference(*clusters.values())):
        if listed[n].same_as in clusters:
            clusters[listed[n].same_as].append(n)
        else:
            alone.append([n])
    lists = [(report.seat, key in carried) for key, report in reports.items()]
    start, margins = [*clusters.values(), *alone], _margins(embedder, listed, lists, bar)
    joined = _joined(start, len(known), margins)

    def importance(cluster: Sequence[int]) -> tuple[bool, bool, int]:
        harmless, severity = min(listed[n].gravity for n in cluster)
        return harmless, len(cluster) == 1, severity

    fresh = sorted(joined[len(known) :], key=importance)
    last = max([used, *(int(name[1:]) for name in known)])
    names = [*known, *(f"F{last + n}" for n in range(1, len(fresh) + 1))]
    members = (tuple(keys[n] for n in sorted(own)) for own in (*joined[: len(known)], *fresh))
    return dict(zip(names, members, strict=True))


def _margins(
    embedder: Embedder, reports: Sequence[Report], lists: Sequence[object], bar: float
) -> Margins:
    """Scores pairs both with and without their failures, as seats give different examples."""
    margins: Margins = {}
    for texts in {tuple(r.text for r in reports), tuple(r.meaning for r in reports)}:
        for a, b, score in _likeliest(embedder, texts):
            pair, factor = (min(a, b), max(a, b)), _by_place(reports[a], reports[b])
            if factor and lists[a] != lists[b]:
                margins[pair] = max(margins.get(pair, -1), score - bar * factor)
    return margins


def _likeliest(embedder: Embedder, texts: Sequence[str]) -> Iterator[tuple[int, int, float]]:
    vectors = embedder.embed(texts)
    for first in range(0, len(texts), _ROWS):
        rows = slice(first, first + _ROWS)
        scores = (
            embedder.compare(texts[rows], texts) if vectors is None else vectors[rows] @ vectors.T
        )
        for a, row in enumerate(scores, first):
            nearest: list[int] = (-row).argsort(kind="stable")[:_NEIGHBOURS].tolist()
            yield from ((a, b, float(row[b])) for b in nearest)


def _by_place(a: Report, b: Report) -> float | None:
    """The factor for the bar, given where two reports point. None keeps them apart."""
    ours, theirs = ([c for c in each.citations if c.mark != "refuted"] for each in (a, b))
    gaps = [abs(x.line - y.line) for x, y in product(ours, theirs) if x.path == y.path]
    if not (ours and theirs) or 0 in gaps:
        return 1
    if _names_other_code(a, b) and _names_other_code(b, a):
        return None
    return 1 if any(gap <= _NEAR_LINES for gap in gaps) else _IF_APART


def _names_other_code(one: Described, other: Described) -> bool:
    names = [span or flag for span, flag in _QUOTED_CODE.findall(one.text)]
    return any(name.removesuffix("()") not in other.meaning for name in names)


def _joined(clusters: list[list[int]], fixed: int, margins: Margins) -> list[list[int]]:
    """Joins clusters, the most alike first. The first `fixed` never join each other."""
    home = {n: index for index, cluster in enumerate(clusters) for n in cluster}
    for a, b in sorted((p for p in margins if margins[p] >= 0), key=lambda p: (-margins[p], p)):
        into, out = sorted((home[a], home[b]))
        if into == out or out < fixed:
            continue
        across = [(min(pair), max(pair)) for pair in product(clusters[into], clusters[out])]
        if all(pair in margins for pair in across) and fmean(map(margins.__getitem__, across)) >= 0:
            home |= dict.fromkeys(clusters[out], into)
            clusters[into], clusters[out] = clusters[into] + clusters[out], []
    return [cluster for cluster in clusters if cluster]
