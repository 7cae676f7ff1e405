"""A question whose answer is a number. The panel's is the median, which no one seat can drag."""

from collections.abc import Sequence
from statistics import median
from typing import Any

from ....models.base import clip, quantity
from ....models.debate.ballot import Ballot, SlateEntry
from ....models.debate.verdict import Estimated
from ....models.journal.rounds import Round
from ....models.wording.quantities import unit_named
from ...replies.ballot_fields import Expected
from ...replies.figures import read_figure
from ..tally import Count, is_countable, led_by
from .choosing import Accepted, Choosing

TOLERANCE = 0.25
"""By default, a seat agrees with the median if it is off by no more than this share of it."""


class Estimating(Choosing):
    vote_template = "vote_estimate"

    @property
    def expected(self) -> Expected:
        return Expected("value")

    @property
    def coins_wordings(self) -> bool:
        return False

    @property
    def shape(self) -> dict[str, Any]:
        return {"type": "number"}

    def accept(self, ballot: Ballot, slate: Sequence[SlateEntry]) -> Accepted | None:
        figure = read_figure(ballot.option, is_json=True)
        if ballot.value is None or figure is None or not self._is_the_unit(figure.unit):
            return None
        # A bound on the wrong side of the value is in another unit, or a slip.
        low = ballot.low if ballot.low is not None and ballot.low <= ballot.value else None
        high = ballot.high if ballot.high is not None and ballot.high >= ballot.value else None
        option = quantity(ballot.value, self.brief.unit)
        return Accepted(
            ballot.model_copy(update={"option": option, "low": low, "high": high}), option
        )

    def _is_the_unit(self, written: str) -> bool:
        """Each of its words must be the caller's: "days" will do for "working days"."""
        given = self.brief.unit or self.brief.question
        known = {unit_named(word.strip("?.,:()")) for word in given.split()}
        return all(unit_named(word) in known for word in written.split())

    def objection(self, ballot: Ballot) -> str:
        unit = self.brief.unit or "the question's unit"
        return f"The value {clip(ballot.option, 120)!r} is not one plain number in {unit}."

    def count(self, round_: Round) -> Count:
        if not is_countable(len(round_.votes), len(round_.abstained), self.seats):
            return Count("no_quorum")
        middle = quantity(median(_values(round_).values()), self.brief.unit)
        return led_by(middle, len(self.backers(round_, round_)), self.seats)

    def backers(self, round_: Round, counted: Round) -> set[str]:
        if not counted.votes:
            return set()
        middle = median(_values(counted).values())
        off = self._tolerance(middle)
        return {seat for seat, value in _values(round_).items() if abs(value - middle) <= off}

    def _tolerance(self, middle: float) -> float:
        given = self.brief.tolerance
        return TOLERANCE * abs(middle) if given is None else given

    def has_settled(self, before: Round, after: Round) -> bool:
        return _values(before) == _values(after)

    def details(self, counted: Round) -> dict[str, Any]:
        values, ballots = _values(counted), counted.ballots.values()
        bounds = [bound for b in ballots for bound in (b.low, b.high) if bound is not None]
        spread = [*values.values(), *bounds]
        estimate = Estimated(
            median=median(values.values()),
            low=min(values.values()),
            high=max(values.values()),
            unit=self.brief.unit or None,
            values=values,
            tolerance=self._tolerance(median(values.values())),
            widest=(min(spread), max(spread)) if bounds else None,
        )
        return {"estimate": estimate}


def _values(round_: Round) -> dict[str, float]:
    return {seat: b.value for seat, b in round_.ballots.items() if b.value is not None}
