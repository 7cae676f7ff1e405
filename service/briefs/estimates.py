"""Prices a brief's worst case, and calls nobody."""

from collections.abc import Callable, Sequence
from typing import Any

from ...adapters.registry import Adapters
from ...deliberation.debate.dry_run import debate_stages
from ...deliberation.plan.dry_run import plan_stages
from ...deliberation.runtime.pricing import estimate
from ...deliberation.talk.procedure import talk_stages
from ...models.api.requests import Capped, Plan
from ...models.api.results import Estimate
from ...models.debate.brief import Brief
from ...models.errors import MootError
from ...models.journal.events import AnyBrief
from ...models.plan.work import PlanBrief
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
) -> dict[str, Any]:
    """A chain's fault is part of its row, so that it does not hide the other chains."""
    row: dict[str, Any] = {"name": name, "description": "", "calls": None, "worst_case_usd": None}
    try:
        row["description"] = settings.texts.chain(name)[1].description
        brief, _ = brief_of(request := Plan(chain=name))
        priced = estimate_of(brief, request, [], settings, adapters)
    except MootError as error:
        return row | {"problem": str(error)}
    row |= priced.model_dump(include={"calls", "worst_case_usd", "unpriced"})
    row["labs"] = list(dict.fromkeys(seat.lab for seat in brief.seats))
    return row | {"problem": unreachable(brief, adapters)}
