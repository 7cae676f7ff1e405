"""A review's verdict in a few sentences: what went unread, the count, and the gate."""

from collections import Counter
from collections.abc import Sequence

from ...models.debate.verdict import Verdict
from ...models.journal.events import Gated
from ...models.journal.rounds import Round
from ...models.review.brief import ReviewBrief
from ..debate import headline as debate
from .gate import unread, unread_line


def headline(brief: ReviewBrief, rounds: Sequence[Round], verdict: Verdict, gated: Gated) -> str:
    paths = unread(gated.coverage)
    parts = [unread_line(paths) if paths else "", _count(brief, rounds, verdict)]
    standings = Counter(finding.standing for finding in verdict.conditions if finding.blocking)
    if disputed := standings["disputed"]:
        parts.append(f"The other seats dispute {disputed}.")
    # A failure leads, since the count beside it may be all approvals.
    parts.insert(len(parts) if gated.gate.passed else 1, _gate(brief, gated))
    return " ".join(filter(None, parts))


def _gate(brief: ReviewBrief, gated: Gated) -> str:
    gate = gated.gate
    if gate.passed:
        return "The gate passes."
    if gate.failing:
        return f"The gate fails on {', '.join(gate.failing)}."
    if unread(gated.coverage) and not brief.gate.allow_partial:
        return "The gate fails on what went unread."
    return f"The gate fails. {gate.reasons[0]}"


def _count(brief: ReviewBrief, rounds: Sequence[Round], verdict: Verdict) -> str:
    if not rounds:
        return "The change holds nothing that seats are sent, so none was asked."
    return debate.headline(brief, rounds, verdict) if verdict.outcome else verdict.headline
