"""The four tools that a seat can ask for."""

import shlex
from collections.abc import Iterator
from typing import Annotated

from pydantic import AliasChoices, BeforeValidator, Field

from ...models.api.requests import parse
from ...models.base import clip
from ...models.config import Section, Word
from ...models.errors import BadRequest, unknown
from ...models.evidence import TOOLS, Missing, ReadLimits, Refused, ToolRequest
from .clock import Deadline, TooSlow
from .commands import COMMANDS
from .files import Files
from .git.changes import open_history
from .git.version import VersionFiles
from .patterns import regex
from .reading import Search, glob, numbered
from .rules import is_plain

_LINE_CHARS = 2_000
_SHELL = frozenset({"|", "&&", "2>/dev/null", "2>&1"})
_CUT = "(Cut for length. Ask for a later start_line, or for something narrower.)"


def _words(value: object) -> object:
    return shlex.split(value) if isinstance(value, str) else value


class ReadFile(Section):
    path: Word = Field(validation_alias=AliasChoices("path", "file_path", "file"))
    start_line: Annotated[int, Field(ge=0)] = Field(
        default=1, validation_alias=AliasChoices("start_line", "start")
    )
    end_line: int | None = Field(default=None, validation_alias=AliasChoices("end_line", "end"))

    def lines(self, files: Files, deadline: Deadline) -> Iterator[str]:
        last = None if self.end_line == -1 else self.end_line
        if last is not None and last < self.start_line:
            raise Refused("end_line comes before start_line.")
        path, first = files.relative(self.path), max(self.start_line, 1)
        if (version := files.guard.version) is None:
            return numbered(path, files.read(path), first, last)
        try:
            with open_history(files, deadline) as history:
                text, where = history.read(version, path), f"in {_called(version)}"
        except Missing:
            text, where = files.read(path), f"on disk, and not in {_called(version)}"
        return numbered(f"{path}, {where}", text, first, last)


class SearchCode(Section):
    pattern: Word = Field(validation_alias=AliasChoices("pattern", "query"))
    path: Word = "."

    def lines(self, files: Files, deadline: Deadline) -> Iterator[str]:
        # Models write \b in JSON without doubling the backslash, which makes it a backspace.
        search = Search(regex(self.pattern.replace("\b", r"\b")))
        return search.lines(files, files.relative(self.path), deadline)


class ListFiles(Section):
    pattern: Word = "*"
    path: Word = "."

    def lines(self, files: Files, deadline: Deadline) -> Iterator[str]:
        path = files.relative(self.path)
        for place, name in files.walk(path, deadline, glob([self.pattern], path)):
            yield place.prefix + name


class RunCommand(Section):
    command: Annotated[list[Word], BeforeValidator(_words), Field(min_length=1)]
    args: Annotated[list[Word], BeforeValidator(_words)] = []

    def lines(self, files: Files, deadline: Deadline) -> Iterator[str]:
        name, *args = *self.command, *self.args
        if name not in (allowed := commands(files.guard)):
            raise Refused(unknown("command", name, allowed))
        if not all(is_plain(arg.replace("\t", " ")) for arg in args):
            raise Refused("An argument holds an unprintable character.")
        if _SHELL.intersection(args) and "-F" not in args:
            raise Refused("There is no shell. Ask for one command, with no pipe or redirection.")
        return COMMANDS[name](files, args, deadline)


_TOOLS = dict(zip(TOOLS, (ReadFile, SearchCode, ListFiles, RunCommand), strict=True))


def _called(version: str) -> str:
    return f"commit {version[:12]}" if version else "the staged files"


def _lines(tool: ReadFile | SearchCode | ListFiles | RunCommand, files: Files) -> Iterator[str]:
    """Whatever walks folders is given those of the version that is under discussion."""
    deadline, version = Deadline(files.guard.timeout), files.guard.version
    words = [*tool.command, *tool.args] if isinstance(tool, RunCommand) else []
    from_history = words[:1] == ["git"] and "grep" not in words[1:3]
    if version is None or from_history or isinstance(tool, ReadFile):
        yield from tool.lines(files, deadline)
        return
    with open_history(files, deadline) as history:
        yield from tool.lines(VersionFiles(history, version), deadline)


def commands(guard: ReadLimits) -> list[str]:
    wanted = {name.strip().lower() for name in guard.commands}
    return [name for name in COMMANDS if name in wanted or not wanted]


def use(files: Files, request: ToolRequest, limit: int) -> str:
    """At most `limit` bytes, in whole lines."""
    if request.name not in _TOOLS:
        raise Refused(unknown("tool", request.name, _TOOLS))
    try:
        tool = parse(_TOOLS[request.name], request.arguments)
    except BadRequest as error:
        raise Refused(str(error)) from None
    kept: list[str] = []
    bytes_left = limit - 2 * len(_CUT)
    try:
        for line in _lines(tool, files):
            line = clip(files.clean(line), min(_LINE_CHARS, limit // 5))
            if (bytes_left := bytes_left - len(line.encode(errors="replace")) - 1) < 0:
                return "\n".join([*kept, _CUT])
            kept.append(line)
    except TooSlow as late:
        if not kept:
            raise
        kept.append(f"({late})")
    return "\n".join(kept) or "(Nothing found.)"
