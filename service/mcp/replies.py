"""Each kind of run's result, as a tool returns it."""

from ...models.api.results import Answer, AnyResult, Discussion, Estimate, PlanResult, Result, Talk
from .shorten import Json, debate_cuts, discussion_cuts, fit, plan_cuts
from .tool import ToolReply


def reply_of(result: AnyResult | Estimate) -> Json | ToolReply:
    whole = result.model_dump(mode="json")
    match result:
        case Estimate():
            return whole
        case Result():
            return fit(whole, debate_cuts)
        case PlanResult():
            return fit(whole, plan_cuts)
        case Discussion():
            return fit(whole, discussion_cuts)
        case Talk():
            return _spoken(whole, result.answers, result.status, result.message)
        case Answer():
            answers = [result.text] if result.text else []
            return _spoken(whole, answers, result.run_status, result.message)


def _spoken(whole: Json, answers: list[str], status: str, message: str | None) -> ToolReply:
    """Answers are never clipped. A host that shows only text must still learn what is missing."""
    texts = [*answers, f"[moot] {message}"] if message else answers
    return ToolReply(whole, texts, failed=not answers and status in ("failed", "stopped"))
