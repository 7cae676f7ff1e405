"""What one review of a branch hands to the next, through the store or a pull request's comment."""

from ..base import Text, Value
from ..evidence import Citation
from .reports import Check, Report, Vote


class Anchor(Value):
    """The edits that a report was made on, by which it is found again in any change."""

    path: Text
    edits: tuple[Text, ...]
    """Lines without their indentation, each after a + or a -."""
    near: tuple[Text, ...] = ()
    """If it cites the one edit: the lines around that."""


class Carried(Value):
    """A report that is still open, or that is dismissed and would be open otherwise."""

    id: str
    """Its finding's."""
    mark: str = ""
    """The same in each review that has it, whatever becomes of its id and its key."""
    report: Report
    anchor: Anchor | None = None
    checks: tuple[Check, ...] = ()
    runs: tuple[str, ...]
    """The run that made it, and then those that checked it."""
    in_change: bool = False
    """Whether the change added or removed the line that it cites."""
    under: str = ""
    """The mark of the dismissal that it fell under."""
    waived: Text = ""
    """Who dismissed it for this branch alone, and why."""
    unanswered: bool = False
    """Whether the gate failed while a seat that was shown it had said nothing of it."""
    mended: bool = False
    """Of one that is aside: whether the seats closed it, and not git."""
    mend: tuple[Citation, ...] = ()
    """What they quoted, if the fix left its code as it was."""
    touched: bool = False
    """Whether its file has changed since it was last read."""
    left: bool = False
    """Whether its code has left the change."""
    present: Text = ""
    """The numbered lines that stand around its place. These three hold for one review."""


class Read(Value):
    """The last whole reading of a path."""

    run_id: str
    digest: str
    """Of its diff without the line numbers, which a rebase changes."""
    versions: tuple[str, ...] = ()
    """The commits that give that diff, newer first. Empty for work that was not committed."""
    missed_by: tuple[str, ...] = ()
    """The seats that did not vote on it."""


class Rejection(Value):
    """A seat's vote to reject, which a push that leaves its cause alone does not undo."""

    run_id: str
    seat: str
    rationale: Text = ""
    grounds: tuple[str, ...] = ()
    """The keys of the reports that it rests on. Empty if none of them blocks."""
    digests: dict[str, str] = {}
    """Of the paths that it was cast on."""


class ReviewState(Value):
    """For a short text, use `model_dump_json(exclude_defaults=True)`."""

    run_id: str
    setup: str = ""
    """A digest of the rules, decisions, seats and question. With others, all is read again."""
    last_id: int = 0
    """No id is used twice."""
    reports: tuple[Carried, ...] = ()
    aside: tuple[Carried, ...] = ()
    """Those whose code is mended or is not in the change. They count again if it comes back."""
    closed: tuple[str, ...] = ()
    """The marks of those that have ended for good, so that no other review hands them back."""
    paths: tuple[str, ...] = ()
    """Those that the change held."""
    read: dict[str, Read] = {}
    votes: dict[str, Vote] = {}
    rejections: tuple[Rejection, ...] = ()
    told: dict[str, tuple[str, ...]] = {}
    """The paths of each dismissal that the seats were shown, by its mark."""


class Waiver(Value):
    """A person's word that a finding does not count on this branch."""

    id: str
    by: Text
    reason: Text


class Elsewhere(Value):
    """What a pull request holds of its earlier reviews. The caller vouches for all of it."""

    state: ReviewState | None = None
    late: tuple[ReviewState, ...] = ()
    """Those of runs that could not put theirs in the summary."""
    waivers: tuple[Waiver, ...] = ()

    @property
    def states(self) -> list[ReviewState]:
        """With the one to go on from first."""
        return [self.state, *self.late] if self.state else list(self.late)
