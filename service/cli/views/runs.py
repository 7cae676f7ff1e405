"""The runs and what they cost, for a person at a terminal."""

import sys

from ....deliberation.render.cost import price
from ....models.api import answers
from ....models.api.results import AnyResult
from ....models.base import printable
from .screen import console, grid, listing, say, say_in_a_line, verbatim


def show_ending(result: AnyResult) -> None:
    say(f"Run {result.run_id} is {result.status}. {result.message or ''}".rstrip())


def show_transcript(text: str) -> None:
    if sys.stdout.isatty():
        from rich.markdown import Markdown
        from rich.segment import Segment, Segments

        screen = console()
        # After rendering, since Markdown can spell any character as an entity.
        parts = screen.render(Markdown(text, hyperlinks=False))
        screen.print(Segments(Segment(printable(part.text), part.style) for part in parts))
    else:
        verbatim(text)


def show_runs(answer: answers.RunList) -> None:
    """Three lines for each, since a table of all this would not fit in 80 columns."""
    for row in answer["runs"]:
        place = ", ".join(filter(None, (row["project"], row["branch"])))
        say_in_a_line(f"{row['run_id']}  {row['status']}  {place}", "bold")
        say_in_a_line(f"  {row['question']}", "dim")
        if row["result"]:
            say_in_a_line(f"  {row['result']}")
        say()
    if not answer["runs"]:
        say("No run is stored yet. Start one with `moot deliberate`.")


def show_spend(answer: answers.Spend) -> None:
    _costs("Day", {row["day"]: row for row in answer["by_day"]})
    _costs("Seat", {row["seat"]: row for row in answer["by_seat"]})
    _costs("Run", {row["run_id"]: row for row in answer["by_run"]})
    total = answer["total"]
    cost = price(total["usd"], more=bool(total["unpriced"]))
    say(f"In {answer['days']} days: {total['calls']} calls. Cost: {cost}.", "bold")
    listing("Calls of unknown cost were made by", total["unpriced"], "yellow")


def _costs(title: str, costs: dict[str, answers.Cost]) -> None:
    rows = [
        [
            name,
            cost["calls"],
            f"{cost['input_tokens']:,}",
            f"{cost['output_tokens']:,}",
            price(cost["usd"], more=bool(cost["unpriced"])),
        ]
        for name, cost in costs.items()
    ]
    if rows:
        grid([title, "Calls", "Tokens in", "Tokens out", "Cost"], rows)
        say()
