"""What a seat votes, and the slate that votes are counted on."""

from typing import Annotated, Literal

from ..base import IfGiven, IfSet, Text, Value

MAX_OPTION_CHARS = 500


class Condition(Value):
    text: Text
    blocking: bool = False


class Ballot(Value):
    option: Text
    """In the seat's own words. An estimate or a ranking is written out; an abstention has none."""
    confidence: float | None = None
    """From 0 to 1. It is reported, and never counted."""
    rationale: Text = ""
    conditions: tuple[Condition, ...] = ()
    continue_debate: bool = True
    unless: Annotated[Text, IfSet] = ""
    """The fact that would change this vote."""
    departs_from: Annotated[tuple[str, ...] | None, IfGiven] = None
    """Earlier decisions, such as D1, that this vote goes against. None if the seat did not say."""
    abstain: Annotated[bool, IfSet] = False
    questions: Annotated[tuple[Text, ...], IfSet] = ()
    value: Annotated[float | None, IfGiven] = None
    low: Annotated[float | None, IfGiven] = None
    high: Annotated[float | None, IfGiven] = None
    ranking: Annotated[tuple[Text, ...], IfSet] = ()
    """Best first."""


class SlateEntry(Value):
    id: str
    text: str


class Join(Value):
    """One wording that was counted under another."""

    wording: str
    entry: str
    """The slate's wording."""
    how: str
    """In words, such as "nearly the same words"."""


JoinAnswer = Literal["same", "different", "no_answer", "not_asked"]


class ProposedJoin(Value):
    """That one seat's wording means another. It counts only if that seat says so."""

    seat: str
    wording: str
    entry: str
    by: Literal["clerk", "code"]
    answer: JoinAnswer = "not_asked"
