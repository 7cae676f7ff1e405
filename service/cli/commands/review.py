"""`moot review`: a diff or files, put to the panel."""

from typing import Annotated

import typer

from ....models.api import requests
from ....models.api.results import Result
from ....models.debate.brief import APPROVE, APPROVE_WITH_CHANGES
from ..call import FAILED, Call
from ..flags import command

_SHARED = ("diff", "files", "participants", "rounds", "context", *requests.Spending.model_fields)


@command(requests.Deliberate, *_SHARED)
def review(
    call: Call,
    question: Annotated[str | None, typer.Argument(help="What to look for, if not all.")] = None,
    fail_on_blocking: Annotated[
        bool,
        typer.Option(
            "--fail-on-blocking", help="Exit 1 on a blocking finding, or unless most seats approve."
        ),
    ] = False,
    folder: Annotated[str, typer.Option("--dir", help="The project's folder.")] = ".",
) -> None:
    """Have the panel review a diff or files. By default, the uncommitted changes."""
    files = call.arguments.get("files", [])
    diff = call.arguments.get("diff") or (None if files else "uncommitted")
    subject = ", ".join([f"the changes ({diff})", *files] if diff else files)
    answer = call.follow(
        lambda council: council.deliberate,
        kind="review",
        question=question or f"Review {subject}. Is the work correct and safe to accept?",
        diff=diff,
        working_directory=folder,
    )
    blocked = fail_on_blocking and isinstance(answer, Result) and _blocks(answer)
    call.finish(answer, FAILED if blocked else None)


def _blocks(result: Result) -> bool:
    if result.status not in ("complete", "partial"):
        return False  # Its own exit code is not 0, and says whether it can be resumed.
    verdict, tally = result.verdict, result.voting_result.final_tally
    approvals = tally.get(APPROVE, 0) + tally.get(APPROVE_WITH_CHANGES, 0)
    return 2 * approvals <= verdict.seats or any(each.blocking for each in verdict.conditions)
