"""Makes a run's brief in two steps: from the request and the config, and then from the project."""

import asyncio
from dataclasses import dataclass

from ...models.api.requests import Deliberate, Plan, Review
from ...models.debate.brief import Brief
from ...models.plan.work import PlanBrief
from ...models.review.brief import ReviewBrief
from ..config.roots import Roots
from ..runs.rig import Rig
from ..seats.roster import Roster
from .debate import brief_for
from .plan import plan_brief
from .project import with_project
from .review import review_brief


@dataclass(frozen=True)
class Briefing:
    """The roster and the roots are one caller's. Each brief comes with warnings for that caller."""

    rig: Rig
    roster: Roster
    roots: Roots

    async def debate(self, request: Deliberate) -> tuple[Brief, list[str]]:
        settings, world = self.rig.settings, self.rig.world
        brief, warnings = await asyncio.to_thread(self.bare_debate, request)
        brief, more = await with_project(brief, request.files, request.diff, settings, world)
        return brief, warnings + more

    async def review(self, request: Review) -> tuple[ReviewBrief, list[str]]:
        return await review_brief(request, self.rig, self.roster, self.roots)

    async def plan(self, request: Plan) -> tuple[PlanBrief, list[str]]:
        settings, world = self.rig.settings, self.rig.world
        brief, warnings = await asyncio.to_thread(self.bare_plan, request)
        brief, more = await with_project(brief, request.files, None, settings, world)
        return brief, warnings + more

    def bare_debate(self, request: Deliberate) -> tuple[Brief, list[str]]:
        """Before its project is read."""
        rig, redactor = self.rig, self.rig.world.redactor
        return brief_for(request, rig.settings, self.roster, self.roots, redactor, rig.memory)

    def bare_plan(self, request: Plan) -> tuple[PlanBrief, list[str]]:
        """Before its project is read."""
        rig, redactor = self.rig, self.rig.world.redactor
        return plan_brief(request, rig.settings, self.roster, self.roots, redactor, rig.memory)
