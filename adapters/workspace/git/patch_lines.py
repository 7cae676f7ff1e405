"""The lines by which two texts differ, each with its number. It reads no file of the project."""

import re
from collections.abc import Iterator

from ..files import lines_of
from .sandbox import Git

HEADING = "@@"
_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)\S* @@(.*)")


def patch_lines(git: Git, old: str, new: str, *, whole: bool) -> list[str]:
    """With `whole`, every unchanged line is shown too."""
    if old == new:
        return [f"{n}   {line}" for n, line in enumerate(lines_of(new), 1)] if whole else []
    if not (old and new):
        sign = "+" if new else "-"
        return [f"{n} {sign} {line}" for n, line in enumerate(lines_of(old or new), 1)]
    sides = (git.scratch / "old", git.scratch / "new")
    for file, text in zip(sides, (old, new), strict=True):
        file.write_bytes(text.encode())
    context = f"-U{len(lines_of(new)) if whole else 3}"
    patch = git.text("diff", "--no-index", "--text", context, *map(str, sides), codes=(0, 1))
    return [
        f"@@{text}" if sign == HEADING else f"{number} {sign} {text}"
        for sign, number, text in walk_patch(patch)
    ]


def walk_patch(patch: str) -> Iterator[tuple[str, int, str]]:
    """Each line's sign, number and text. Only a removed line has its number in the old file."""
    old, new, begun = 0, 0, False
    for line in lines_of(patch):
        sign, text = line[:1], line[1:]
        if hunk := _HUNK.match(line):
            old, new, begun = int(hunk[1]), int(hunk[2]), True
            yield HEADING, new, hunk[3]
        elif begun and sign in ("-", "+", " "):
            yield sign, old if sign == "-" else new, text
            old, new = old + (sign != "+"), new + (sign != "-")
