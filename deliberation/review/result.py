"""Renders a review's journal as the result that callers get."""

from ...models.account import Account
from ...models.api.results import Absence, ReviewResult
from ...models.base import one_line
from ...models.journal.events import Ended, Gated, ReviewTurn, Status
from ...models.journal.history import History
from ...models.review.findings import Gate
from ..render.account import completed
from ..render.outcome import next_step, status_of, totals_of, warnings_of, why_unfinished
from .account import gate_account
from .board import Board, board_of
from .findings import findings_of
from .gate import coverage_of
from .procedure import NOT_RESUMABLE
from .since import all_rejections
from .votes import approving, votes_of


def result_of(history: History, ending: Ended | None) -> ReviewResult:
    """The result always has a gate, which does not pass while the review is unfinished."""
    board, status = board_of(history), status_of(ending)
    gated = history.latest(Gated) if status in ("complete", "partial", "failed") else None
    questions = (text for turn in board.last_turns for text in turn.questions)
    current = history.current(ReviewTurn)
    absent = [
        Absence(participant=t.seat, round=t.round, reason=fault.reason, message=fault.message)
        for t in board.last_turns
        if (fault := t.fault) and t in current
    ]
    warnings = [*_objections(board, gated, history.run_id), *warnings_of(history, status)]
    so_far = gated or _so_far(board, status, history.run_id)
    account = Account(kind="Review", answer=so_far.headline)
    if gated:
        account = gate_account(history.run_id, board, gated, absent)
    account = completed(account, history, ending, warnings)
    message = next_step(history, ending)
    if not (board.brief.resumable or status == "complete"):
        message, account = NOT_RESUMABLE, account.model_copy(update={"next_steps": [NOT_RESUMABLE]})
    return ReviewResult(
        run_id=history.run_id,
        status=status,
        **so_far.model_dump(exclude={"kind"}),
        account=account,
        decisions=[each.shown() for each in board.brief.decisions],
        questions=list(dict.fromkeys(questions)),
        notes=list(board.brief.notes),
        message=message,
        absent=absent,
        warnings=warnings,
        usage=totals_of(history),
        participants=[seat.label for seat in board.brief.seats],
        transcript_path=history.transcript_path,
    )


def _objections(board: Board, gated: Gated | None, run_id: str) -> list[str]:
    """Each vote to reject that was outvoted, or that no finding explains, with its reason."""
    passed, excused = bool(gated and gated.gate.passed), approving(board)
    said = (
        f"{each.seat} voted to reject: {one_line(each.rationale) or 'it gave no reason.'}"
        for each in all_rejections(board, run_id)
        if each.seat not in excused and (passed or not each.grounds)
    )
    return list(dict.fromkeys(said))


def _so_far(board: Board, status: Status, run_id: str) -> Gated:
    """The findings and votes so far, for a review that has not finished."""
    reasons = ["The review has not finished."]
    return Gated(
        headline=f"The gate is not decided: {why_unfinished(status)}.",
        gate=Gate(passed=False, reasons=reasons, rule=board.brief.gate.rule),
        coverage=coverage_of(board, (), run_id),
        findings=findings_of(board),
        votes=votes_of(board),
    )
