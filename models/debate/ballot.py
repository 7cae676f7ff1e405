"""What a seat votes, and the slate that votes are counted on."""

from typing import Literal

from ..base import Text, Value

MAX_OPTION_CHARS = 500


class Condition(Value):
    text: Text
    blocking: bool = False


class Ballot(Value):
    option: Text
    """In the seat's own words."""
    confidence: float | None = None
    """From 0 to 1. It is reported, and never counted."""
    rationale: Text = ""
    conditions: tuple[Condition, ...] = ()
    continue_debate: bool = True


class SlateEntry(Value):
    id: str
    text: str
    wordings: tuple[str, ...] = ()
    """Other wordings that were joined to `text`."""


class Join(Value):
    """One wording that was counted under another."""

    wording: str
    entry: str
    """The slate's wording."""
    how: Literal["spelling", "near", "clerk"]
