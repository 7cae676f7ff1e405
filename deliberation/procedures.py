"""Every procedure, by the name in its brief. The service treats them all alike."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..models.decision import Decision
from ..models.events import Awaited, Ended, Resumed
from ..models.history import History
from ..models.result import AnyResult
from . import debate
from .decision import decision_of
from .planning import folder, procedure, report
from .result import result_of
from .run import Run
from .transcript import transcript_of


@dataclass(frozen=True)
class Procedure:
    """The views take the run's ending, which is None while it is going."""

    perform: Callable[[Run], Awaitable[Ended]]
    reopening: Callable[[History], Resumed]
    """Which recorded steps a resume is to do again."""
    result: Callable[[History, Ended | None], AnyResult]
    transcript: Callable[[History, Ended | None], str]
    decision: Callable[[History], Decision | None]
    """What to remember of a run that has finished."""
    files: Callable[[History, Ended | None], dict[str, str]] = lambda history, ending: {}
    """The run's folder by file name, with its transcript first. Empty if it has no folder."""
    check: Callable[[History, Awaited, str], None] = lambda history, awaited, text: None
    """Raises Unreadable for an answer that a paused run could not use."""


_PROCEDURES = {
    "debate": Procedure(debate.debate, debate.reopening, result_of, transcript_of, decision_of),
    "plan": Procedure(
        procedure.plan,
        procedure.reopening,
        folder.result_of,
        folder.transcript_of,
        report.decision_of,
        folder.files_of,
        procedure.check,
    ),
}


def procedure_of(history: History) -> Procedure:
    return _PROCEDURES[history.started.brief.procedure]
