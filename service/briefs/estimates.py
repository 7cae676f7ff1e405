"""Prices a brief's worst case, and calls nobody."""

from collections.abc import Callable, Sequence

from ...adapters.registry import Adapters
from ...deliberation.debate.dry_run import debate_stages
from ...deliberation.plan.dry_run import plan_stages
from ...deliberation.review.dry_run import review_stages
from ...deliberation.runtime.pricing import estimate
from ...deliberation.talk.procedure import talk_stages
from ...models.api.answers import ChainRow
from ...models.api.requests import Capped, Plan
from ...models.api.results import Estimate
from ...models.debate.brief import Brief
from ...models.errors import MootError
from ...models.journal.events import AnyBrief
from ...models.plan.work import PlanBrief
from ...models.review.brief import ReviewBrief
from ...models.talk import TalkBrief
from ..config.settings import Settings
from .admission import seat_warnings
from .plan import unreachable


def estimate_of(
    brief: AnyBrief,
    request: Capped,
    warnings: Sequence[str],
    settings: Settings,
    adapters: Adapters,
) -> Estimate:
    advice_bytes = settings.config.decision_graph.advice_bytes
    warnings = [*seat_warnings(brief.called, settings, adapters), *warnings]
    match brief:
        case ReviewBrief():
            stages = review_stages(brief, advice_bytes)
        case Brief():
            stages = debate_stages(brief, advice_bytes)
        case TalkBrief():
            stages = talk_stages(brief)
        case PlanBrief():
            stages = plan_stages(brief, advice_bytes)
            if problem := unreachable(brief, adapters):
                warnings.insert(0, problem)
    return estimate(stages, request.cap(settings.config.defaults.max_usd), warnings)


def priced_chain(
    name: str,
    brief_of: Callable[[Plan], tuple[PlanBrief, list[str]]],
    settings: Settings,
    adapters: Adapters,
) -> ChainRow:
    """A chain's fault is part of its row, so that it does not hide the other chains."""
    row = ChainRow(name=name, description="", calls=None, worst_case_usd=None, problem=None)
    try:
        row["description"] = settings.texts.chain(name)[1].description
        brief, _ = brief_of(request := Plan(chain=name))
        priced = estimate_of(brief, request, [], settings, adapters)
    except MootError as error:
        row["problem"] = str(error)
        return row
    row["calls"], row["worst_case_usd"] = priced.calls, priced.worst_case_usd
    row["unpriced"], row["problem"] = priced.unpriced, unreachable(brief, adapters)
    row["labs"] = list(dict.fromkeys(seat.lab for seat in brief.seats))
    return row
