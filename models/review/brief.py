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
    """Both are as the caller named them."""
    parts: tuple[Part, ...] = ()
    """There are none if the change holds nothing that seats are sent."""
    background: tuple[Attachment, ...] = ()
    """What goes with every part, such as the commit messages and the project's rules."""
    decisions: tuple[GivenDecision, ...] = ()
    decided: str = ""
    """A digest of all the decisions in force, and of which of them the change supersedes."""
    retired: tuple[Text, ...] = ()
    """The keys of the decisions that open reports are against, and that have gone out of force."""
    base: str = ""
    """The commit whose decision records hold."""
    prefix: Text = ""
    """From the top of the repository, where their paths start, to the working directory."""
    unsent: tuple[Skipped, ...] = ()
    commit: str = ""
    first_commit: str = ""
    """The oldest of the change's own."""
    digests: dict[str, str] = {}
    """Of the text that is sent for each path."""
    digest: str = ""
    """Of all that text."""
    subject: Text = ""
    """Equal for reviews of one branch against one base."""
    name: Text = ""
    """The caller's, for one of several jobs that review the same changes."""
    dismissals: tuple[LiveDismissal, ...] = ()
    earlier: ReviewState | None = None
    """What the last review of the branch left, as far as it holds for this one."""
    setup: str = ""
    """As in `ReviewState`."""
    patches: dict[str, str] = {}
    """As `digests`, but without the line numbers."""
    texts: dict[str, Text] = {}
    """The whole diff of each path of which only what is new is sent."""
    gate: GateRules = GateRules()
    check: bool = True
    """Whether there may be rounds after the blind one."""
    resumable: bool = True
    notes: tuple[Text, ...] = ()
    """A migration sets these two. The notes are what it had no other place for."""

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
        """Equal for reviews that share their findings. Real seats never follow stand-ins."""
        shared = self.memory_project, self.prefix, self.name, self.stand_in
        return sha256(ascii(shared).encode()).hexdigest()[:32]

    @property
    def lineage(self) -> str:
        """Equal for reviews that follow one another. It begins with their `family`."""
        return self.family + sha256(ascii(self.subject).encode()).hexdigest()[:32]

    @property
    def stand_in(self) -> bool:
        return any(seat.stand_in for seat in self.seats)
