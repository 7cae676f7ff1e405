"""Turns the AsciiDoc that records use into Markdown. What it does not know stays as text.

The converters on PyPI run the commands and read the files that a page names, so none is used.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from .outline import part_named
from .rst import table

_ATTRIBUTE = re.compile(r":([\w-]+):\s*(.*)")
_UNSHOWN = re.compile(r"//.*|\[.*\]|={4,}|\*{4,}|_{4,}|--|\+|(?:toc|include|ifn?def|endif)::.*")
_LINK = re.compile(
    r"(?:\b(?:link|xref):|\b(?=https?://))([^\s\[]{1,500})\[([^\]]{0,500})\]"
    r"|<<([^,>]{1,500}),?([^>]{0,500})>>"
)


def from_asciidoc(text: str) -> str:
    lines = (line.rstrip() for line in text.splitlines())
    return "\n".join(_converted(lines))


def _converted(lines: Iterator[str]) -> Iterator[str]:
    for line in lines:
        if re.fullmatch(r"-{4,}|\.{4,}|/{4,}|\|={3,}|```\w*", line):
            closing = "```" if line[0] == "`" else line
            inside = list(takewhile(closing.__ne__, lines))
            if line[0] == "|":
                yield f"\n{_table(inside)}\n"
            elif line[0] != "/":
                yield "\n".join(["````", *inside, "````"])
        elif attribute := _ATTRIBUTE.fullmatch(line):
            name = attribute[1].replace("revdate", "date")
            if part_named(name) or name.startswith("supersede"):
                yield f"\n**{name.capitalize()}:** {_inline(attribute[2])}\n"
        elif not _UNSHOWN.fullmatch(line):
            yield _line(line)


def _line(line: str) -> str:
    if heading := re.fullmatch(r"(={1,6})\s+(.*)", line):
        return f"{'#' * len(heading[1])} {_inline(heading[2].rstrip('= '))}"
    if item := re.fullmatch(r"\s*(\*{1,5}|\.{1,5})\s+(.*)", line):
        mark = "-   " if item[1][0] == "*" else "1.  "
        return f"{'    ' * (len(item[1]) - 1)}{mark}{_inline(item[2])}"
    if labelled := re.fullmatch(r"(\S.{0,80}?)::(?: (.*))?", line):
        return f"\n**{labelled[1]}:** {_inline(labelled[2] or '')}"
    return _inline(line)


def _inline(text: str) -> str:
    def link(found: re.Match[str]) -> str:
        target = found[1] or found[3]
        return f"[{(found[2] or found[4] or target).strip()}]({target})"

    return re.sub(r"(?<![\w*])\*([^\s*][^*]{0,500})\*(?![\w*])", r"**\1**", _LINK.sub(link, text))


def _table(lines: list[str]) -> str:
    """A row's cells may each have a line, so the first line or group of lines gives the width."""
    text = "\n".join(lines).strip()
    cells = [_inline(cell) for cell in re.split(r"(?m)(?:(?:^|(?<= ))[ahsm])?\|", text)[1:]]
    first_line = text.partition("\n")[0].count("|")
    width = first_line if first_line > 1 else max(text.partition("\n\n")[0].count("|"), 1)
    return table([cells[at : at + width] for at in range(0, len(cells), width)])
