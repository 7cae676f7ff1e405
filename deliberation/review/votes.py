"""Each seat's vote on the whole change, and whether it lets the change pass."""

from ...models.journal.events import ReviewTurn
from ...models.review.reports import BLIND, VOTES, Vote
from .board import Board

_APPROVALS = ("approve", "approve with changes")


def last_vote(board: Board, seat: str, part: int) -> ReviewTurn | None:
    """A resume may take an early round's turn after a later one's. The sterner then counts."""
    voted = [turn for turn in reversed(board.turns_of(seat, part)) if turn.vote]
    last = [*voted[:1], *sorted(voted, key=lambda turn: -turn.round)[:1]]
    return max(last, key=lambda turn: VOTES.index(turn.vote or "approve"), default=None)


def _votes_by_part(board: Board, seat: str) -> list[ReviewTurn | None]:
    return [last_vote(board, seat, part) for part in range(len(board.brief.parts))]


def votes_of(board: Board) -> dict[str, Vote]:
    """The sternest of a seat's votes on the parts. One that missed a part has not approved."""
    votes: dict[str, Vote] = {}
    for seat in board.brief.seats:
        turns = _votes_by_part(board, seat.label)
        cast: list[Vote] = [turn.vote for turn in turns if turn and turn.vote]
        if cast and (all(turns) or "reject" in cast):
            votes[seat.label] = max(cast, key=VOTES.index)
    return votes


def approving(board: Board) -> list[str]:
    """The seats that approve of every part, or object only to what the repository has dismissed."""
    return [
        seat.label
        for seat in board.brief.seats
        if all(
            turn and (turn.vote in _APPROVALS or _rests_on_the_dismissed(board, turn))
            for turn in _votes_by_part(board, seat.label)
        )
    ]


def _rests_on_the_dismissed(board: Board, turn: ReviewTurn) -> bool:
    """Otherwise a dismissed finding would go on blocking, through the vote of its seat."""
    turns = board.turns_of(turn.seat, turn.part)
    keys = [report.key for each in turns for report in each.reports]
    keys += [key for check in turn.checks if check.upheld for key in turn.shown[check.id]]
    # A low finding that does not block is by its seat's own word no ground for a rejection.
    grounds = [
        each
        for each in map(board.weighed.__getitem__, keys)
        if each.report.blocking or each.report.severity != "low"
    ]
    has_cause = any(each.report.blocking for each in grounds)
    return turn.vote == "reject" and has_cause and all(each.dismissal for each in grounds)


def readers(board: Board, part: int) -> list[str]:
    """The seats that judged this part blind."""
    turns = (turn for turn in board.turns if (turn.round, turn.part) == (BLIND, part))
    return list({turn.seat: None for turn in turns if turn.vote not in (None, "abstain")})


def was_read(board: Board, part: int) -> bool:
    return len(readers(board, part)) * 2 > len(board.brief.seats)
