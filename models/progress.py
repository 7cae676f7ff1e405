"""Lines of progress that know more than their text, for a terminal to draw."""

from typing import Self


class HowFar(str):
    """To most callers it is the text "Doing: 3 of 10". A terminal draws a bar from the numbers."""

    done: int
    total: int

    @classmethod
    def of(cls, doing: str, done: int, total: int) -> Self:
        line = cls(f"{doing}: {done:,} of {total:,}")
        line.done, line.total = done, total
        return line


class AboutSeat(str):
    """To most callers it is the text "Round 1: ada is writing". A terminal fills in a table."""

    stage: str
    seat: str
    state: str

    @classmethod
    def of(cls, stage: str, seat: str, state: str) -> Self:
        line = cls(f"{stage}: {seat} {state}")
        line.stage, line.seat, line.state = stage, seat, state
        return line


class Asking(str):
    """The line that opens a round, with the seats that are now being asked."""

    stage: str
    seats: tuple[str, ...]

    @classmethod
    def of(cls, stage: str, whom: str, seats: tuple[str, ...]) -> Self:
        line = cls(f"{stage}: asking {whom}")
        line.stage, line.seats = stage, seats
        return line
