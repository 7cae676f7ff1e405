"""`moot worker`."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from ....models.errors import ConfigError
from ...config.settings import Settings, needing_team
from ...signals import cancel_on_sigterm
from ..call import ConfigFile, settings_of
from ..views.screen import say


def worker(
    runs: Annotated[
        int, typer.Option(min=1, max=10_000, help="How many runs each worker drives at once.")
    ] = 32,
    shared: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True,
            file_okay=False,
            resolve_path=True,
            help="A folder that the servers see at the same path. Repeat for more.",
        ),
    ] = None,
    config: ConfigFile = None,
) -> None:
    """Drive the runs that other processes queue in a PostgreSQL store."""
    settings = settings_of(config)
    if settings.database_url is None:
        raise ConfigError(
            "A worker takes its runs from PostgreSQL, so set decision_graph.url in "
            f"{settings.path or 'a config'}. With SQLite, no worker is needed."
        )
    with suppress(asyncio.CancelledError, KeyboardInterrupt):
        asyncio.run(_work(settings, runs, shared or []))


async def _work(settings: Settings, runs: int, folders: list[Path]) -> None:
    with needing_team():
        from ...team.worker import work

    cancel_on_sigterm()
    await work(settings, runs, folders, lambda line: say(line, stderr=True))
