"""All that a review is given: a debate's brief, the change in parts, and the rules of its gate."""

from typing import Literal

from ..base import Text, Value
from ..debate.brief import Brief
from ..debate.verdict import RaisedCondition
from ..evidence import Attachment, ChangedFile, Skipped
from ..findings import Dismissal
from .gate import GateRules

Part = tuple[ChangedFile, ...]
"""As many files, or pieces of one, as go into one prompt."""


class EarlierReview(Value):
    run_id: str
    findings: tuple[RaisedCondition, ...]


class ReviewBrief(Brief):
    procedure: Literal["review"] = "review"  # pyright: ignore[reportIncompatibleVariableOverride]
    parts: tuple[Part, ...] = ((),)
    """One empty part if the context is all there is to review, and none if nothing may be sent."""
    background: tuple[Attachment, ...] = ()
    """What goes with every part, such as the commit messages and the project's rules."""
    unsent: tuple[Skipped, ...] = ()
    commit: str = ""
    digest: str = ""
    """Of the change's text."""
    subject: Text = ""
    """Equal for reviews of one branch against one base."""
    dismissals: tuple[Dismissal, ...] = ()
    """Those of the base that have not lapsed."""
    earlier: EarlierReview | None = None
    gate: GateRules = GateRules()
