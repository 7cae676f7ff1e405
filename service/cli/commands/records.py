"""Commands that read what is stored."""

from typing import Annotated, Any

import typer

from ....deliberation.render.cost import price
from ..common import AsJson, ConfigFile, Project, emit, given, tell, with_council
from ..views.screen import grid, listing, say


def search(
    text: Annotated[str, typer.Argument(help="A question or topic.")],
    limit: Annotated[int | None, typer.Option(help="The most results (default 5).")] = None,
    threshold: Annotated[
        float | None, typer.Option(help="The least similarity, 0 to 1 (default 0.6).")
    ] = None,
    detailed: Annotated[
        bool, typer.Option("--detailed", help="Add the conditions and dissent.")
    ] = False,
    project: Project = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Find earlier decisions by meaning and by exact words."""
    arguments = given(
        limit=limit, threshold=threshold, format=detailed and "detailed", project=project
    )
    answer = with_council(config, lambda c: c.search(text, on_progress=tell, **arguments))
    emit(answer, as_json, _show_matches)


def _show_matches(answer: dict[str, Any]) -> None:
    for match in answer["results"]:
        say(match["question"], "bold")
        say(f"  {match['headline']}")
        for condition in match.get("conditions", []):
            kind = "Blocking condition" if condition["blocking"] else "Condition"
            say(f"  {kind}: {condition['text']}")
        for dissent in match.get("dissent", []):
            say(f"  Dissent ({dissent['option']}): {dissent['rationale']}")
        facts = f"{match['timestamp'][:10]}, {match['standing']}, score {match['score']:.2f}"
        say(f"  {facts}, id {match['id']}\n", "dim")
    if diagnostics := answer.get("diagnostics"):
        say(diagnostics["message"])
        listing(
            "Nearest", (f"{m['score']:.2f}  {m['question']}" for m in diagnostics["near_misses"])
        )
    listing("Warnings", answer.get("warnings", []), "yellow")


def spend(
    days: Annotated[int, typer.Option(help="How many days, today included.")] = 30,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Total what was spent, by day, seat and run."""
    emit(with_council(config, lambda council: council.spend(days)), as_json, _show_spend)


def _show_spend(answer: dict[str, Any]) -> None:
    total = answer["total"]
    for title, key, name in (
        ("Day", "by_day", "day"),
        ("Seat", "by_seat", "seat"),
        ("Run", "by_run", "run_id"),
    ):
        if answer[key]:
            grid(
                [title, "Calls", "Tokens in", "Tokens out", "Cost"],
                (
                    [
                        r[name],
                        r["calls"],
                        f"{r['input_tokens']:,}",
                        f"{r['output_tokens']:,}",
                        _cost(r),
                    ]
                    for r in answer[key]
                ),
            )
            say()
    say(f"In {answer['days']} days: {total['calls']} calls. Cost: {_cost(total)}.", "bold")
    listing("Calls of unknown cost were made by", total["unpriced"], "yellow")


def _cost(row: dict[str, Any]) -> str:
    return price(row["usd"]) + (" and more" if row["usd"] and row["unpriced"] else "")
