"""Every procedure, by the name in its brief. The service treats them all alike."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..models.decision import Decision
from ..models.events import Ended, Resumed
from ..models.history import History
from ..models.result import AnyResult
from . import debate
from .decision import decision_of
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


_PROCEDURES = {
    "debate": Procedure(debate.debate, debate.reopening, result_of, transcript_of, decision_of),
}


def procedure_of(history: History) -> Procedure:
    return _PROCEDURES[history.started.brief.procedure]
