"""Every procedure, by the name in its brief. The service treats them all alike."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ..models.account import Account
from ..models.api.results import AnyResult
from ..models.debate.brief import Brief
from ..models.decision import Decision
from ..models.journal.events import AnyBrief, Awaited, Ended, Resumed
from ..models.journal.history import History
from ..models.plan.work import PlanBrief
from ..models.review.brief import ReviewBrief
from ..models.talk import TalkBrief
from . import dry_run, pages
from .debate import procedure as debate
from .debate.views.decision import decision_of
from .debate.views.discussion import debate_result
from .debate.views.transcript import transcript_of
from .plan import account as plan_account
from .plan import decision as plan_decision
from .plan import procedure as plan
from .plan import result as plan_result
from .plan.documents import title_of
from .review import procedure as review
from .review import result as review_result
from .review import transcript as review_transcript
from .runtime.pricing import Asks, Stages
from .runtime.run import Run
from .talk import procedure as talk
from .talk import result as talk_result

B = TypeVar("B", bound=AnyBrief)


@dataclass(frozen=True)
class Procedure(Generic[B]):
    """The views take the run's ending, which is None while it is going."""

    perform: Callable[[Run], Awaitable[Ended]]
    reopening: Callable[[History], Resumed]
    """Which recorded steps a resume is to do again."""
    title: Callable[[B], str]
    stages: Callable[[B, int], Stages]
    """Every call that it could make, given the most bytes of advice that seats are shown."""
    usual_calls: Callable[[B], Asks]
    """The calls that such a run usually makes, each with a prompt like its first."""
    result: Callable[[History, Ended | None], AnyResult]
    account: Callable[[History, Ended | None], Account]
    transcript: Callable[[History, Ended | None], str]
    page: Callable[[History, Ended | None], pages.Page]
    decision: Callable[[History], Decision | None] = lambda history: None
    """What to remember of a run that has finished."""
    files: Callable[[History, Ended | None], dict[str, str]] = lambda history, ending: {}
    """The run's folder by file name, with its transcript first. Empty if it has no folder."""
    check: Callable[[History, Awaited, str], None] = lambda history, awaited, text: None
    """Raises Unreadable for an answer that a paused run could not use."""
    embeds: bool = True
    """Whether the embedder is worth loading ahead."""


_PROCEDURES: dict[str, Procedure[Any]] = {
    "debate": Procedure[Brief](
        debate.debate,
        debate.reopening,
        title=lambda brief: brief.question,
        stages=dry_run.debate_stages,
        usual_calls=dry_run.usual_debate,
        result=debate_result,
        account=lambda history, ending: debate_result(history, ending).account,
        transcript=transcript_of,
        page=pages.debate_page,
        decision=decision_of,
    ),
    "review": Procedure[ReviewBrief](
        review.review,
        review.reopening,
        title=lambda brief: brief.question,
        stages=dry_run.review_stages,
        usual_calls=dry_run.usual_review,
        result=review_result.result_of,
        account=lambda history, ending: review_result.result_of(history, ending).account,
        transcript=review_transcript.transcript_of,
        page=pages.review_page,
    ),
    "talk": Procedure[TalkBrief](
        talk.talk,
        talk.reopening,
        title=lambda brief: brief.prompt,
        stages=dry_run.talk_stages,
        usual_calls=dry_run.usual_talk,
        result=talk_result.result_of,
        account=talk_result.account_of,
        transcript=talk_result.transcript_of,
        page=pages.talk_page,
        embeds=False,
    ),
    "plan": Procedure[PlanBrief](
        plan.plan,
        plan.reopening,
        title=lambda brief: title_of(brief.task),
        stages=dry_run.plan_stages,
        usual_calls=dry_run.usual_plan,
        result=plan_result.result_of,
        account=plan_account.account_of,
        transcript=plan_result.transcript_of,
        page=pages.plan_page,
        decision=plan_decision.decision_of,
        files=plan_result.files_of,
        check=plan.check,
    ),
}


def procedure_for(brief: AnyBrief) -> Procedure[AnyBrief]:
    return _PROCEDURES[brief.procedure]


def procedure_of(history: History) -> Procedure[AnyBrief]:
    return procedure_for(history.started.brief)
