"""What seats are shown of a project, what they ask of it, and what they cite."""

from typing import Literal

from pydantic import JsonValue

from .base import Text, Value
from .errors import MootError

TOOLS = ("read_file", "search_code", "list_files", "run_command")

CitationMark = Literal["verified", "refuted", "unchecked"]


class Refused(MootError):
    """The workspace will not do this. The message is fit for a seat to read and act on."""


class Missing(Refused):
    """There is no such file, as opposed to one that may not be read."""


class ReadLimits(Value):
    """The limits on reading a project. A run records them, and keeps them when it is resumed."""

    exclude_patterns: tuple[str, ...] = ()
    max_file_bytes: int = 1_048_576
    commands: tuple[str, ...] = ()
    """Narrows `run_command`. Empty means all."""
    timeout: float = 10


class Attachment(Value):
    name: Text
    text: Text
    """With each file's own line numbers."""


class Attached(Value):
    attachments: tuple[Attachment, ...] = ()
    versions: tuple[str, ...] = ()
    """The commits that a diff compares, newer first, for checking citations. "" is the index."""
    left_out: int = 0
    """Seats are told how many files. Their names may be private too."""
    warnings: tuple[Text, ...] = ()


class Project(Value):
    """The working directory as it was when the run began."""

    guard: ReadLimits
    commands: tuple[str, ...] = ()
    tree: Text = ""
    attached: Attached = Attached()


class ToolRequest(Value):
    name: Text
    arguments: dict[str, JsonValue] = {}


class Lookup(Value):
    request: ToolRequest
    output: Text
    refused: bool = False


class Citation(Value):
    path: Text
    line: int
    """Where the words are, if the seat was a few lines off."""
    quote: Text = ""
    mark: CitationMark = "unchecked"
    note: Text = ""
    """Why it is refuted, or what was corrected."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def finding(self) -> str:
        return f"{self.mark} ({self.note})" if self.note else self.mark


class Cited(Citation):
    """A citation in a seat's turn."""

    conditions: tuple[int, ...] = ()
    """The places, among the ballot's conditions, of those that make it."""
