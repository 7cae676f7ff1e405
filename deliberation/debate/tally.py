"""The count: one seat, one vote, in one round."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...models.debate.rounds import Round
from ...models.debate.verdict import Outcome


def has_quorum(present: int, seats: int) -> bool:
    return present >= 2 and present * 2 > seats


@dataclass(frozen=True)
class Count:
    outcome: Outcome
    leader: str | None = None
    """The one option with the most votes, if there is one."""
    votes: int = 0

    @property
    def winner(self) -> str | None:
        return self.leader if self.outcome in ("unanimous", "majority") else None


def outcome_of(tally: dict[str, int], seats: int) -> Count:
    """`seats` includes the absent, so that a few who answered cannot speak for the panel."""
    if not has_quorum(sum(tally.values()), seats):
        return Count("no_quorum")
    top = max(tally.values())
    leaders = [option for option, votes in tally.items() if votes == top]
    if len(leaders) > 1:
        return Count("tie", votes=top)
    if top == seats:
        return Count("unanimous", leaders[0], top)
    return Count("majority" if top * 2 > seats else "plurality", leaders[0], top)


def counted_round(rounds: Sequence[Round], seats: int) -> Round | None:
    """The last round with a quorum. Ballots are never carried from one round to another."""
    return next((r for r in reversed(rounds) if has_quorum(len(r.votes), seats)), None)
