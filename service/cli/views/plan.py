"""A plan's result, for a person at a terminal."""

from ....deliberation.render.cost import cost_line, price
from ....models.api import answers
from ....models.api.results import PlanResult
from .screen import grid, listing, say
from .verdict import show_account


def show_plan(result: PlanResult) -> None:
    show_account(result.account)
    if result.outline:
        listing("Criteria", result.criteria)
        say(f"\n{result.outline}")
    if result.status == "paused" and result.stage == "answers":
        listing("Questions", (f"{q.question} Default: {q.default}" for q in result.questions or ()))
    if result.proposals and result.signoff:
        say()
        grid(
            ["Lab", "Proposed", "Accepted", "Cut", "Withdrawn", "Unaccounted"],
            (
                [s.lab, s.proposed, s.accepted, s.cut, s.withdrawn, s.unaccounted]
                for s in result.scoreboard.labs
            ),
        )
    listing(
        "Open objections",
        (f"{v.lab}: {o.criterion} {o.problem}" for v in result.signoff for o in v.objections or ()),
    )
    listing("Dropouts", (f"{d.lab}, {d.stage}: {d.reason}" for d in result.dropouts), "yellow")
    say(f"\n{cost_line(result.usage)}")
    say(f"Run: {result.run_id} ({result.status})")
    if result.folder:
        say(f"Folder: {result.folder}")
        say(f"Files: {', '.join(result.files)}")


def show_chains(answer: answers.ChainList) -> None:
    rows = answer["chains"]
    grid(
        ["Chain", "Calls", "At worst", "Description"],
        ([r["name"], r["calls"] or "-", _cost(r), r["description"]] for r in rows),
    )
    say("\nAt worst every round is held, and every reply is at its limit and asked for twice.")
    listing("Not ready", (row["problem"] for row in rows if row["problem"]), "yellow")


def _cost(row: answers.ChainRow) -> str:
    if row["calls"] is None:
        return "-"
    return price(row["worst_case_usd"], more=bool(row.get("unpriced")))
