"""The count: one seat, one vote, in one round."""

from collections.abc import Sequence
from dataclasses import dataclass

from ....models.debate.verdict import Outcome, Strength
from ....models.journal.rounds import Round

FIRM_SHARE = 0.8


def has_quorum(present: int, seats: int) -> bool:
    return present >= 2 and present * 2 > seats


def most_abstain(round_: Round, seats: int) -> bool:
    return len(round_.abstained) * 2 > seats


@dataclass(frozen=True)
class Count:
    outcome: Outcome
    leader: str | None = None
    """The one option with the most votes, if there is one."""
    votes: int = 0

    @property
    def winner(self) -> str | None:
        return self.leader if self.outcome in ("unanimous", "majority") else None


def outcome_of(tally: dict[str, int], seats: int, abstaining: int = 0) -> Count:
    """Judges a tally. A majority must be of all `seats`, including the absent and abstaining."""
    if not is_countable(sum(tally.values()), abstaining, seats):
        return Count("no_quorum")
    top = max(tally.values())
    leaders = [option for option, votes in tally.items() if votes == top]
    return led_by(leaders[0], top, seats) if len(leaders) == 1 else Count("tie", votes=top)


def is_countable(voting: int, abstaining: int, seats: int) -> bool:
    return voting > 0 and abstaining * 2 <= seats and has_quorum(voting + abstaining, seats)


def led_by(leader: str, votes: int, seats: int) -> Count:
    if votes == seats:
        return Count("unanimous", leader, votes)
    return Count("majority" if votes * 2 > seats else "plurality", leader, votes)


def counted_round(rounds: Sequence[Round], seats: int) -> Round | None:
    """The last round with a quorum. Ballots are never carried from one round to another."""
    attended = (r for r in reversed(rounds) if has_quorum(len(r.votes) + len(r.abstained), seats))
    return next(attended, None)


def strength_of(chose_it_blind: int, seats: int) -> Strength:
    """Grades a verdict by how many seats chose it before reading each other.

    Independent agreement is the most reliable. docs/benchmarks.md says how often each grade was
    right.
    """
    if chose_it_blind / seats >= FIRM_SHARE:
        return "firm"
    return "contested" if chose_it_blind * 2 > seats else "weak"
