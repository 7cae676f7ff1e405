"""Commands that make a plan."""

import os
from typing import Annotated

import typer

from ....models.api import requests
from ..call import Call
from ..flags import command
from ..views.plan import show_chains


@command(requests.Plan, without="task")
def plan(
    call: Call,
    task: Annotated[
        str, typer.Argument(metavar="TASK_FILE", help="Plain prose, or a name from write_task.")
    ],
) -> None:
    """Turn a task into a plan that several labs have argued over."""
    # At a shell, a file that is there is what was meant, in whichever folder it lies.
    task = os.path.abspath(task) if os.path.isfile(task) else task  # noqa: PTH100, PTH113
    if "files" in call.arguments:
        call.arguments.setdefault("working_directory", ".")
    call.finish(call.follow(lambda council: council.plan, task=task))


@command()
def chains(call: Call) -> None:
    """List the planning chains, and what each could cost."""
    call.emit(call.ask(lambda council: council.chains), show_chains)
