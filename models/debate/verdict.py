"""The finished count, and the summary that is written from it."""

from typing import Annotated, Literal

from ..base import IfGiven, IfSet, Text, Value
from ..evidence import Citation

Outcome = Literal["unanimous", "majority", "plurality", "tie", "no_quorum", "open"]
"""`open` is that of a question on which no vote was asked for."""
StopReason = Literal[
    "agreed",
    "settled",
    "seats_done",
    "max_rounds",
    "too_few_seats",
    "economy",
    "abstained",
]
Basis = Literal["blind", "precedent", "debate"]
Strength = Literal["firm", "contested", "weak"]


class RaisedCondition(Value):
    text: str
    blocking: bool
    raised_by: list[str]
    citations: Annotated[list[Citation], IfSet] = []
    also: Annotated[list[str], IfSet] = []
    """Other seats' words for the same thing."""
    round: Annotated[int | None, IfGiven] = None
    """Set when nobody raised it in the counted round: the round in which it was raised."""

    @property
    def label(self) -> str:
        return "Blocking condition" if self.blocking else "Condition"


class Dissent(Value):
    participant: str
    option: str
    rationale: str
    round: Annotated[int | None, IfGiven] = None
    """Set when the vote is not in the tally: the round in which the seat cast it."""
    conditions: Annotated[list[RaisedCondition], IfSet] = []
    """They bind its own option, and not the verdict."""
    unless: Annotated[str, IfSet] = ""
    """The fact that would change its vote."""

    @property
    def terms(self) -> list[tuple[str, str]]:
        """Its conditions and its `unless`, each after a label."""
        terms = [(f"Its {each.label.lower()}", each.text) for each in self.conditions]
        return [*terms, ("Unless", self.unless)] if self.unless else terms


class Clash(Value):
    """Blocking conditions that cannot all be met, as the synthesizer sees it."""

    conditions: list[str]
    why: Text


class OpenQuestion(Value):
    text: str
    asked_by: list[str]


class Estimated(Value):
    median: float
    low: float
    high: float
    """The least and the greatest of the seats' values."""
    unit: str | None = None
    values: dict[str, float]
    """By seat."""
    ranges: Annotated[dict[str, tuple[float, float]], IfSet] = {}
    """Each seat's own low and high. A seat agrees with a median between them."""
    tolerance: float
    """How far from the median a seat's value agrees, whatever its range."""
    widest: Annotated[tuple[float, float] | None, IfGiven] = None
    """The range once the seats' own lows and highs are taken in, if they gave any."""


class Placed(Value):
    option: str
    place: int
    """One more than the number of options that beat it, so that equals share a place."""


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
    strength: Strength | None = None
    """How far to trust the winner, from how many seats chose it blind."""
    order_strength: Annotated[Strength | None, IfGiven] = None
    """Of a ranking: the same for the least certain step in its whole order."""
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
    overturned: Annotated[str | None, IfGiven] = None
    """What a majority chose blind, if that is not the winner."""
    caveats: Annotated[list[str], IfSet] = []
    """Why the seats may have been less independent than the strength assumes."""
    estimate: Annotated[Estimated | None, IfGiven] = None
    ranking: Annotated[list[Placed], IfSet] = []
    cycles: Annotated[list[list[str]], IfSet] = []
    """Options of a ranking that beat each other in a circle."""
    abstained: list[str] = []
    questions: list[OpenQuestion] = []
    revisit_if: list[str] = []
    """The facts that would change the votes of the seats that did not dissent."""
    changed: list[VoteChange] = []
    dissent: list[Dissent] = []
    """Seats that voted against the winner or the leader. In a tie, every seat that voted."""
    conditions: list[RaisedCondition] = []
    """Those of the seats that did not dissent."""
    clashes: Annotated[list[Clash], IfSet] = []
    not_asked: Annotated[list[str], IfSet] = []
    """Seats that economy spared in the counted round."""

    @property
    def provisos(self) -> list[RaisedCondition]:
        """The blocking conditions on the winner."""
        return [each for each in self.conditions if self.option and each.blocking]


class RankedOption(Value):
    option: str
    votes: int
    score: int
    """From 0 to 100."""
    reasoning: Text
    risks: list[Text]


class Summary(Value):
    consensus: Text
    """It opens with the count, in code's words."""
    crux: Annotated[Text, IfSet] = ""
    """The one point on which the answer turns."""
    key_agreements: list[Text] = []
    key_disagreements: list[Text] = []
    noticed_by_one: Annotated[list[Text], IfSet] = []
    not_established: Annotated[list[Text], IfSet] = []
    final_recommendation: Text
    """It opens with what won, in code's words, unless the question was open."""
    degraded: bool = False
    """True when code wrote it, because no model did."""
    written_by: str | None = None
