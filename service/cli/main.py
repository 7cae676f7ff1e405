"""The `moot` command."""

import asyncio
import os
import sys
from collections.abc import Callable, Generator
from contextlib import contextmanager
from copy import copy
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from ...models.errors import BadRequest, ConfigError, MootError
from .call import BAD_CALL, FAILED, ConfigFile, settings_of
from .commands import debates, decisions, evaluation, plans, review, runs, seats, web, worker
from .help import EXAMPLES, PlainCommand, PlainGroup
from .views.screen import print_any_text, say

app = typer.Typer(
    help="Put a hard question to a panel of models, and get a verdict that is counted in code.",
    no_args_is_help=True,
    cls=PlainGroup,
    # Its tracebacks can print local variables, which may hold keys.
    pretty_exceptions_enable=False,
)


def _print_version(asked: bool) -> None:
    if asked:
        say(f"moot {version('moot')}")
        raise typer.Exit


@app.callback()
def options(
    config: ConfigFile = None,
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    # So that --config means the same before the command as after it.
    if config:
        os.environ["MOOT_CONFIG"] = str(config)


def _serve_command(fallback: Path | None) -> Callable[..., None]:
    def serve(
        toolsets: Annotated[str | None, typer.Option(help="Separated by commas.")] = None,
        http: Annotated[
            bool, typer.Option("--http", help="Serve over HTTP, with the viewer.")
        ] = False,
        host: Annotated[str | None, typer.Option(help="Default: HOST, else 127.0.0.1.")] = None,
        port: Annotated[int | None, typer.Option(help="Default: PORT, else 8000.")] = None,
        no_token: web.NoToken = False,
        config: ConfigFile = None,
    ) -> None:
        """Serve MCP over stdio, or over HTTP."""
        settings = settings_of(config, fallback)
        names = toolsets.replace(",", " ").lower().split() if toolsets else None
        if http:
            web.serve_http(settings, names, host, port, no_token)
        elif host is not None or port is not None or no_token:
            raise BadRequest("--host, --port and --no-token are for a server on HTTP. Add --http.")
        else:
            from ..mcp.server import Server

            asyncio.run(Server(settings, names).serve_stdio())

    return serve


_GROUPS: dict[str, list[Callable[..., None]]] = {
    "Every day": [
        debates.deliberate,
        review.review,
        review.dismiss,
        decisions.search,
        decisions.outcome,
        runs.show,
        web.view,
    ],
    "Setting up": [seats.init, seats.doctor, seats.models, evaluation.eval_],
    "Other ways to ask": [debates.ask, debates.quorum, debates.discuss, plans.plan, plans.chains],
    "Runs and money": [runs.runs, runs.resume, runs.cancel, runs.spend, seats.stats],
    "Memory": [
        decisions.due,
        decisions.contradictions,
        decisions.evolution,
        decisions.patterns,
        decisions.move,
        decisions.forget,
        decisions.import_,
        decisions.export,
    ],
    "Servers": [_serve_command(None), worker.worker],
}
for group, commands in _GROUPS.items():
    for command in commands:
        name = command.__name__.rstrip("_")
        example = f"Example: {EXAMPLES[name]}" if name in EXAMPLES else None
        app.command(name, cls=PlainCommand, rich_help_panel=group, epilog=example)(command)


@contextmanager
def _plain_errors() -> Generator[None]:
    print_any_text()
    try:
        yield
    except MootError as error:
        say(f"moot: {error}", "red", stderr=True)
        sys.exit(BAD_CALL if isinstance(error, BadRequest | ConfigError) else FAILED)


def main() -> None:
    # Typer would first build the flags of every command, which takes longer than many a command.
    named = [each for each in app.registered_commands if [each.name] == sys.argv[1:2]]
    needed = copy(app)
    needed.registered_commands = named or app.registered_commands
    with _plain_errors():
        needed(prog_name="moot")


def serve_beside(fallback: Path) -> None:
    """`moot serve`, with `fallback` as the config unless another is named."""
    single = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    single.command(cls=PlainCommand)(_serve_command(fallback))
    with _plain_errors():
        single()
