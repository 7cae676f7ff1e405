"""Commands for setting up seats."""

import asyncio
from pathlib import Path
from typing import Annotated, Any

import typer

from ....models.base import user_path
from ....models.errors import BadRequest
from ...config.settings import config_path, user_config
from ..common import FAILED, AsJson, ConfigFile, emit, given, with_council
from ..views.screen import grid, listing, say


def init(
    source: Annotated[
        Path | None,
        typer.Option("--from", help="Convert an ai-discuss.config.json or a Legion config folder."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace the config, keeping a copy of the old one.")
    ] = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Find the models that you have, and write a config that seats them."""
    from ...setup.convert import convert
    from ...setup.init import initialise

    path = config_path(config) or user_config()
    if path.exists() and not force:
        raise BadRequest(
            f"{path} already exists, and was left as it is. Check it with `moot doctor`, "
            "replace it with --force, or name a new file with --config."
        )
    setup = convert(user_path(source).absolute(), path) if source else initialise(path)
    emit(asyncio.run(setup), as_json, _show_setup)


def _show_setup(answer: dict[str, Any]) -> None:
    say(f"Wrote {answer['config']}", "bold")
    listing("Found", answer["found"])
    listing("The panel", answer["seats"])
    listing("Not carried over", answer.get("not_carried", []), "yellow")
    listing("Note", answer["notes"], "yellow")
    say("\nCheck it with `moot doctor --live`. Then register moot with your client:")
    for client, line in answer["registration"].items():
        say(f"\n{client}", "bold")
        say(line)


def doctor(
    live: Annotated[bool, typer.Option("--live", help="Send each seat a tiny prompt.")] = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """List the seats that a run would use, and what is wrong with each."""
    answer = with_council(config, lambda council: council.doctor(live=live))
    emit(answer, as_json, _show_health)
    raise typer.Exit(0 if answer["ok"] else FAILED)


def _show_health(answer: dict[str, Any]) -> None:
    seats: list[dict[str, Any]] = answer["seats"]
    say(f"Config: {answer['config'] or 'none'}\nStore: {answer['store']}\n")
    columns = ("adapter", "model", "role", "billing")
    grid(
        ["Seat", *map(str.title, columns), "State"],
        ([s["name"], *(s.get(column) or "-" for column in columns), _state(s)] for s in seats),
    )
    writer = next((s["name"] for s in seats if s["synthesizer"]), "the first seat that answers")
    say(f"\nSynthesizer: {writer}")
    problems = [f"{seat['name']}: {seat['problem']}" for seat in seats if seat["problem"]]
    listing("Problems", [*answer["problems"], *problems], "red")
    listing("Warnings", dict.fromkeys(w for s in seats for w in s.get("warnings", [])), "yellow")
    if answer["demo"]:
        say("\nNo seat is configured, so this is the demonstration panel. Run `moot init`.")


def _state(seat: dict[str, Any]) -> str:
    if not seat["ok"]:
        return f"cannot serve ({seat['reason']})"
    return f"answered in {seat['latency_ms']} ms" if "latency_ms" in seat else "ready, not called"


def models(
    adapter: Annotated[str | None, typer.Argument(help="Only this adapter.")] = None,
    live: Annotated[bool, typer.Option("--live", help="Ask the providers.")] = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """List the seats, models and roles that a debate may name."""
    arguments = given(adapter=adapter, live=live)
    emit(with_council(config, lambda council: council.models(**arguments)), as_json, _show_models)


def _show_models(answer: dict[str, Any]) -> None:
    if "adapter" in answer:
        say(f"{answer['adapter']}: the default is {answer['recommended_default'] or 'not set'}.")
        listing("In the registry", (model["id"] for model in answer["models"]))
    else:
        columns = ("name", "adapter", "model", "role", "problem")
        rows = ([seat.get(column) or "-" for column in columns] for seat in answer["seats"])
        grid(["Seat", *map(str.title, columns[1:])], rows)
        for name, entries in answer["models"].items():
            listing(f"{name}, in the registry", (model["id"] for model in entries))
        say(f"\nRoles: {', '.join(answer['roles'])}\nAdapters: {', '.join(answer['adapters'])}")
    for served in answer.get("providers", []):
        listing(f"{served['provider']} serves", served["models"] or [served["error"] or "nothing"])
