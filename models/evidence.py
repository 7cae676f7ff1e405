"""What seats are shown of a project, what they ask of it, and what they cite."""

import json
import re
from collections import deque
from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

from pydantic import JsonValue

from .base import IfGiven, IfSet, Text, Value, clip, one_line
from .call import Image
from .errors import MootError

TOOLS = ("read_file", "search_code", "list_files", "run_command")
DECISION_TOOLS = ("search_decisions", "read_decision")
OWN_OUTPUT = "where moot's own output goes"
"""Why a review skips a file such as the one in `moot review > review.json`."""
WITHHELD = "Withheld from the seats"
"""Opens the warning that names the files which the guard kept back."""

CitationMark = Literal["verified", "refuted", "unchecked"]


def names_images(given: str) -> bool:
    """Whether a path or glob asks for images. Those in a folder that is attached are not sent."""
    return given.strip().lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".webp"))


def is_staged(diff: str | None) -> bool:
    return (diff or "").strip().lower() in ("staged", "--staged", "--cached")


def is_uncommitted(diff: str | None) -> bool:
    """Whether a call's `diff` means work that is in no commit yet, staged or not."""
    return is_staged(diff) or (diff or "uncommitted").strip().lower() == "uncommitted"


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
    version: str | None = None
    """The newer side of the diff: a commit, "" for the index, or None for the files on disk."""
    reviewed: Annotated[tuple[str, ...] | None, IfGiven] = None
    """For a review, the versions that it compares. It reads tracked files that git would ignore."""


class Sides(NamedTuple):
    """A file's lines after a change and before it. None is a side that has no such file."""

    path: str
    new: list[str] | None
    old: list[str] | None


class Attachment(Value):
    name: Text
    text: Text
    """With each file's own line numbers."""


class Attached(Value):
    attachments: tuple[Attachment, ...] = ()
    images: Annotated[tuple[Image, ...], IfSet] = ()
    versions: tuple[str, ...] = ()
    """The commits that a diff compares, newer first, for checking citations. "" is the index."""
    left_out: int = 0
    """Seats are told how many files. Their names may be private too."""
    warnings: tuple[Text, ...] = ()


class ChangedFile(Attachment):
    """A file's whole diff or, if it was named and not compared, its whole text."""

    path: Text
    around: Annotated[Text, IfSet] = ""
    """Numbered lines that the diff leaves out. They are shown, but are no part of the change."""

    @property
    def shown(self) -> str:
        """The diff, with the lines `around` it in their places, and `@@` at each gap."""
        if not self.around:
            return self.text
        waiting, merged = deque(self.around.split("\n")), list[str]()
        for line in self.text.split("\n"):
            while waiting and _new_number(waiting[0]) < _new_number(line):
                merged.append(waiting.popleft())
            if not line.startswith("@@"):
                merged.append(line)
        return "\n".join(_with_gaps([*merged, *waiting]))

    def pieces(self, limit: int) -> list[Attachment]:
        """All of the text, in as few pieces of at most `limit` bytes as whole lines allow."""
        texts: list[list[str]] = [[]]
        bytes_left = limit
        for line in _lines_within(self.text, limit):
            size = len(line.encode())
            if size > bytes_left:
                texts.append([])
                bytes_left = limit
            texts[-1].append(line)
            bytes_left -= size + 1
        if len(texts) == 1:
            return [Attachment(name=self.name, text=self.text)]
        return [
            Attachment(name=f"{self.name}, piece {n} of {len(texts)}", text="\n".join(lines))
            for n, lines in enumerate(texts, 1)
        ]


def _new_number(line: str) -> int:
    """A diff line's number in the new file, or 0 if it is not in that file."""
    return int(found[1]) if (found := re.match(r"(\d+) [+ ] ", line)) else 0


def _with_gaps(lines: list[str]) -> Iterator[str]:
    last = 0
    for line in lines:
        if (number := _new_number(line)) > last + 1:
            yield "@@"
        last = number or last
        yield line


def _lines_within(text: str, limit: int) -> Iterator[str]:
    """A line that is too long goes on in the next, which repeats its number."""
    for line in text.split("\n"):
        if len(line.encode()) <= limit:
            yield line
            continue
        margin = f"{line[:10].partition(' ')[0]} (continued) "
        step = max(1, (limit - len(margin.encode())) // (1 if line.isascii() else 4))
        for start in range(0, len(line), step):
            yield (margin if start else "") + line[start : start + step]


class Skipped(Value):
    """A changed path that no seat is sent."""

    path: Text
    why: Text
    passes: bool = False
    """Whether a gate may pass without it. Source that went unread does not."""


class Change(Value):
    """What a review is of. Every changed path is in `files` or in `skipped`."""

    files: tuple[ChangedFile, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    commit: str = ""
    """The commit that is reviewed. Empty for work that is not committed."""
    base: str = ""
    """The commit whose rules hold: of `main...HEAD`, the tip of main. Empty if there is none."""
    branch: Text = ""
    """The branch that is reviewed, if it is one."""
    versions: tuple[str, ...] = ()
    """As in `Attached`."""
    messages: tuple[Text, ...] = ()
    """Those of its commits, oldest first."""
    commits: tuple[str, ...] = ()
    """Its own, oldest first."""
    rules: tuple[Attachment, ...] = ()
    """The base's files of rules that bear on it, each named by its path."""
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

    @property
    def label(self) -> str:
        arguments = json.dumps(self.arguments, ensure_ascii=False, sort_keys=True)
        return clip(one_line(f"{self.name} {arguments}"), 300)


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
    def mark_and_note(self) -> str:
        return f"{self.mark} ({self.note})" if self.note else self.mark

    @property
    def in_brackets(self) -> str:
        quote = f' "{clip(one_line(self.quote), 80)}"' if self.quote else ""
        return f"[{self.place}{quote}]"

    def __str__(self) -> str:
        return f"{self.in_brackets}: {self.mark_and_note}"


class Cited(Citation):
    """A citation in a seat's turn."""

    conditions: tuple[int, ...] = ()
    """The places, among the ballot's conditions, of those that make it."""

    def alone(self) -> Citation:
        """For use away from its ballot, where those places mean nothing."""
        return Citation(**self.model_dump(exclude={"conditions"}))
