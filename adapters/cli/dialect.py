"""What the module of each CLI is given, and what it gives back."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...models.call import Prompt, Reason, Usage
from ..document import Document

ZERO_WIDTH = "\u200b"
OPENING = "Answer the request below. You may not change any file."
# A CLI's own instructions speak of tools and of a workspace, whether or not it has them.
NO_TOOLS = (
    "Call no function, and ignore your working folder, which is empty. "
    "If the request offers a way to read a project, write those lines as text in your reply."
)
WHERE = "\n\n(The project is in {}. Give a tool the full path of a file.)"


@dataclass(frozen=True)
class Job:
    prompt: Prompt
    text: str
    """The system text and the prompt, joined."""
    args: list[str]
    """The user's own arguments, filled in."""
    env: Mapping[str, str]
    scratch: Path
    """A folder that lasts as long as the call. Its `empty` is where a program starts."""
    base: Path | None
    """The config file's folder."""


@dataclass(frozen=True)
class Launch:
    args: list[str]
    stdin: str
    env: Mapping[str, str] = field(default_factory=dict[str, str])


@dataclass(frozen=True)
class CliReply:
    text: str = ""
    usage: Usage | None = None
    error: str | None = None
    """The program's own words, if it says that it failed."""
    reason: Reason | None = None
    """Set where the reason cannot be read from those words."""
    model: str = ""
    """The model that answered, if the program says."""
    whole: bool = False
    """The answer is complete, whatever the exit code."""


def joined(messages: Iterable[str]) -> str:
    """An agent may argue, use a tool, and end with "All done.", so every message counts."""
    return "\n\n".join(dict.fromkeys(text.strip() for text in messages if text.strip()))


def option(flag: str, value: str | None) -> list[str]:
    return [flag, value] if value else []


def inert(text: str, sigil: str) -> str:
    """Keep a coding CLI from acting on a prompt before its model sees it.

    `/command` counts only on the first line. `@path` and `$skill` count anywhere, and a backslash
    does not stop them all, but an invisible character after the sigil does.
    """
    return OPENING + "\n\n" + re.sub(sigil, rf"\g<0>{ZERO_WIDTH}", text)


def restored(text: str) -> str:
    """Undo `inert` in what a model quotes."""
    return re.sub(rf"(?<=[@$]){ZERO_WIDTH}", "", text)


def objects(output: str) -> list[Document]:
    """The JSON objects that begin a line, alone or in an array, whatever else was printed."""
    found: list[Document] = []
    decoder, end = json.JSONDecoder(), 0
    for start in re.finditer(r'^(?:\[\s*)?\{\s*"', output, re.MULTILINE):
        if start.start() < end:
            continue
        try:
            value, end = decoder.raw_decode(output, start.start())
        except (ValueError, RecursionError):
            continue
        found += Document(value) if start[0][0] == "[" else [Document(value)]
    return found


def last(events: Sequence[Document], kind: str) -> Document:
    """Empty if there is no event of that `type`."""
    return next((event for event in reversed(events) if event["type"].text == kind), Document())
