"""All that a review is given: the seats, the change in parts, and the rules of its gate."""

from hashlib import sha256
from typing import Literal

from ..base import Text
from ..brief import ProjectBrief
from ..evidence import Attachment, ChangedFile, Skipped
from ..seat import Seat
from .findings import GateRules
from .reports import GivenDecision, LiveDismissal
from .state import ReviewState

Part = tuple[ChangedFile, ...]
"""As many files, or pieces of one, as go into one prompt."""


class ReviewBrief(ProjectBrief):
    procedure: Literal["review"] = "review"
    question: Text
    context: Text = ""
    seats: tuple[Seat, ...]
    diff: str | None = None
    files: tuple[str, ...] = ()
    """`diff` and `files` are as the caller gave them."""
    parts: tuple[Part, ...] = ()
    """The change, cut to fit into prompts. Empty if there is nothing to send to the seats."""
    background: tuple[Attachment, ...] = ()
    """What goes with every part, such as the commit messages and the project's rules."""
    decisions: tuple[GivenDecision, ...] = ()
    decided: str = ""
    """A digest of all the decisions in force, and of which of them the change supersedes."""
    retired: tuple[Text, ...] = ()
    """The keys of decisions that are out of force, though an open report still cites them."""
    base: str = ""
    """The commit from which the decision records are read."""
    prefix: Text = ""
    """The path from the top of the repository to the working directory."""
    unsent: tuple[Skipped, ...] = ()
    commit: str = ""
    first_commit: str = ""
    """The oldest commit in the change."""
    digests: dict[str, str] = {}
    """By path, a digest of the text that is sent for it."""
    digest: str = ""
    """One digest of all the text that is sent."""
    subject: Text = ""
    """Names the folder, branch and base, so that the next review of them finds this one."""
    name: Text = ""
    """A name from the caller, which keeps apart several jobs that review the same changes."""
    dismissals: tuple[LiveDismissal, ...] = ()
    earlier: ReviewState | None = None
    """What the last review of the branch left, as far as it holds for this one."""
    setup: str = ""
    """A digest of the rules, decisions, seats and question. See `ReviewState.setup`."""
    patches: dict[str, str] = {}
    """By path, a digest of its diff without the line numbers."""
    texts: dict[str, Text] = {}
    """The whole diffs of the paths for which seats are sent only what is new."""
    gate: GateRules = GateRules()
    check: bool = True
    """Whether there may be rounds after the blind one."""
    resumable: bool = True
    notes: tuple[Text, ...] = ()
    """Only a migration sets `resumable` and `notes`. Notes hold old data that has no field."""

    @property
    def called(self) -> list[Seat]:
        return list(self.seats)

    def whole_texts(self) -> dict[str, str]:
        """The diff of each path that is sent."""
        pieces: dict[str, list[str]] = {}
        for file in (file for part in self.parts for file in part):
            pieces.setdefault(file.path, []).append(file.text)
        return {path: "\n".join(own) for path, own in pieces.items()} | self.texts

    @property
    def family(self) -> str:
        """A hash that is equal for reviews that share findings: one project, folder and name.

        Reviews by stand-in seats have a family of their own, so real seats never inherit from them.
        """
        shared = self.memory_project, self.prefix, self.name, self.stand_in
        return sha256(ascii(shared).encode()).hexdigest()[:32]

    @property
    def lineage(self) -> str:
        """A hash that is equal for a family's reviews of one branch. It starts with `family`."""
        return self.family + sha256(ascii(self.subject).encode()).hexdigest()[:32]

    @property
    def stand_in(self) -> bool:
        return any(seat.stand_in for seat in self.seats)
