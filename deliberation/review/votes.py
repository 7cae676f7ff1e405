"""Each seat's vote on the whole change, and whether it lets the change pass."""

from ...models.journal.events import ReviewTurn
from ...models.review.reports import BLIND, VOTES, Vote
from ...models.review.state import Rejection
from .board import Board
from .prompts import REJECTION
from .weighing import Weighed

_APPROVALS = ("approve", "approve with changes")


def last_vote(board: Board, seat: str, part: int) -> ReviewTurn | None:
    """The turn that holds a seat's vote on a part.

    After a resume, the turn taken last may not be of the latest round. The sterner of the two
    counts.
    """
    voted = [turn for turn in reversed(board.turns_of(seat, part)) if turn.vote]
    last = [*voted[:1], *sorted(voted, key=lambda turn: -turn.round)[:1]]
    return max(last, key=lambda turn: VOTES.index(turn.vote or "approve"), default=None)


def _votes_by_part(board: Board, seat: str) -> list[ReviewTurn | None]:
    return [last_vote(board, seat, part) for part in range(len(board.brief.parts))]


def votes_of(board: Board) -> dict[str, Vote]:
    """Each seat's sternest vote on any part. A seat that missed a part can only reject."""
    votes: dict[str, Vote] = {}
    before = board.brief.earlier.votes if board.brief.earlier else {}
    rejecting, behind = {each.seat for each in rejections_of(board)}, _behind(board)
    for seat in board.brief.seats:
        turns = _votes_by_part(board, seat.label)
        cast: list[Vote] = [turn.vote for turn in turns if turn and turn.vote]
        if seat.label in rejecting:
            cast.append("reject")
        elif not turns and has_source(board) and seat.label in before:
            cast.append(before[seat.label])
        if cast and ((all(turns) and seat.label not in behind) or "reject" in cast):
            votes[seat.label] = max(cast, key=VOTES.index)
    return votes


def approving(board: Board) -> list[str]:
    """The seats that approve of every part, or object only to what the repository has dismissed."""
    barred = _behind(board) | {each.seat for each in rejections_of(board)}
    return [
        seat.label
        for seat in board.brief.seats
        if seat.label not in barred
        and all(
            turn and (turn.vote in _APPROVALS or _rests_on_the_dismissed(board, turn))
            for turn in _votes_by_part(board, seat.label)
        )
    ]


def has_source(board: Board) -> bool:
    """Whether there is anything to vote on, in this review or an earlier one."""
    return bool(board.brief.parts or board.brief.patches)


def _behind(board: Board) -> set[str]:
    """The seats that did not vote on something that is not sent again."""
    read = board.brief.earlier.read if board.brief.earlier else {}
    return {seat for path in board.brief.patches if path in read for seat in read[path].missed_by}


def rejections_of(board: Board) -> list[Rejection]:
    """The earlier reviews' votes to reject that still count."""
    earlier = board.brief.earlier
    return [each for each in earlier.rejections if _holds(board, each)] if earlier else []


def _holds(board: Board, rejection: Rejection) -> bool:
    """Whether an earlier vote to reject still counts.

    It does while a report that it rests on does. If it rests on none, it counts until the seat
    takes it back, or votes on changed code.
    """
    turns = [turn for turn in board.turns if turn.seat == rejection.seat]
    voted = any(turn.vote not in (None, "abstain") for turn in turns)
    if rejection.grounds:
        grounds = [board.weighed[key] for key in rejection.grounds if key in board.weighed]
        return any(each.blocks if voted else each.counts for each in grounds)
    checks = (check for turn in turns for check in turn.checks if check.id == REJECTION)
    if any(check.has_true_quote and not check.upheld for check in checks):
        return False
    now = board.brief.patches
    return not (voted and any(now.get(path, "") != was for path, was in rejection.digests.items()))


def grounds_of(board: Board, turn: ReviewTurn) -> list[Weighed]:
    """What the seat reported or upheld in the part that the turn is on."""
    turns = board.turns_of(turn.seat, turn.part)
    keys = [report.key for each in turns for report in each.reports]
    keys += [key for check in turn.checks if check.upheld for key in turn.shown[check.id]]
    carried = (each for each in board.weighed.values() if each.carried and not each.is_closed)
    keys += [each.report.key for each in carried if each.report.seat == turn.seat]
    # A low report that does not block is no ground for a rejection: its own seat said so.
    reports = (board.weighed[key] for key in keys if key in board.weighed)
    return [each for each in reports if each.report.blocking or each.report.severity != "low"]


def _rests_on_the_dismissed(board: Board, turn: ReviewTurn) -> bool:
    """Whether a vote to reject rests only on dismissed reports, and so must not fail the gate."""
    grounds = grounds_of(board, turn)
    has_cause = any(each.report.blocking for each in grounds)
    return turn.vote == "reject" and has_cause and all(each.dismissal for each in grounds)


def readers(board: Board, part: int) -> list[str]:
    """The seats that voted on this part in the first round, and did not abstain."""
    turns = (turn for turn in board.turns if (turn.round, turn.part) == (BLIND, part))
    return list({turn.seat: None for turn in turns if turn.vote not in (None, "abstain")})


def was_read(board: Board, part: int) -> bool:
    return len(readers(board, part)) * 2 > len(board.brief.seats)
