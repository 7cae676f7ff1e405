"""Commands that question, add to and move the stored decisions."""

import io
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ....models.api import requests
from ....models.errors import BadRequest
from ..call import FAILED, Call
from ..flags import command
from ..views import decisions as views

Topic = Annotated[str | None, typer.Argument(help="Only decisions on this topic.")]

_SUFFIXES = {".md": "markdown", ".csv": "csv", ".graphml": "graphml", ".mmd": "mermaid"}


@command(requests.QueryDecisions, "files", "project", "limit", "threshold")
def search(
    call: Call,
    text: Annotated[str, typer.Argument(help="A question or topic.")] = "",
    detailed: Annotated[
        bool, typer.Option("--detailed", help="Add the conditions and dissent.")
    ] = False,
) -> None:
    """Find earlier decisions by meaning and by exact words, or those that bear on a file."""
    format = "detailed" if detailed else "summary"
    call.emit(
        call.ask(lambda council: council.search, query_text=text, format=format), views.show_matches
    )


@command(requests.QueryDecisions, "project", "limit")
def due(call: Call) -> None:
    """List what needs a look in this project, with the commands that settle it."""
    call.emit(call.ask(lambda council: council.search, operation="due"), views.show_due)


@command(requests.QueryDecisions, "project", "limit")
def contradictions(call: Call, text: Topic = None) -> None:
    """List standing decisions that answer one question differently."""
    answer = call.ask(
        lambda council: council.search, query_text=text, operation="find_contradictions"
    )
    call.emit(answer, views.show_contradictions)


@command(requests.QueryDecisions, "project", "limit", "threshold")
def evolution(
    call: Call, text: Annotated[str, typer.Argument(help="A topic, or a decision's id.")]
) -> None:
    """Show a topic's decisions in order, and what changed."""
    answer = call.ask(lambda council: council.search, query_text=text, operation="trace_evolution")
    call.emit(answer, views.show_evolution)


@command(requests.QueryDecisions, "project", "limit")
def patterns(call: Call, text: Topic = None) -> None:
    """Show the themes that recur, and how often the panel split on each."""
    answer = call.ask(lambda council: council.search, query_text=text, operation="analyze_patterns")
    call.emit(answer, views.show_patterns)


@command(requests.RecordOutcome)
def outcome(call: Call) -> None:
    """Note what the team did about a decision, or how that went."""
    call.emit(call.ask(lambda council: council.record_outcome), views.show_decision)


@command(requests.RecordOutcome, "decision_id")
def forget(call: Call) -> None:
    """Remove a decision for good, with its run, transcript and index entries."""
    call.emit(call.ask(lambda council: council.forget), views.show_forgotten)


@command()
def move(
    call: Call,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="See `moot search`.")],
    project: Annotated[
        str, typer.Option(metavar="FOLDER", help="A folder of the project. Default: this one.")
    ] = ".",
) -> None:
    """Put stored decisions into a project, whose panels they then advise."""
    answer = call.ask(lambda council: partial(council.move, *ids), project=project)
    call.emit(answer, views.show_moved)


@command()
def import_(
    call: Call,
    path: Annotated[
        Path, typer.Argument(help="A folder of ADRs, moot's export, or AI Counsel's database.")
    ],
    project: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Put it all in this folder's project.")
    ] = None,
    shared: Annotated[
        bool, typer.Option("--shared", help="Let it all advise every project.")
    ] = False,
) -> None:
    """Bring earlier decisions in. The source is never changed."""
    answer = call.ask(
        lambda council: council.import_decisions, path=path, project=project, shared=shared
    )
    call.emit(answer, views.show_import)
    if not any(answer[key] for key in ("added", "updated", "unchanged", "runs")):
        raise typer.Exit(FAILED)


@command(requests.QueryDecisions, "project", json=False)
def export(
    call: Call,
    format: Annotated[
        str | None, typer.Option(help="jsonl (lossless), markdown, csv, graphml or mermaid.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A new file. Its ending sets the format.")
    ] = None,
) -> None:
    """Write the decisions out, by default as JSON Lines on stdout."""
    kind = format or _SUFFIXES.get(output.suffix.lower() if output else "", "jsonl")

    def write(file: io.TextIOWrapper) -> None:
        call.ask(lambda council: council.export, file=file, format=kind)
        file.flush()

    if output is None:
        write(screen := io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8", newline=""))
        screen.detach()
        return
    try:
        output.touch(0o600, exist_ok=False)
    except OSError as error:
        raise BadRequest(f"Cannot write {output}: {error.strerror}. Name another file.") from None
    try:
        with output.open("w", encoding="utf-8", newline="") as file:
            write(file)
    except BaseException:
        output.unlink()  # Half an export would pass for a backup.
        raise
