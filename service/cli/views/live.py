"""A run's progress: one table of seats that a terminal draws over, or plain lines in a pipe."""

import time
from collections.abc import Callable, Generator
from contextlib import contextmanager

from rich.console import Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from ....models.base import printable
from ....models.progress import AboutSeat, Asking
from .screen import console, say, say_progress


class SeatTable:
    def __init__(self) -> None:
        self._began = time.monotonic()
        self._seats: dict[str, tuple[str, str]] = {}
        self._news = ""

    def note(self, line: str) -> None:
        if isinstance(line, AboutSeat):
            self._seats[line.seat] = (line.stage, line.state)
            return
        if isinstance(line, Asking):
            self._seats |= dict.fromkeys(line.seats, (line.stage, "has been asked"))
        self._news = line

    def __rich__(self) -> Group:
        table = Table.grid(padding=(0, 2))
        # A copy, since it is drawn from another thread.
        for seat, (stage, state) in list(self._seats.items()):
            table.add_row(_cell(seat, "bold"), _cell(stage, "dim"), _cell(state))
        return Group(table, _cell(f"{time.monotonic() - self._began:.0f} s  {self._news}", "dim"))


def _cell(text: str, style: str = "") -> Text:
    return Text(printable(text), style, no_wrap=True, overflow="ellipsis")


@contextmanager
def showing_progress(run_id: str) -> Generator[Callable[[str], None]]:
    """Gives the function that takes each line. The table goes when the result comes."""
    screen = console(stderr=True)
    if not screen.is_interactive:
        yield say_progress
        return
    say(f"Run {run_id}", "dim", stderr=True)  # It stays, for `moot resume` after a kill.
    table = SeatTable()
    with Live(table, console=screen, transient=True, redirect_stdout=False, redirect_stderr=False):
        yield table.note
