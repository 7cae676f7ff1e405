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
    """The lines around the edit, if the report cites one particular edit."""


class Carried(Value):
    """A report that passes to the next review: one that is open, or dismissed but not fixed."""

    id: str
    """The id of its finding, such as F1."""
    mark: str = ""
    """Identifies the report in every review that carries it, even if its id or key changes."""
    report: Report
    anchor: Anchor | None = None
    checks: tuple[Check, ...] = ()
    runs: tuple[str, ...]
    """The run that made it, and then those that checked it."""
    in_change: bool = False
    """Whether the change added or removed the line that it cites."""
    under: str = ""
    """The `mark` of the dismissal that covered it, if any."""
    waived: Text = ""
    """Who dismissed it for this branch alone, and why."""
    unanswered: bool = False
    """Whether the gate failed while a seat that was shown it had said nothing of it."""
    mended: bool = False
    """For a report in `aside`: True if the seats closed it, False if its code left."""
    mend: tuple[Citation, ...] = ()
    """The seats' quotes of the fix, if the fix was made elsewhere than in the cited code."""
    touched: bool = False
    """Whether its file has changed since it was last read."""
    left: bool = False
    """Whether its code has left the change."""
    present: Text = ""
    """The numbered lines now at its place. Each review sets `touched`, `left` and this anew."""


class Read(Value):
    """The last time that the seats read a path in full."""

    run_id: str
    digest: str
    """A digest of its diff. Line numbers are left out, since a rebase changes them."""
    versions: tuple[str, ...] = ()
    """The commits that give that diff, newer first. Empty for work that was not committed."""
    missed_by: tuple[str, ...] = ()
    """The seats that did not vote on it."""


class Rejection(Value):
    """A seat's vote to reject. It counts in later reviews until its cause is gone."""

    run_id: str
    seat: str
    rationale: Text = ""
    grounds: tuple[str, ...] = ()
    """The keys of the reports that it rests on. Empty if none of them blocks."""
    digests: dict[str, str] = {}
    """By path, the digests of the diffs that the seat voted on."""

    @property
    def mark(self) -> str:
        return f"{self.run_id} {self.seat}"

    def is_on(self, patches: dict[str, str]) -> bool:
        """Whether a change with these digests has all that it was cast on, just as it was."""
        is_same = all(patches.get(path, "") == was for path, was in self.digests.items())
        return is_same and any(self.digests.values())


class ReviewState(Value):
    """Everything that the next review of the branch needs to know of this one."""

    run_id: str
    setup: str = ""
    """A digest of the rules, decisions, seats and question. If it changes, all is read again."""
    last_id: int = 0
    """The highest number given to a finding so far, so that no id is used twice."""
    reports: tuple[Carried, ...] = ()
    aside: tuple[Carried, ...] = ()
    """Reports whose code was fixed or left the change. They reopen if that code comes back."""
    closed: tuple[str, ...] = ()
    """The marks of reports that are closed for good, so that no other branch reopens them."""
    paths: tuple[str, ...] = ()
    """The paths that were in the change."""
    read: dict[str, Read] = {}
    votes: dict[str, Vote] = {}
    rejections: tuple[Rejection, ...] = ()
    lapsed: tuple[Rejection, ...] = ()
    """Those with no grounds whose code has changed. They count again if it comes back."""
    told: dict[str, tuple[str, ...]] = {}
    """The dismissals that the seats were shown: by each one's mark, the paths that it cites."""


class Waiver(Value):
    """A person's word that a finding does not count on this branch."""

    id: str
    by: Text
    reason: Text


class Elsewhere(Value):
    """Review state that is kept outside the store, in a pull request. It is trusted as given."""

    state: ReviewState | None = None
    late: tuple[ReviewState, ...] = ()
    """The states of runs that could not write to the pull request's summary comment."""
    waivers: tuple[Waiver, ...] = ()

    @property
    def states(self) -> list[ReviewState]:
        """Every state. The review continues from the first."""
        return [self.state, *self.late] if self.state else list(self.late)
