"""The decisions in a review: how seats are shown them, and what comes of a report against one."""

from collections.abc import Sequence

from ...models.base import paragraphs
from ...models.bearing import Topic, passages
from ...models.review.brief import ReviewBrief
from ...models.review.findings import Finding
from ...models.review.reports import GivenDecision, LiveDismissal, Report
from ...models.review.state import Carried
from ..prompting.templates import bundled, fill, material, templates_of

DECISIONS_BYTES = 8_000
"""All that the decisions add to a prompt."""


def with_passages(given: Sequence[GivenDecision], topic: Topic) -> tuple[GivenDecision, ...]:
    """Chooses the passages of each decision to show. Earlier decisions get more bytes."""
    bytes_left = DECISIONS_BYTES - _size(bundled("prompts")["review_decisions"])
    bytes_left -= sum(_size(_block(each)) for each in given)
    filled: list[GivenDecision] = []
    for place, each in reversed(list(enumerate(given, 1))):
        share = bytes_left * _weight(place) // sum(map(_weight, range(1, place + 1)))
        chosen = passages(each.whole, topic, share)
        filled.insert(0, each.model_copy(update={"passages": chosen}))
        bytes_left -= _size(_block(filled[0])) - _size(_block(each))
    return tuple(filled)


def _weight(place: int) -> int:
    return 60 // (place + 1)


def _size(text: str) -> int:
    return len(text.encode()) + 2


def _block(given: GivenDecision) -> str:
    lines = given.whole.text.count("\n") + 1
    heading = f"{given.title} ({f'{given.path}, ' if given.path else ''}{lines} lines)"
    if given.superseded_by:
        heading += f"\nThis change supersedes it with {given.superseded_by}, and may go against it."
    return material(f"decision {given.id}", f"{heading}\n{given.passages}")


def decisions_text(brief: ReviewBrief) -> str:
    blocks = paragraphs(*map(_block, brief.decisions))
    return blocks and fill(templates_of(brief)["review_decisions"], decisions=blocks)


def cited_decision(brief: ReviewBrief, path: str) -> GivenDecision | None:
    """The decision that a citation names, by its id or by its record's path."""
    path = path.removeprefix("./")
    named = (each for each in brief.decisions if path.upper() == each.id)
    by_path = (each for each in brief.decisions if each.path in (path, brief.prefix + path))
    return next(named, None) or next(by_path, None)


def set_against(report: Report, decision: GivenDecision | None) -> Report:
    named = {"against": decision.id, "decision": decision.key} if decision else {"against": ""}
    return report.model_copy(update=named)


def renumbered(old: Carried, brief: ReviewBrief) -> Carried:
    """An earlier review's report, with the id that its decision has in this one."""
    key = old.report.decision  # It is the decision's id, if that had no record yet.
    same = next((each for each in brief.decisions if key in (each.key, each.decision_id)), None)
    return old.model_copy(update={"report": set_against(old.report, same)})


def with_decision(finding: Finding, brief: ReviewBrief) -> Finding:
    """Adds the decision that a finding is against, if a report of the head's status names one."""
    named = [each.against for each in finding.reports if each.status == finding.reports[0].status]
    found = next((each for id_ in named for each in brief.decisions if each.id == id_), None)
    return finding.model_copy(
        update={"against": found.id, "decision": found.shown()} if found else {}
    )


def superseding(brief: ReviewBrief) -> str:
    """A sentence for the end of the headline, naming the decisions that the change supersedes."""
    replaced = [f'"{each.title}"' for each in brief.decisions if each.superseded_by]
    return f" The change supersedes {' and '.join(replaced)}." if replaced else ""


def allowance(brief: ReviewBrief, report: Report) -> LiveDismissal | None:
    """A dismissal for a report that is against a superseded or abandoned decision, or None."""
    if report.decision in brief.retired:
        reason = f"The decision that it is against, {report.decision}, is out of force."
        return LiveDismissal(finding=report.text, reason=reason)
    for each in brief.decisions:
        if each.id == report.against and each.superseded_by:
            reason = f"The change supersedes {each.id}, with {each.superseded_by}."
            return LiveDismissal(finding=report.text, reason=reason)
    return None
