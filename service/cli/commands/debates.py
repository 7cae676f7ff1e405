"""Commands that hold a debate, or act on a run."""

import asyncio
import signal
import sys
from collections.abc import Awaitable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ....models.api.requests import MAX_CONTEXT_BYTES
from ....models.api.results import Answer, AnyResult, Estimate
from ....models.base import user_path
from ....models.errors import BadRequest
from ...signals import on_signal
from ..common import (
    FAILED,
    RESUMABLE,
    AllowUnpriced,
    AsJson,
    ConfigFile,
    DryRun,
    MaxUsd,
    RunId,
    given,
    print_json,
    tell,
    with_council,
)
from ..views.results import show_answer
from ..views.screen import console, grid, say
from .web import write_page

if TYPE_CHECKING:
    from ...council import Council

_EXIT_CODES = {"complete": 0, "partial": 0, "failed": FAILED}

Seats = Annotated[
    list[str] | None,
    typer.Option("--seat", help="seat, seat:role or model@adapter. Repeat it for each seat."),
]
Files = Annotated[
    list[str] | None,
    typer.Option("--file", help="A file, folder or glob of the project to attach. Repeat it."),
]
Diff = Annotated[
    str | None,
    typer.Option(metavar="RANGE", help="Attach uncommitted, staged, or a range like main...HEAD."),
]
Options = Annotated[
    list[str] | None, typer.Option("--option", help="A choice. Repeat it for each.")
]
Context = Annotated[str | None, typer.Option(metavar="FILE|-", help="Background for the seats.")]


def deliberate(
    question: Annotated[str, typer.Argument(help="The decision to make.")],
    seats: Seats = None,
    options: Options = None,
    rounds: Annotated[int | None, typer.Option(help="The most rounds to hold.")] = None,
    min_rounds: Annotated[int | None, typer.Option(help="Rounds to hold even if agreed.")] = None,
    mode: Annotated[str | None, typer.Option(help="quick (one round) or conference.")] = None,
    kind: Annotated[str | None, typer.Option(help="decide, or open for no vote.")] = None,
    context: Context = None,
    folder: Annotated[str | None, typer.Option("--dir", help="The project's folder.")] = None,
    files: Files = None,
    diff: Diff = None,
    follows: Annotated[
        str | None, typer.Option(metavar="ID", help="The decision that this continues.")
    ] = None,
    synthesizer: Annotated[str | None, typer.Option(help="Who writes the summary.")] = None,
    memory: Annotated[bool, typer.Option(help="Show the seats earlier decisions.")] = True,
    require_all: Annotated[
        bool, typer.Option("--require-all", help="Fail if any seat is absent.")
    ] = False,
    economy: Annotated[
        bool | None,
        typer.Option(help="Ask a bare majority first, and the rest only if they split."),
    ] = None,
    max_usd: MaxUsd = None,
    allow_unpriced: AllowUnpriced = False,
    dry_run: DryRun = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Put a question to the panel, and count its votes."""
    arguments = given(
        participants=seats,
        options=options,
        rounds=rounds,
        min_rounds=min_rounds,
        mode=mode,
        kind=kind,
        context=context and read_context(context),
        working_directory=folder or ("." if files or diff else None),
        files=files,
        diff=diff,
        follows=follows,
        synthesizer=synthesizer,
        require_all=require_all,
        max_usd=max_usd,
        allow_unpriced=allow_unpriced,
    ) | {"use_memory": memory, "economy": economy}
    finish(hold(question, arguments, config, dry_run=dry_run), as_json)


def hold(
    question: str, arguments: dict[str, Any], config: Path | None, *, dry_run: bool
) -> AnyResult | Estimate:
    async def debate(council: "Council") -> AnyResult | Estimate:
        if dry_run:
            return await council.estimate(question, **arguments)
        run_id = await council.start(question, **arguments)
        return await follow(council, run_id, council.status(run_id, wait=None, on_progress=tell))

    return with_council(config, debate)


def resume(
    run: RunId,
    max_usd: MaxUsd = None,
    allow_unpriced: AllowUnpriced = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Go on with a run. Recorded answers are not paid for again; a paused one reads answers.md."""

    async def go_on(council: "Council") -> AnyResult:
        resuming = council.resume(
            run, on_progress=tell, **given(max_usd=max_usd, allow_unpriced=allow_unpriced)
        )
        return await follow(council, run, resuming)

    finish(with_council(config, go_on), as_json)


def cancel(run: RunId, config: ConfigFile = None, as_json: AsJson = False) -> None:
    """Stop a run, whichever process is driving it."""
    result = with_council(config, lambda council: council.cancel(run))
    if as_json:
        print_json(result.model_dump(mode="json"))
    else:
        say(f"Run {result.run_id} is {result.status}. {result.message or ''}".rstrip())


def show(
    run: RunId,
    html: Annotated[
        bool, typer.Option("--html", help="Write the viewer's page: to RUN.html, or to a pipe.")
    ] = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Print a run's transcript."""
    if html:
        if as_json:
            raise BadRequest("Give --html or --json, not both.")
        write_page(run.strip(), with_council(config, lambda council: council.html(run)))
        return
    if as_json:
        print_json(with_council(config, lambda c: c.status(run)).model_dump(mode="json"))
        return
    text = with_council(config, lambda council: council.transcript(run))
    if sys.stdout.isatty():
        from rich.markdown import Markdown

        console().print(Markdown(text, hyperlinks=False), soft_wrap=False)
    else:
        sys.stdout.buffer.write(text.encode())


def runs(
    limit: Annotated[int, typer.Option(help="How many.")] = 20,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """List the latest runs."""
    answer = with_council(config, lambda council: council.runs(limit=limit))
    rows: list[dict[str, Any]] = answer["runs"]
    if as_json:
        print_json(answer)
    elif rows:
        grid(
            ["Run", "Status", "Question"], ([r["run_id"], r["status"], r["question"]] for r in rows)
        )
    else:
        say("No run is stored yet. Start one with `moot deliberate`.")


def read_context(source: str) -> str:
    try:
        with sys.stdin.buffer if source == "-" else user_path(source).open("rb") as file:
            data = file.read(MAX_CONTEXT_BYTES + 1)
        if len(data) > MAX_CONTEXT_BYTES:
            raise BadRequest(f"--context {source} is over the limit of 2 MB. Send a part of it.")
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except OSError as error:
        raise BadRequest(
            f"Cannot read --context {source[:200]}: {error.strerror}. Give a file, or - for stdin."
        ) from None
    except UnicodeDecodeError:
        raise BadRequest(f"--context {source} is not UTF-8 text. Save it as UTF-8.") from None


async def follow(council: "Council", run_id: str, waiting: Awaitable[AnyResult]) -> AnyResult:
    """Wait for a run. Ctrl-C cancels it, and the wait then ends with what it has."""
    cancels: list[asyncio.Task[AnyResult]] = []
    on_signal(signal.SIGINT, lambda: cancels.append(asyncio.create_task(council.cancel(run_id))))
    return await waiting


def finish(answer: AnyResult | Estimate, as_json: bool, code: int | None = None) -> None:
    if as_json:
        print_json(answer.model_dump(mode="json"))
    else:
        show_answer(answer)
    if not isinstance(answer, Estimate):
        status = answer.run_status if isinstance(answer, Answer) else answer.status
        raise typer.Exit(code or _EXIT_CODES.get(status, RESUMABLE))
