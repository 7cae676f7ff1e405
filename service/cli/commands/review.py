"""`moot review`: a diff or files, put to the panel."""

from typing import Annotated

import typer

from ....models.api.results import Result
from ....models.debate.brief import APPROVE, APPROVE_WITH_CHANGES
from ..common import FAILED, AllowUnpriced, AsJson, ConfigFile, DryRun, MaxUsd, given
from .debates import Diff, Files, Seats, finish, hold, read_context


def review(
    question: Annotated[str | None, typer.Argument(help="What to look for, if not all.")] = None,
    diff: Diff = None,
    files: Files = None,
    fail_on_blocking: Annotated[
        bool,
        typer.Option(
            "--fail-on-blocking", help="Exit 1 on a blocking finding, or unless most seats approve."
        ),
    ] = False,
    folder: Annotated[str, typer.Option("--dir", help="The project's folder.")] = ".",
    seats: Seats = None,
    rounds: Annotated[int | None, typer.Option(help="The most rounds to hold.")] = None,
    context: Annotated[
        str | None, typer.Option(metavar="FILE|-", help="Background for the seats.")
    ] = None,
    max_usd: MaxUsd = None,
    allow_unpriced: AllowUnpriced = False,
    dry_run: DryRun = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Have the panel review a diff or files. By default, the uncommitted changes."""
    diff = diff or (None if files else "uncommitted")
    arguments = given(
        kind="review",
        diff=diff,
        files=files,
        working_directory=folder,
        participants=seats,
        rounds=rounds,
        context=context and read_context(context),
        max_usd=max_usd,
        allow_unpriced=allow_unpriced,
    )
    subject = ", ".join([*([f"the changes ({diff})"] if diff else []), *(files or [])])
    question = question or f"Review {subject}. Is the work correct and safe to accept?"
    answer = hold(question, arguments, config, dry_run=dry_run)
    blocked = fail_on_blocking and isinstance(answer, Result) and _blocks(answer)
    finish(answer, as_json, FAILED if blocked else None)


def _blocks(result: Result) -> bool:
    if result.status not in ("complete", "partial"):
        return False  # Its own exit code is not 0, and says whether it can be resumed.
    verdict, tally = result.verdict, result.voting_result.final_tally
    approvals = tally.get(APPROVE, 0) + tally.get(APPROVE_WITH_CHANGES, 0)
    return 2 * approvals <= verdict.seats or any(each.blocking for each in verdict.conditions)
