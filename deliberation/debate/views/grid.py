"""Who voted for what in each round, as the terminal, the transcript and the viewer show it."""

from typing import NamedTuple

from ....models.api.results import Result
from ....models.call import reason_words


class Cell(NamedTuple):
    round: int
    vote: str = ""
    gap: str = ""
    """Why there is no vote."""


def vote_grid(result: Result) -> dict[str, list[Cell]]:
    """By seat. A vote is worded as it was counted, and not as it was cast."""
    voting = result.voting_result
    turns = {
        (a.participant, a.round): Cell(a.round, gap=f"absent: {reason_words(a.reason)}")
        for a in result.absent
    }
    for cast in voting.votes_by_round:
        turns[cast.participant, cast.round] = Cell(cast.round, cast.counted_as or cast.vote.option)
    for cast in voting.abstentions:
        turns[cast.participant, cast.round] = Cell(cast.round, gap="abstained")
    opened = result.progress.round if result.progress else result.rounds_completed
    numbers = range(1, max([opened, *(number for _, number in turns)]) + 1)
    return {
        seat: [turns.get((seat, n)) or Cell(n, gap=_silence(result, seat, n)) for n in numbers]
        for seat in result.participants
    }


def _silence(result: Result, seat: str, number: int) -> str:
    """Why a seat has no turn in a round."""
    if result.progress and number > result.rounds_completed:
        if seat in result.progress.outstanding:
            return "waiting"
        if result.status != "running":
            return "cap reached" if result.status == "stopped" else f"run {result.status}"
    dropped = any(a.participant == seat and a.round < number for a in result.absent)
    return "not invited" if dropped and seat not in result.verdict.not_asked else "not asked"
