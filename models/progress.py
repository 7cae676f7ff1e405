"""A line of progress that also knows how far the work has come."""

from typing import Self


class Counted(str):
    """To most callers it is the text "Doing: 3 of 10". A terminal draws a bar from the numbers."""

    done: int
    total: int

    @classmethod
    def of(cls, doing: str, done: int, total: int) -> Self:
        line = cls(f"{doing}: {done:,} of {total:,}")
        line.done, line.total = done, total
        return line
