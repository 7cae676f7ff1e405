"""`moot review`, which puts a diff or files to the panel, and `moot dismiss`."""

from dataclasses import replace
from functools import partial
from typing import Annotated

import typer

from ....models.api import requests
from ....models.api.results import ReviewResult
from ....models.base import user_path
from ....models.errors import BadRequest
from ....models.review.state import Elsewhere
from ...config.settings import load_settings
from ..call import Call, exit_code
from ..flags import command
from ..formats.notes import Review
from ..formats.printing import Format, print_review
from ..views.results import show_answer
from ..views.review import show_dismissed


@command(requests.Review, without="working_directory")
def review(
    call: Call,
    folder: Annotated[str, typer.Option("--dir", help="The project's folder.")] = ".",
    number: Annotated[
        int | None, typer.Option("--pr", min=1, help="Review this pull request from GitHub.")
    ] = None,
    post: Annotated[bool, typer.Option("--post", help="Comment on the pull request.")] = False,
    form: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="How to print the review.")
    ] = Format.text,
) -> None:
    """Have the panel review a diff or files. By default, the uncommitted changes."""
    from ....adapters.github.checkout import prefix_of
    from .. import pull_request

    _check_flags(call, number, post, form)
    root, env = user_path(folder).resolve(), load_settings(call.config).env
    name = call.arguments.get("name", "")
    pull = pull_request.open_pull(root, number, name, env, posting=post) if number else None
    more = pull_request.arguments_for(pull, call.arguments.get("context", "")) if pull else {}
    earlier = pull.earlier if pull else Elsewhere()
    answer = call.follow(
        lambda council: partial(council.review_from, earlier), working_directory=folder, **more
    )
    if not isinstance(answer, ReviewResult):
        call.finish(answer)

    report = Review(answer, prefix_of(root))
    if form == Format.text:
        call.emit(answer, show_answer)
    else:
        print_review(report, form, env)
    if pull and post:
        state = replace(call, arguments={}).ask(
            lambda council: council.review_state, run_id=answer.run_id
        )
        pull_request.post_review(pull, report, state, env)
    raise typer.Exit(exit_code(answer))


def _check_flags(call: Call, number: int | None, post: bool, form: Format) -> None:
    if post and not number:
        raise BadRequest("--post needs --pr: the number of the pull request to comment on.")
    if number and call.arguments.keys() & {"diff", "files"}:
        raise BadRequest(
            "--pr reviews the pull request's own changes. Leave out --diff and --file."
        )
    if call.as_json and form != Format.text:
        raise BadRequest(f"Give either --json or --format {form}.")


@command(requests.Dismiss)
def dismiss(call: Call) -> None:
    """Record in the repository that a review's finding is wrong, or is accepted."""
    call.emit(call.ask(lambda council: council.dismiss), show_dismissed)
