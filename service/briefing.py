"""Makes a run's brief from the parts: first the request and the config, and then the project.

Each function returns the brief, with warnings for the caller.
"""

import asyncio

from ..models.api.requests import Deliberate, Plan
from ..models.debate.brief import Brief
from ..models.plan.work import PlanBrief
from ..models.review.gate import GateRules
from .briefs.debate import brief_for
from .briefs.plan import plan_brief
from .briefs.project import with_project
from .briefs.review import review_brief
from .wiring import Parts


async def debate(
    parts: Parts, request: Deliberate, gate: GateRules | None = None
) -> tuple[Brief, list[str]]:
    brief, warnings = await asyncio.to_thread(bare_debate, parts, request)
    if request.kind == "review":
        brief, more = await review_brief(
            brief, request, gate or GateRules(), parts.settings, parts.world, parts.journal
        )
    else:
        brief, more = await with_project(
            brief, request.files, request.diff, parts.settings, parts.world
        )
    return brief, warnings + more


async def plan(parts: Parts, request: Plan) -> tuple[PlanBrief, list[str]]:
    brief, warnings = await asyncio.to_thread(bare_plan, parts, request)
    brief, more = await with_project(brief, request.files, None, parts.settings, parts.world)
    return brief, warnings + more


def bare_debate(parts: Parts, request: Deliberate) -> tuple[Brief, list[str]]:
    """Before its project is read."""
    return brief_for(
        request, parts.settings, parts.roster, parts.roots, parts.redactor, parts.memory
    )


def bare_plan(parts: Parts, request: Plan) -> tuple[PlanBrief, list[str]]:
    """Before its project is read."""
    return plan_brief(
        request, parts.settings, parts.roster, parts.roots, parts.redactor, parts.memory
    )
