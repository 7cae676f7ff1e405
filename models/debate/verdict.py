"""The finished count, and the summary that is written from it."""

from typing import Literal

from pydantic import Field

from ..base import Text, Value
from ..evidence import Citation

Outcome = Literal["unanimous", "majority", "plurality", "tie", "no_quorum", "open"]
"""`open` is that of a question on which no vote was asked for."""
StopReason = Literal["agreed", "settled", "seats_done", "max_rounds", "too_few_seats", "economy"]
Basis = Literal["blind", "precedent", "debate"]


class Dissent(Value):
    participant: str
    option: str
    rationale: str
    round: int | None = Field(default=None, exclude_if=lambda value: value is None)
    """For a seat that was not asked in the counted round, the round in which it voted so."""


class RaisedCondition(Value):
    text: str
    blocking: bool
    raised_by: list[str]
    citations: list[Citation] = Field(default=[], exclude_if=lambda value: not value)
    also: list[str] = Field(default=[], exclude_if=lambda value: not value)
    """In a review, other seats' words for a finding about the same line."""


class VoteChange(Value):
    """A seat whose counted vote is not the one that it first cast."""

    participant: str
    before: str
    after: str


class Verdict(Value):
    headline: str
    outcome: Outcome | None = None
    """None while a run has not reached a count that stands."""
    option: str | None = None
    """The winner. Only `unanimous` and `majority` have one."""
    leading: str | None = None
    """The option that leads a `plurality`."""
    votes: int = 0
    """Votes for the winner or the leader."""
    seats: int
    round: int | None = None
    """The round that was counted."""
    stop_reason: StopReason | None = None
    basis: Basis | None = None
    """How the winner's voters came to agree."""
    blind_tally: dict[str, int] = {}
    changed: list[VoteChange] = []
    dissent: list[Dissent] = []
    """Seats that voted against the winner or the leader. In a tie, every seat that voted."""
    conditions: list[RaisedCondition] = []
    not_asked: list[str] = Field(default=[], exclude_if=lambda value: not value)
    """Seats that economy spared in the counted round."""

    @property
    def provisos(self) -> list[RaisedCondition]:
        """The blocking conditions of the winner's voters. A dissenter's bind another option."""
        against = {dissent.participant for dissent in self.dissent}
        return [
            c for c in self.conditions if self.option and c.blocking and set(c.raised_by) - against
        ]


class RankedOption(Value):
    option: str
    votes: int
    score: int
    """From 0 to 100."""
    reasoning: Text
    risks: list[Text]


class Summary(Value):
    consensus: Text
    key_agreements: list[Text] = []
    key_disagreements: list[Text] = []
    final_recommendation: Text
    degraded: bool = False
    """True when code wrote it, because no model did."""
    written_by: str | None = None
