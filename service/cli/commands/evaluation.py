"""`moot eval`."""

import typer

from ....models.api.evaluation import Evaluate, Evaluation
from ....models.api.results import Estimate
from ..call import RESUMABLE, Call
from ..flags import command
from ..views.evaluation import show_evaluation
from ..views.screen import console, say


@command(Evaluate)
def eval_(call: Call) -> None:
    """Measure each seat, and their vote, on cases whose answers you know."""
    try:
        report = _with_progress_bar(call)
    except KeyboardInterrupt:
        say("Interrupted. Run it again to go on: recorded answers are kept.", stderr=True)
        raise typer.Exit(RESUMABLE) from None
    if isinstance(report, Estimate):
        call.finish(report)
    call.emit(report, show_evaluation)
    raise typer.Exit(RESUMABLE if report.status == "stopped" else 0)


def _with_progress_bar(call: Call) -> Evaluation | Estimate:
    from rich.progress import MofNCompleteColumn, Progress

    screen = console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal) as bar:
        task = bar.add_task("Cases", total=None)

        def advance(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            if not screen.is_terminal:
                say(f"Case {done + 1} of {total}", stderr=True)

        return call.ask(lambda council: council.evaluate, on_case=advance)
