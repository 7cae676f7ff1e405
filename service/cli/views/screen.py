"""Writing to the terminal. Text from users and models is never read as markup or as codes."""

import io
import os
import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ....models.base import printable, without_commands
from ....models.progress import HowFar

_BAR = 24


def print_any_text() -> None:
    """A pipe on Windows is in a code page that lacks most characters, so it is sent UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def _shown(text: str) -> str:
    text = printable(text)
    return without_commands(text) if os.environ.get("GITHUB_ACTIONS") else text


def console(*, stderr: bool = False) -> Console:
    screen = Console(stderr=stderr, highlight=False, soft_wrap=True)
    if not screen.is_terminal:
        screen.width = 200
    return screen


def say(text: str = "", style: str = "", *, stderr: bool = False) -> None:
    console(stderr=stderr).print(Text(_shown(text), style=style))


def say_in_a_line(text: str, style: str = "") -> None:
    """As `say`, but cut to the terminal's width."""
    screen, line = console(), Text(_shown(text.rstrip()), style=style)
    line.truncate(screen.width, overflow="ellipsis")
    screen.print(line)


def say_progress(line: str) -> None:
    """On a terminal, counted work is one line with a bar, which is drawn over until it is full."""
    if not (isinstance(line, HowFar) and sys.stderr.isatty()):
        say(line, "dim", stderr=True)
        return
    bar = "#" * (_BAR * line.done // line.total)
    sys.stderr.write(f"\r[{bar:<{_BAR}}] {line}" + ("\n" if line.done == line.total else ""))
    sys.stderr.flush()


def verbatim(text: str) -> None:
    """As `say`, but tabs and trailing spaces stay: a model's answer may be a file."""
    sys.stdout.flush()
    sys.stdout.buffer.write(_shown(text).rstrip("\n").encode() + b"\n")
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
        table.add_row(*(Text(_shown(" ".join(str(cell).split()))) for cell in row))
    console().print(table, soft_wrap=False)
