"""A review's account: whether the gate passes, why, how far to trust that, and what to do next."""

from collections.abc import Iterator, Sequence

from ...models.account import Account
from ...models.api.results import Absence
from ...models.base import clip, one_line, plural
from ...models.call import reason_words
from ...models.journal.events import Gated
from ...models.review.findings import Finding
from ..render.account import REASON_CHARS
from .board import Board


def gate_account(run_id: str, board: Board, gated: Gated, absent: Sequence[Absence]) -> Account:
    gate = gated.gate
    failing = [each for each in gated.findings if each.id in gate.failing]
    causes = [reason for reason in gate.reasons if reason.split()[0] not in gate.failing]
    if failing:
        by, reason = ", ".join(failing[0].found_by), _fault(failing[0])
    else:
        by, reason = ("", causes.pop(0)) if causes else _approval(board)
    missing = dict.fromkeys(f"{each.participant} ({reason_words(each.reason)})" for each in absent)
    abstained = [seat for seat, vote in gated.votes.items() if vote == "abstain"]
    gaps = {"Absent": missing, "Abstained": abstained}
    return Account(
        kind="Review",
        answer=gated.headline,
        reason=clip(one_line(reason), REASON_CHARS),
        reason_by=by,
        caveats=[*(f"{gap}: {', '.join(who)}." for gap, who in gaps.items() if who), *causes],
        trust=_support(failing[0]) if failing else _thoroughness(gated),
        dissent=_dissent(board, gated, failing),
        next_steps=list(_next_steps(run_id, gated, failing)),
        state="passes" if gate.passed else "fails",
        tone="good" if gate.passed else "bad",
    )


def _fault(finding: Finding) -> str:
    place = f", at `{finding.place}`" if finding.place else ""
    against = f', against the decision "{finding.decision.title}"' if finding.decision else ""
    return f"{finding.id}{place}{against}: {finding.text}"


def _approval(board: Board) -> tuple[str, str]:
    """An approving seat and its reason. Empty for several parts, as no reason covers them all."""
    turns = board.last_turns if len(board.brief.parts) == 1 else []
    said = ((turn.seat, turn.rationale) for turn in turns if turn.vote == "approve")
    return next((each for each in said if each[1]), ("", ""))


def _support(finding: Finding) -> str:
    """Says which seats found a finding, which upheld it and which disputed it."""
    finders = finding.found_by
    others = [check for check in finding.checks if check.seat not in finders]
    upheld = dict.fromkeys(check.seat for check in others if check.upheld)
    doubted = dict.fromkeys(check.seat for check in others if not check.upheld)
    parts = [
        f"{plural(len(finders), 'seat')} found {finding.id} without reading the others."
        if finders
        else f"{finding.id} was first raised in the check.",
        upheld and f"Upheld by {', '.join(upheld)}.",
        doubted and f"Disputed by {', '.join(doubted)}.",
    ]
    return " ".join(part for part in parts if isinstance(part, str))


def _thoroughness(gated: Gated) -> str:
    read, skipped = len(gated.coverage.reviewed), len(gated.coverage.skipped)
    return f"Reviewed {read} of {plural(read + skipped, 'file')}." if read + skipped else ""


def _dissent(board: Board, gated: Gated, failing: Sequence[Finding]) -> str:
    """The seats that go against the gate, by their vote or by what they say of a finding."""
    passed = gated.gate.passed
    if not (passed or failing):
        return ""
    against = "reject" if passed else "approve"
    did = {f"voted to {against}": [seat for seat, vote in gated.votes.items() if vote == against]}
    for each in gated.findings if passed else ():
        did[f"reported {each.id} as blocking"] = [r.seat for r in each.reports if r.blocking]
    for each in failing:
        did[f"spoke against {each.id}"] = [check.seat for check in each.checks if not check.upheld]
    said = [f"{', '.join(dict.fromkeys(seats))} {what}." for what, seats in did.items() if seats]
    voters = sum(vote != "abstain" for vote in gated.votes.values())
    nobody = "None." if voters == len(board.brief.seats) else "None among those who voted."
    return " ".join(said) or nobody


def _next_steps(run_id: str, gated: Gated, failing: Sequence[Finding]) -> Iterator[str]:
    if failing:
        yield (
            f"Fix {', '.join(gated.gate.failing)}, and review again. If a finding is "
            f"wrong, run `moot dismiss {run_id} {failing[0].id} --reason TEXT`."
        )
        if decision := next((each.decision for each in failing if each.decision), None):
            yield (
                "If it is the decision that should change, run "
                f"`moot deliberate QUESTION --follows {decision.decision_id}`, "
                "and add the record that supersedes it."
            )
    elif not gated.gate.passed:
        yield "Remove the cause, and review again."
    elif left := [each.id for each in gated.findings if each.stands or each.blocking]:
        yield f"The change may go ahead. Read {', '.join(left)} first."
    else:
        yield "The change may go ahead."
