"""Commands that act on a run, or list the runs."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ....models.api import requests
from ....models.errors import BadRequest
from ..call import Call
from ..flags import command
from ..views.runs import show_ending, show_runs, show_spend, show_transcript
from ..views.screen import say

if TYPE_CHECKING:
    from ...council import Council


@command(requests.Resume)
def resume(call: Call) -> None:
    """Go on with a run. Recorded answers are not paid for again; a paused one reads answers.md."""
    call.finish(call.follow(lambda council: council.resume))


@command(requests.AboutRun)
def cancel(call: Call) -> None:
    """Stop a run, whichever process is driving it."""
    call.emit(call.ask(lambda council: council.cancel), show_ending)


@command(requests.AboutRun)
def show(
    call: Call,
    html: Annotated[
        bool, typer.Option("--html", help="Write the viewer's page: to RUN.html, or to a pipe.")
    ] = False,
) -> None:
    """Print a run's transcript, or the record of a decision that was made elsewhere."""
    if html and call.as_json:
        raise BadRequest("Give --html or --json, not both.")
    if html:
        _write_page(*call.ask(lambda council: partial(_named_page, council)))
    elif call.as_json:
        call.emit(call.ask(lambda council: council.status, on_progress=None), show_ending)
    else:
        show_transcript(call.ask(lambda council: council.transcript))


async def _named_page(council: "Council", run_id: str) -> tuple[str, str]:
    run_id = await council.id_of(run_id)
    return run_id, await council.html(run_id)


def _write_page(run_id: str, page: str) -> None:
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(page.encode())
        return
    path = Path(f"{Path(run_id).name}.html")
    try:
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise BadRequest(
            f"Cannot write {path}: {error.strerror}. Send the page elsewhere, with > FILE."
        ) from None
    say(f"Wrote {path}")


@command(requests.ListRuns)
def runs(call: Call) -> None:
    """List the latest runs."""
    call.emit(call.ask(lambda council: council.runs), show_runs)


@command(requests.SpendReport)
def spend(call: Call) -> None:
    """Total what was spent, by day, seat and run."""
    call.emit(call.ask(lambda council: council.spend), show_spend)
