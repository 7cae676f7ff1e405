"""`moot review`, which puts a diff or files to the panel, and `moot dismiss`."""

from typing import Annotated

import typer

from ....models.api import requests
from ....models.api.results import Result
from ..call import FAILED, Call
from ..flags import command
from ..views.review import show_dismissed


@command(requests.Review, without="working_directory")
def review(
    call: Call,
    fail_on_blocking: Annotated[
        bool, typer.Option("--fail-on-blocking", help="The same as --gate any.")
    ] = False,
    folder: Annotated[str, typer.Option("--dir", help="The project's folder.")] = ".",
) -> None:
    """Have the panel review a diff or files. By default, the uncommitted changes."""
    answer = call.follow(lambda council: council.review, working_directory=folder)
    gated = fail_on_blocking or call.arguments.keys() & {"gate", "min_severity", "allow_partial"}
    call.finish(answer, FAILED if gated and isinstance(answer, Result) and _fails(answer) else None)


def _fails(result: Result) -> bool:
    # Any other status has an exit code of its own, which says whether the run can be resumed.
    return result.status in ("complete", "partial") and not (result.gate and result.gate.passed)


@command(requests.Dismiss)
def dismiss(call: Call) -> None:
    """Record in the repository that a review's finding is wrong, or is accepted."""
    call.emit(call.ask(lambda council: council.dismiss), show_dismissed)
