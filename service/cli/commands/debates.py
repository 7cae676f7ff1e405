"""Commands that put a question to the seats."""

from typing import Annotated

import typer

from ....models.api import panel_requests, requests
from ..call import Call
from ..flags import command


@command(requests.Deliberate)
def deliberate(call: Call) -> None:
    """Put a question to the panel, and count its votes."""
    if call.arguments.keys() & {"files", "diff"}:
        call.arguments.setdefault("working_directory", ".")
    call.finish(call.follow(lambda council: council.deliberate))


@command(panel_requests.Ask)
def ask(
    call: Call, seat: Annotated[str, typer.Argument(help="seat, seat:role or model@adapter.")]
) -> None:
    """Ask one seat, and print its answer."""
    call.finish(call.follow(lambda council: council.ask, seat=seat))


@command(panel_requests.Quorum)
def quorum(call: Call) -> None:
    """Let several seats answer and hear each other, with no vote."""
    call.arguments.setdefault("models", [])  # So that the refusal names the seats.
    call.finish(call.follow(lambda council: council.quorum))


@command(panel_requests.Discuss)
def discuss(call: Call) -> None:
    """Hold a debate, and rank its options."""
    call.finish(call.follow(lambda council: council.discuss))
