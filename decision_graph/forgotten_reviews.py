"""Cuts a forgotten review out of the later reviews of its branch."""

from ..models.journal.events import Entry, Event, Gated, Started
from ..models.journal.history import History
from ..models.review.brief import ReviewBrief
from ..models.review.findings import Finding
from ..models.review.reports import Check
from ..models.review.state import ReviewState


def without_review(later: History, target: str) -> list[Entry]:
    """Its findings go, with what it said of others. A gate that they failed has still failed."""
    brief = later.started.brief
    if not (isinstance(brief, ReviewBrief) and (state := brief.earlier)):
        return later.entries

    def less(event: Event) -> Event:
        if isinstance(event, Started):
            cut = {each.under for each in state.reports if each.waived and each.runs[0] == target}
            dismissals = tuple(each for each in brief.dismissals if each.mark not in cut)
            rest = {"earlier": _state(state, target), "dismissals": dismissals}
            return event.model_copy(update={"brief": brief.model_copy(update=rest)})
        return _gated(event, state, target) if isinstance(event, Gated) else event

    return [entry.model_copy(update={"event": less(entry.event)}) for entry in later.entries]


def _unsaid(check: Check) -> Check:
    return check.model_copy(update={"reason": ""})


def _state(state: ReviewState, target: str) -> ReviewState:
    reports = [each for each in state.reports if each.runs[0] != target]
    for place, each in enumerate(reports):
        if target in each.runs:
            runs = tuple(run for run in each.runs if run != target)
            checks = tuple(map(_unsaid, each.checks))
            reports[place] = each.model_copy(update={"runs": runs, "checks": checks})
    return state.model_copy(
        update={
            "run_id": "" if state.run_id == target else state.run_id,
            "reports": tuple(reports),
            "read": {path: each for path, each in state.read.items() if each.run_id != target},
            "rejections": tuple(each for each in state.rejections if each.run_id != target),
        }
    )


def _gated(gated: Gated, state: ReviewState, target: str) -> Gated:
    cut = {each.id for each in state.reports if each.runs[0] == target}
    said = [check for each in state.reports if target in each.runs for check in each.checks]

    def kept(findings: list[Finding]) -> list[Finding]:
        return [
            each.model_copy(
                update={"checks": [_unsaid(c) if c in said else c for c in each.checks]}
            )
            for each in findings
            if each.id not in cut
        ]

    since = gated.since if state.run_id != target else None
    reasons = [
        f"{name} blocks, and has been forgotten." if (name := reason.split()[0]) in cut else reason
        for reason in gated.gate.reasons
    ]
    read_by = {path: "" if run == target else run for path, run in gated.coverage.read_by.items()}
    return gated.model_copy(
        update={
            "findings": kept(gated.findings),
            "since": since and since.model_copy(update={"gone": kept(since.gone)}),
            "gate": gated.gate.model_copy(update={"reasons": reasons}),
            "coverage": gated.coverage.model_copy(update={"read_by": read_by}),
        }
    )
