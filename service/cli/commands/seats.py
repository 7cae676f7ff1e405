"""Commands that set up the seats, and tell how they do."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from ....models.api import requests
from ....models.base import user_path
from ....models.errors import BadRequest
from ...config.settings import config_path, user_config
from ..call import FAILED, Call
from ..flags import command
from ..views.seats import show_health, show_models, show_setup, show_stats


@command()
def init(
    call: Call,
    source: Annotated[
        Path | None,
        typer.Option("--from", help="Convert an ai-discuss.config.json or a Legion config folder."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace the config, keeping a copy of the old one.")
    ] = False,
) -> None:
    """Find the models that you have, and write a config that seats them."""
    from ...setup.convert import convert
    from ...setup.init import holds_a_config, initialise

    path = config_path(call.config) or user_config()
    if holds_a_config(path) and not force:
        raise BadRequest(
            f"{path} already exists, and was left as it is. Check it with `moot doctor`, "
            "replace it with --force, or name a new file with --config."
        )
    setup = convert(user_path(source).absolute(), path) if source else initialise(path)
    call.emit(asyncio.run(setup), show_setup)


@command()
def doctor(
    call: Call,
    live: Annotated[bool, typer.Option("--live", help="Send each seat a tiny prompt.")] = False,
) -> None:
    """List the seats that a run would use, and what is wrong with each."""
    answer = call.ask(lambda council: council.doctor, live=live)
    call.emit(answer, show_health)
    raise typer.Exit(0 if answer["ok"] else FAILED)


@command(requests.ListModels, without="provider")
def models(call: Call) -> None:
    """List the seats, models and roles that a debate may name."""
    call.emit(call.ask(lambda council: council.models), show_models)


@command(requests.QualityMetrics, without="include_problem_models")
def stats(call: Call) -> None:
    """Show how each seat has done, and which seats vote alike."""
    call.emit(call.ask(lambda council: council.quality_metrics), show_stats)
