"""Writing to the terminal. Text from users and models is never read as markup or as codes."""

import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ....models.base import printable


def console(*, stderr: bool = False) -> Console:
    screen = Console(stderr=stderr, highlight=False, soft_wrap=True)
    if not screen.is_terminal:
        screen.width = 200
    return screen


def say(text: str = "", style: str = "", *, stderr: bool = False) -> None:
    console(stderr=stderr).print(Text(printable(text), style=style))


def verbatim(text: str) -> None:
    """As `say`, but tabs and trailing spaces stay: a model's answer may be a file."""
    sys.stdout.flush()
    sys.stdout.buffer.write(printable(text).rstrip("\n").encode() + b"\n")
    sys.stdout.buffer.flush()


def listing(title: str, items: Iterable[str], style: str = "") -> None:
    if lines := list(items):
        say(f"\n{title}", f"bold {style}")
        for line in lines:
            say(f"  - {' '.join(line.split())}")


def grid(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False)
    for name in head:
        table.add_column(Text(name), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(" ".join(str(cell).split()))) for cell in row))
    console().print(table, soft_wrap=False)
