"""A question whose answer is a number. The panel's is the median, which no one seat can drag."""

from collections.abc import Sequence
from fractions import Fraction
from statistics import median
from typing import Any

from .....models.base import clip, quantity
from .....models.debate.ballot import Ballot, SlateEntry
from .....models.debate.verdict import Estimated
from .....models.journal.rounds import Round
from ....replies.ballot_fields import Expected
from ....replies.figures import Unit
from ..tally import Count, is_countable, led_by
from .choosing import Accepted, Choosing, Doubt


class Estimating(Choosing):
    vote_template = "vote_estimate"

    @property
    def expected(self) -> Expected:
        return Expected("value", unit=Unit(self.brief.unit, self.brief.question))

    @property
    def coins_wordings(self) -> bool:
        return False

    @property
    def shape(self) -> dict[str, Any]:
        return {"type": "number"}

    def accept(self, ballot: Ballot, slate: Sequence[SlateEntry]) -> Accepted | None:
        if ballot.value is None:
            return None
        option = quantity(ballot.value, self.brief.unit)
        low, high = ballot.low, ballot.high
        # A range that leaves out its own value is in another unit, or a slip.
        if low is None or high is None or not low <= ballot.value <= high:
            low = high = None
        return Accepted(
            ballot.model_copy(update={"option": option, "low": low, "high": high}), option
        )

    @property
    def _unit(self) -> str:
        return self.brief.unit or "the question's unit"

    def objection(self, ballot: Ballot) -> str:
        return f"The value {clip(ballot.option, 120)!r} is not one plain number in {self._unit}."

    def doubt(self, ballot: Ballot) -> Doubt | None:
        power = self.expected.unit.power
        if power and abs(ballot.value or 0) >= 10**power:
            question = f"Do you mean {ballot.option}? Give the value and its range in {self._unit}."
            return Doubt(question, needs_answer=True)
        if ballot.low is None:
            return Doubt(f'Your estimate of {ballot.option} needs a "low" and a "high" around it.')
        return None

    def count(self, round_: Round) -> Count:
        if not is_countable(len(round_.votes), len(round_.abstained), self.seats):
            return Count("no_quorum")
        middle = quantity(float(_median(round_)), self.brief.unit)
        return led_by(middle, len(self.backers(round_, round_)), self.seats)

    def backers(self, round_: Round, counted: Round) -> set[str]:
        if not counted.votes:
            return set()
        middle = _median(counted)
        return {seat for seat, ballot in round_.ballots.items() if self._agrees(ballot, middle)}

    def _agrees(self, ballot: Ballot, middle: Fraction) -> bool:
        """Whether the median is in the seat's own range, or within the caller's tolerance."""
        value, low, high = ballot.value, ballot.low, ballot.high
        if low is not None and high is not None and _exact(low) <= middle <= _exact(high):
            return True
        tolerance = _exact(self.brief.tolerance or 0)
        return value is not None and abs(_exact(value) - middle) <= tolerance

    def has_settled(self, before: Round, after: Round) -> bool:
        return _values(before) == _values(after)

    def details(self, counted: Round) -> dict[str, Any]:
        values = _values(counted)
        ranges = {
            seat: (ballot.low, ballot.high)
            for seat, ballot in counted.ballots.items()
            if ballot.low is not None and ballot.high is not None
        }
        spread = [*values.values(), *(bound for own in ranges.values() for bound in own)]
        estimate = Estimated(
            median=float(_median(counted)),
            low=min(values.values()),
            high=max(values.values()),
            unit=self.brief.unit or None,
            values=values,
            ranges=ranges,
            tolerance=self.brief.tolerance or 0,
            widest=(min(spread), max(spread)) if ranges else None,
        )
        return {"estimate": estimate}


def _exact(number: float) -> Fraction:
    """The number as it was written. As floats, 99.9 and 99.8 are more than 0.1 apart."""
    return Fraction(str(number))


def _median(round_: Round) -> Fraction:
    return median(map(_exact, _values(round_).values()))


def _values(round_: Round) -> dict[str, float]:
    return {seat: b.value for seat, b in round_.ballots.items() if b.value is not None}
