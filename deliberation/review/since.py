"""How a review's findings compare with those of the last review of the branch."""

from collections.abc import Sequence

from ...models.protocols import Embedder
from ...models.review.brief import EarlierReview
from ...models.review.findings import Coverage, Finding, Since
from .grouping import bar_of


def since_of(
    earlier: EarlierReview, findings: Sequence[Finding], coverage: Coverage, embedder: Embedder
) -> Since:
    """A finding in a file that went unread is not called gone."""
    scores = embedder.compare([f.meaning for f in findings], [f.meaning for f in earlier.findings])
    pairs = [
        (score, now.id, old.id)
        for now, row in zip(findings, scores.tolist(), strict=True)
        for old, score in zip(earlier.findings, row, strict=True)
        if score >= bar_of(embedder)
    ]
    matched: dict[str, str] = {}
    for _, now, old in sorted(pairs, reverse=True):
        if now not in matched and old not in matched.values():
            matched[now] = old
    unread = {skipped.path for skipped in coverage.skipped}
    return Since(
        run_id=earlier.run_id,
        new=[each.id for each in findings if each.id not in matched],
        still_there=[each.id for each in findings if each.id in matched],
        gone=[
            old
            for old in earlier.findings
            if old.id not in matched.values() and not (old.place and old.place.path in unread)
        ],
    )
