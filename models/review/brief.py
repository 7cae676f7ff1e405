"""All that a review is given: the seats, the change in parts, and the rules of its gate."""

from typing import Literal

from ..base import Text, Value
from ..brief import ProjectBrief
from ..evidence import Attachment, ChangedFile, Skipped
from ..seat import Seat
from .findings import Finding, GateRules
from .reports import LiveDismissal

Part = tuple[ChangedFile, ...]
"""As many files, or pieces of one, as go into one prompt."""


class EarlierReview(Value):
    run_id: str
    findings: tuple[Finding, ...]


class ReviewBrief(ProjectBrief):
    procedure: Literal["review"] = "review"
    question: Text
    context: Text = ""
    seats: tuple[Seat, ...]
    diff: str | None = None
    files: tuple[str, ...] = ()
    """Both are as the caller named them."""
    parts: tuple[Part, ...] = ()
    """There are none if the change holds nothing that seats are sent."""
    background: tuple[Attachment, ...] = ()
    """What goes with every part, such as the commit messages and the project's rules."""
    unsent: tuple[Skipped, ...] = ()
    commit: str = ""
    digests: dict[str, str] = {}
    """Of the text that is sent for each path."""
    digest: str = ""
    """Of all that text."""
    subject: Text = ""
    """Equal for reviews of one branch against one base."""
    dismissals: tuple[LiveDismissal, ...] = ()
    earlier: EarlierReview | None = None
    gate: GateRules = GateRules()
    check: bool = True
    """Whether there may be rounds after the blind one."""
    resumable: bool = True
    notes: tuple[Text, ...] = ()
    """A migration sets these two. The notes are what it had no other place for."""

    @property
    def called(self) -> list[Seat]:
        return list(self.seats)

    @property
    def stand_in(self) -> bool:
        return any(seat.stand_in for seat in self.seats)
