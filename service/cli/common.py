"""What the commands share: options, the Council's lifetime, output and exit codes."""

import asyncio
import json
import signal
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from ...models.errors import BadRequest
from ..config.settings import Settings, load_settings
from ..logs import start_logging
from ..signals import on_signal
from .views.screen import say

if TYPE_CHECKING:
    from ..council import Council

T = TypeVar("T")

FAILED, BAD_CALL, RESUMABLE = 1, 2, 3

ConfigFile = Annotated[
    Path | None,
    typer.Option("--config", help="Default: MOOT_CONFIG, else the user's config folder."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the whole result as JSON.")]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run's id. See `moot runs`.")]
MaxUsd = Annotated[
    str | None, typer.Option(metavar="N|none", help="The spending cap in USD, or none.")
]
AllowUnpriced = Annotated[
    bool, typer.Option("--allow-unpriced", help="Seat a paid model whose price is unknown.")
]
Project = Annotated[
    str | None, typer.Option(help="Only this project: a path in it, or its folder's name.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Price the worst case, and call nobody.")]


def settings_of(config: Path | None, fallback: Path | None = None) -> Settings:
    settings = load_settings(config, fallback)
    start_logging(settings.env)
    return settings


def with_council(config: Path | None, use: Callable[["Council"], Awaitable[T]]) -> T:
    from ..council import Council  # Not at the top: `moot --help` and `moot serve` need not wait.

    async def session() -> T:
        if task := asyncio.current_task():
            on_signal(signal.SIGTERM, task.cancel)
        async with Council(settings := settings_of(config)) as council:
            try:
                return await use(council)
            except BadRequest as error:
                raise BadRequest(settings.texts.refusal(error)) from None

    try:
        return asyncio.run(session())
    except asyncio.CancelledError:
        raise typer.Exit(RESUMABLE) from None


async def tell(line: str) -> None:
    say(line, "dim", stderr=True)


def given(**arguments: Any) -> dict[str, Any]:
    """The flags that the user set, so that the config decides the rest."""
    return {name: v for name, v in arguments.items() if v is not None and v is not False}


def emit(answer: dict[str, Any], as_json: bool, show: Callable[[dict[str, Any]], None]) -> None:
    if as_json:
        print_json(answer)
    else:
        show(answer)


def print_json(answer: dict[str, Any]) -> None:
    sys.stdout.write(json.dumps(answer, indent=2) + "\n")
