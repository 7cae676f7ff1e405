"""What a seat says in a review. A *report* is what one seat said about one fault."""

from hashlib import sha256
from typing import Annotated, Literal, get_args

from ..base import IfGiven, IfSet, Text, Value, one_line
from ..bearing import InForce
from ..evidence import Citation

Severity = Literal["high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
"""The gravest first."""

Option = Literal["approve", "approve with changes", "reject"]
OPTIONS: tuple[Option, ...] = get_args(Option)
Vote = Literal["approve", "approve with changes", "abstain", "reject"]
VOTES: tuple[Vote, ...] = get_args(Vote)
"""The mildest first. A seat that abstains on one part has not approved the change."""

BLIND, CHECK, RECONSIDER = 1, 2, 3
"""A review's rounds."""

LINE_CHARS = 300
"""The most that is kept of a line of code."""


def plain_words(text: str) -> str:
    """The text for comparing: on one line, in lower case, and without a final full stop."""
    return one_line(text).casefold().rstrip(".")


class Place(Value):
    path: Text
    line: int
    removed: Annotated[bool, IfSet] = False
    """Whether the change removes this line. Its number is then that of the old file."""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}{' (removed)' if self.removed else ''}"


class Code(Value):
    """The lines around a place, as they were when it was reviewed."""

    first_line: int
    text: Text

    def numbered(self) -> list[tuple[int, str]]:
        return list(enumerate(self.text.split("\n"), self.first_line))

    def line(self, number: int) -> str:
        return dict(self.numbered()).get(number, "")


class ShownDecision(Value):
    """A decision in force that a review's seats were shown."""

    id: str
    """What the seats know it by, such as D1."""
    title: Text
    path: Annotated[Text | None, IfGiven] = None
    """The path of its record, from the top of the repository."""
    decision_id: str
    commit: Annotated[str, IfSet] = ""
    """The commit from which its record was read."""
    superseded_by: Annotated[Text | None, IfGiven] = None
    """The record that the change adds to replace it."""

    @property
    def key(self) -> str:
        """A name for the decision that, unlike `id`, is the same in every review."""
        return self.path or self.decision_id

    def __str__(self) -> str:
        return f'{self.id}, "{self.title}" ({self.key})'


class GivenDecision(ShownDecision):
    """A shown decision together with its full text, against which quotes are checked."""

    whole: InForce
    passages: Text = ""

    def shown(self) -> ShownDecision:
        return ShownDecision(**self.model_dump(exclude={"whole", "passages"}))


class Described(Value):
    """A fault, in one seat's words."""

    text: Text
    failure: Text = ""
    fix: Text = ""
    severity: Severity
    blocking: bool
    place: Place | None = None
    """The first place that it cites and that exists."""
    against: Annotated[str, IfSet] = ""
    """The id, such as D1, of the decision that the seat says the change breaks."""

    @property
    def meaning(self) -> str:
        """The text and the failure. The fix is left out, since one fault can have many fixes."""
        return f"{self.text} {self.failure}".strip()

    @property
    def gravity(self) -> tuple[bool, int]:
        """A sort key that puts blocking reports first, and then the most severe."""
        return not self.blocking, SEVERITIES.index(self.severity)


class Report(Described):
    key: str = ""
    """A hash of the seat, the words and the citations, by which events refer to the report."""
    seat: str
    part: int = 0
    blind: bool = True
    """Whether the seat made it before it had seen any other seat's report."""
    code: Code | None = None
    citations: tuple[Citation, ...] = ()
    same_as: Annotated[str, IfSet] = ""
    """The id of a dismissal or finding that, according to the seat, is this same fault."""
    decision: Annotated[Text, IfSet] = ""
    """The `key` of the decision in `against`, whose id may differ in a later review."""

    def keyed(self) -> "Report":
        quotes = [f"{citation.place} {plain_words(citation.quote)}" for citation in self.citations]
        said = "\n".join([self.seat, plain_words(self.meaning), *quotes])
        return self.model_copy(update={"key": sha256(said.encode()).hexdigest()[:16]})


class Check(Value):
    """A seat's answer about a finding. A seat that does not uphold its own withdraws it."""

    id: str
    seat: str
    upheld: bool
    reason: Text = ""
    blocking: Annotated[bool | None, IfGiven] = None
    """False for "real, but not blocking"."""
    fixed: Annotated[bool | None, IfGiven] = None
    """For an earlier finding that is not upheld: True if it was fixed, False if it was wrong."""
    same_as: Annotated[str, IfSet] = ""
    citations: Annotated[list[Citation], IfSet] = []

    @property
    def has_true_quote(self) -> bool:
        return any(citation.mark == "verified" for citation in self.citations)


class Dismissal(Value):
    """An entry of the repository's file of findings that are wrong or accepted."""

    finding: Text
    reason: Text
    code: Annotated[dict[str, tuple[Text, ...]], IfSet] = {}
    """The lines that it cites, by path. The dismissal ends when one of them leaves its file."""
    change: Annotated[str, IfSet] = ""
    """If it cites no code: the digest of the one change for which it holds."""


class LiveDismissal(Dismissal):
    """A dismissal that applies to the change under review."""

    id: str = ""
    """What the seats know it by. Empty if they are not shown it."""
    places: tuple[Place, ...] = ()
    """Where its lines are now. A line that appears twice in its file is left out."""

    @property
    def mark(self) -> str:
        """A hash that identifies the dismissal from one review to the next."""
        said = "\n".join([self.finding, self.reason, *self.code])
        return sha256(said.encode()).hexdigest()[:16]
