"""Commands that make a plan."""

import os
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ....deliberation.render.cost import price
from ....models.api.results import AnyResult, Estimate
from ..common import (
    AllowUnpriced,
    AsJson,
    ConfigFile,
    DryRun,
    MaxUsd,
    emit,
    given,
    tell,
    with_council,
)
from ..views.screen import grid, listing, say
from .debates import finish, follow

if TYPE_CHECKING:
    from ...council import Council


def plan(
    task: Annotated[
        str, typer.Argument(metavar="TASK_FILE", help="Plain prose, or a name from write_task.")
    ],
    chain: Annotated[str | None, typer.Option(help="Default: verify. See `moot chains`.")] = None,
    outline: Annotated[bool, typer.Option("--outline", help="Stop at the skeleton.")] = False,
    memory: Annotated[bool, typer.Option(help="Show the seats earlier decisions.")] = True,
    max_usd: MaxUsd = None,
    allow_unpriced: AllowUnpriced = False,
    dry_run: DryRun = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Turn a task into a plan that several labs have argued over."""
    arguments = given(chain=chain, outline=outline, max_usd=max_usd, allow_unpriced=allow_unpriced)
    # At a shell, a file that is there is what was meant, in whichever folder it lies.
    task = os.path.abspath(task) if os.path.isfile(task) else task  # noqa: PTH100, PTH113

    async def make(council: "Council") -> AnyResult | Estimate:
        if dry_run:
            return await council.estimate_plan(task, use_memory=memory, **arguments)
        run_id = await council.start_plan(task, use_memory=memory, **arguments)
        return await follow(council, run_id, council.status(run_id, wait=None, on_progress=tell))

    finish(with_council(config, make), as_json)


def chains(config: ConfigFile = None, as_json: AsJson = False) -> None:
    """List the planning chains, and what each could cost."""
    emit(with_council(config, lambda council: council.chains()), as_json, _show_chains)


def _show_chains(answer: dict[str, Any]) -> None:
    rows: list[dict[str, Any]] = answer["chains"]
    grid(
        ["Chain", "Calls", "At worst", "Description"],
        ([r["name"], r["calls"] or "-", _cost(r), r["description"]] for r in rows),
    )
    say("\nAt worst every round is held, and every reply is at its limit and asked for twice.")
    listing("Not ready", (row["problem"] for row in rows if row["problem"]), "yellow")


def _cost(row: dict[str, Any]) -> str:
    if row["calls"] is None:
        return "-"
    usd = row["worst_case_usd"]
    return price(usd) + (" and more" if usd and row["unpriced"] else "")
