"""All that a debate is given. It is recorded, so a resumed debate ignores today's config."""

from typing import Literal

from ..base import Text, Value
from ..brief import ProjectBrief
from ..call import Fault
from ..seat import Seat

Kind = Literal["decide", "open", "estimate", "rank"]


class StopRules(Value):
    rounds: int
    min_rounds: int = 1
    convergence: bool = True
    """Whether `agreed` and `settled` apply."""
    agreement: float = 0.8
    similarity: float = 0.85
    divergence: float = 0.4
    stable_rounds: int = 2
    done_share: float | None = 0.66
    """None turns `seats_done` off."""
    done_from_round: int = 2


class Brief(ProjectBrief):
    procedure: Literal["debate"] = "debate"
    kind: Kind = "decide"
    question: Text
    context: Text = ""
    options: tuple[Text, ...] = ()
    unit: Text = ""
    """What an estimate is in."""
    tolerance: float | None = None
    """How far from the median, in that unit, a seat still agrees. Its own range counts too."""
    mode: str = "conference"
    seats: tuple[Seat, ...]
    synthesizer: Seat | None = None
    """None means a seat that voted for the winner."""
    rules: StopRules
    require_all: bool = False
    economy: bool = False
    anonymize: bool = True
    ballot_retries: int = 1
    advice_from_round: int | None = 1
    """None shows no earlier decisions."""
    remember: bool = True
    summarise: bool = True
    """False when only the count is wanted, as in an evaluation."""
    ranked: bool = False
    """Whether the summary also scores each option, as for `discuss`."""
    skipped: dict[str, Fault] = {}
    """Seats that were asked for and left off the panel, because they could not serve."""
    follows: str | None = None

    @property
    def called(self) -> list[Seat]:
        """Every seat that the run may call."""
        return [seat for seat in (*self.seats, self.synthesizer) if seat]

    def advises_in(self, round_number: int) -> bool:
        return self.advice_from_round is not None and round_number >= self.advice_from_round

    @property
    def stand_in(self) -> bool:
        return any(seat.stand_in for seat in self.seats)
