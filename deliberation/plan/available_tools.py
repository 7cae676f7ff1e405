"""A task's `Available tools`, and the check that acceptance tests keep to them."""

import re
import shlex
from collections.abc import Sequence
from itertools import groupby

from ...models.base import one_line
from ...models.plan.work import AcceptanceTest

_HEADING = re.compile(r"^[^\S\n]*#{1,6}[^\S\n]*\**available\s+tools\b[^\w\n]*$", re.I | re.M)
_BULLET = re.compile(r"(\s*)(?:[-*+\u2022]|\d+[.)])\s+(.*)")
_GLOSS = re.compile(r":(?:\s|$)|\s[-\u2013\u2014(]+\s|\s\(|\u2014")
_SEPARATOR = re.compile(r"\)*[;&|]+\(*|[<>]\(")
_NESTED = re.compile(r"(?:\$\(|`(?=[^`]*`))\s*([\w./-]+)[^`$]*`?")


def listed_tools(task: str) -> tuple[str, ...] | None:
    """None if the task has no such section."""
    *before, section = _HEADING.split(task)
    if not before:
        return None
    lines = re.split(r"(?m)^[ \t]*#", section)[0].splitlines()
    bullets = [found for line in lines if (found := _BULLET.fullmatch(line))]
    margin = min((len(found[1]) for found in bullets), default=0)
    items = [found[2] for found in bullets if len(found[1]) <= margin + 1] or lines
    return tuple(dict.fromkeys(name for item in items for name in _names(item) if name))


def _names(item: str) -> list[str]:
    head = _GLOSS.split(item)[0]
    names: list[str] = re.findall("`([^`]+)`", head) or head.split(",")
    return [one_line(name).strip("*` ").removesuffix(".") for name in names]


def strangers(test: AcceptanceTest, tools: Sequence[str]) -> list[str]:
    """What a test names or runs that is not on the list."""
    known = [tool.casefold() for tool in tools]
    named = one_line(test.tool).strip("`")
    programs = {tool.split()[0] for tool in known}
    return [
        *([] if named.casefold() in known else [named or "no tool"]),
        *(program for program in _programs(test.command) if program.casefold() not in programs),
    ]


def _programs(command: str) -> list[str]:
    quoted = re.fullmatch(r"(`+)(?:(?:ba)?sh\n)?([^`]*)\1", command.strip())
    line = (quoted[2] if quoted else command).replace("\\\n", " ").replace("\n", " ; ")
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words = [word for word in lexer if not re.match(r"\w+=", word)]
    except ValueError:
        return ["a command with an unclosed quote"]
    parts = groupby(words, lambda word: bool(_SEPARATOR.fullmatch(word)))
    nested: list[str] = _NESTED.findall(line)
    return [*(next(part) for separator, part in parts if not separator), *nested]
