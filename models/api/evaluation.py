"""What an evaluation is given, and what it reports."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from ..base import Value
from ..debate.verdict import Strength
from .flags import Flag
from .requests import Participant, Spending

OnCase = Callable[[int, int], None]
"""Is told before each case how many are done, and how many there are."""


class Evaluate(Spending):
    file: Annotated[str, Flag(positional=True, metavar="FILE")] = Field(
        description="CSV or JSON Lines. Each row has question, options, answer and perhaps context."
    )
    participants: Annotated[
        list[str | Participant] | None, Flag("--seat", "A seat to measure. Repeat it for each.")
    ] = Field(default=None, description="The seats to measure. Default: the configured panel.")
    rounds: PositiveInt = Field(
        default=1, description="Let a split panel debate up to this many rounds (default 1)."
    )


class Record(Value):
    right: int
    of: int


class Score(Record):
    usd: float | None
    usd_per_right: float | None
    """Both are None unless every call's cost is known."""


class SeatScore(Score):
    participant: str
    unanswered: int
    """Cases in which it abstained or cast no ballot. They count as not right."""


class DebateScore(Score):
    """The final verdicts, at the cost of every round."""

    gained: int
    lost: int
    """Cases that the debate put right, and those in which it gave up a right blind vote."""


class Evaluation(Value):
    status: Literal["complete", "partial", "stopped"]
    """`partial` if calls failed that another run would make again, `stopped` if cases are left."""
    message: str | None
    cases: int
    """In the file. Each score's `of` counts those that are finished."""
    seats: list[SeatScore]
    panel: Score
    """The blind vote. With no majority, it is not right."""
    debate: DebateScore | None
    by_strength: dict[Strength, Record]
    best: list[str]
    """The cheapest seats whose blind vote was right as often as that of any others."""
    caveat: str | None
    """What these cases are too few to tell."""
    usd: float | None
    """All that the cases have cost, as far as it is known, earlier runs included."""
    warnings: list[str]
