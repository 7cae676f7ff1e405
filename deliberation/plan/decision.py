"""The decision that a finished plan leaves in memory."""

from ...models.base import clip, one_line
from ...models.checkout import placed_in
from ...models.debate.verdict import RaisedCondition
from ...models.decision import Decision
from ...models.journal.events import Ended
from ...models.journal.history import History
from .board import board_of
from .report import headline

_GIST_CHARS = 1_500


def decision_of(history: History) -> Decision | None:
    """Its open objections are its conditions. An outline decides nothing, and is not kept."""
    board = board_of(history)
    brief = board.brief
    if not (brief.remember and board.reviewed):
        return None
    ending = Ended(status="partial" if board.missing else "complete")
    return Decision(
        id=history.run_id,
        run_id=history.run_id,
        question=brief.task,
        timestamp=history.entries[0].at,
        headline=f"A plan. {headline(board, ending)}",
        outcome="plan_passed" if board.passed else "plan_not_passed",
        winning_option=None,
        consensus=clip(one_line((board.handoff or board.draft).text), _GIST_CHARS),
        participants=list(dict.fromkeys(turn.seat for turn in board.turns)),
        rounds=board.reviewed.round,
        status=ending.status,
        conditions=[
            RaisedCondition(
                text=f"{o.criterion} {o.problem}".strip(),
                blocking=True,
                raised_by=[board.verdicts[lab].seat],
            )
            for lab, o in board.objections
        ],
        transcript_path=history.transcript_path,
        stand_in=brief.stand_in,
        working_directory=brief.working_directory,
        follows=brief.follows,
        informed_by=[precedent.id for precedent in history.precedents],
    ).model_copy(update=placed_in(brief.memory_project))
