"""A review's findings: as a seat words one, as code merges them, and as other seats check them."""

from typing import Annotated, Literal, get_args

from .base import IfSet, Text, Value
from .evidence import Citation

Severity = Literal["high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
FindingStanding = Literal["corroborated", "confirmed", "lone", "disputed", "dismissed"]
STANDINGS: tuple[FindingStanding, ...] = get_args(FindingStanding)
"""Both are in the order in which findings are listed."""


LINE_CHARS = 300
"""The most that is kept of a line of code."""


class Place(Value):
    path: Text
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class Code(Value):
    """The lines around a place, as they were when it was reviewed."""

    first_line: int
    text: Text

    def numbered(self) -> list[tuple[int, str]]:
        return list(enumerate(self.text.split("\n"), self.first_line))


class Spot(Value):
    """A place that a seat cited, and that exists."""

    place: Place
    code: Code

    @property
    def line(self) -> str:
        return dict(self.code.numbered())[self.place.line].strip()


class Mention(Value):
    """One seat's words for one finding."""

    seat: str
    part: int
    blind: bool
    text: Text
    failure: Text = ""
    fix: Text = ""
    severity: Severity
    blocking: bool
    citations: tuple[Citation, ...] = ()
    spots: tuple[Spot, ...] = ()

    @property
    def meaning(self) -> str:
        """What is compared. It is without the fix, since one fault has many."""
        return f"{self.text} {self.failure}".strip()


class Group(Value):
    """The mentions that are one finding."""

    id: str
    mentions: tuple[Mention, ...]
    dismissed: Text = ""
    """The reason for which it was dismissed."""
    earlier: str = ""
    """Its id in the last review of the branch."""

    @property
    def found_by(self) -> list[str]:
        return list(dict.fromkeys(mention.seat for mention in self.mentions if mention.blind))

    @property
    def blocks(self) -> bool:
        return any(mention.blocking for mention in self.mentions)

    @property
    def spots(self) -> list[Spot]:
        return [spot for mention in self.mentions for spot in mention.spots]


class Checked(Value):
    """What one seat said of a finding in the checking pass."""

    id: str
    seat: str
    upheld: bool
    reason: Text = ""
    citations: Annotated[list[Citation], IfSet] = []


class Dismissal(Value):
    """An entry of the repository's file of findings that are wrong or accepted."""

    finding: Text
    reason: Text
    also: Annotated[tuple[Text, ...], IfSet] = ()
    code: Annotated[dict[str, tuple[Text, ...]], IfSet] = {}
    """The lines that it cites, by path. It lapses when one of them is no longer in its file."""
    change: Annotated[str, IfSet] = ""
    """If it cites no code: the digest of the one change for which it holds."""
