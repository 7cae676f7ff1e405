"""Every procedure, by the name in its brief. The service treats them all alike."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..models.api.results import AnyResult
from ..models.decision import Decision
from ..models.journal.events import Awaited, Ended, Resumed
from ..models.journal.history import History
from .debate import procedure as debate
from .debate.views.decision import decision_of
from .debate.views.discussion import debate_result
from .debate.views.transcript import transcript_of
from .plan import decision as plan_decision
from .plan import procedure as plan
from .plan import result as plan_result
from .review import procedure as review
from .review import result as review_result
from .review import transcript as review_transcript
from .runtime.run import Run
from .talk import procedure as talk
from .talk import result as talk_result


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
    embeds: bool = True
    """Whether the embedder is worth loading ahead."""


_PROCEDURES = {
    "debate": Procedure(debate.debate, debate.reopening, debate_result, transcript_of, decision_of),
    "review": Procedure(
        review.review,
        review.reopening,
        review_result.result_of,
        review_transcript.transcript_of,
        lambda _: None,
    ),
    "talk": Procedure(
        talk.talk,
        talk.reopening,
        talk_result.result_of,
        talk_result.transcript_of,
        lambda _: None,
        embeds=False,
    ),
    "plan": Procedure(
        plan.plan,
        plan.reopening,
        plan_result.result_of,
        plan_result.transcript_of,
        plan_decision.decision_of,
        plan_result.files_of,
        plan.check,
    ),
}


def procedure_of(history: History) -> Procedure:
    return _PROCEDURES[history.started.brief.procedure]
