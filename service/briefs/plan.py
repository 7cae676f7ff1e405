"""Checks a call for a plan, and joins its task, its chain and the config into a brief."""

import asyncio
from pathlib import Path

from ...adapters.registry import Adapters
from ...deliberation.plan.available_tools import listed_tools
from ...deliberation.plan.paths import without_folders
from ...models.api.requests import Plan
from ...models.errors import BadRequest
from ...models.plan.chain import Chain, ChainSeat, Proposals, Questions
from ...models.plan.work import PlanBrief
from ..config.settings import Settings
from ..wiring import Parts
from .chains import cast_of
from .project import with_project
from .setting import place_of
from .tasks import read_task

_A_PAGE = "x" * 4_000
"""What a chain is priced on when no task is given."""


async def plan_brief(request: Plan, parts: Parts) -> tuple[PlanBrief, list[str]]:
    """The brief, and warnings for the caller. Raises before any model is called."""
    brief, warnings = await asyncio.to_thread(bare_plan, request, parts)
    return await with_project(brief, warnings, request.files, None, parts)


def bare_plan(request: Plan, parts: Parts) -> tuple[PlanBrief, list[str]]:
    """Before its project is read."""
    settings, graph = parts.settings, parts.settings.config.decision_graph
    task, file = (
        (_A_PAGE, None) if request.task is None else read_task(request.task, settings, parts.roots)
    )
    name, chain = settings.texts.chain(request.chain)
    try:
        cast = cast_of(chain, parts.roster, outline=request.outline)
    except BadRequest as error:
        raise BadRequest(f"Chain {name} cannot run. {error}") from None
    stand_in = any(seat.stand_in for seats in cast.values() for seat in seats)
    folder, checkout, follows = place_of(
        request.working_directory, request.follows, stand_in, parts
    )
    folders = _folders(settings, file, folder)
    task = without_folders(parts.redactor.prose(task), folders)
    if (tools := listed_tools(task)) == ():
        raise BadRequest("The task's `Available tools` lists none. List them, or remove it.")
    questions = chain.questions or Questions()
    brief = PlanBrief(
        task=task,
        tools=tools or (),
        chain=name,
        cast=cast,
        max_questions=questions.max,
        attended=questions.wait,
        parts=(chain.proposals or Proposals()).parts,
        max_rounds=chain.max_rounds,
        signoff=chain.signoff,
        use_memory=graph.enabled and request.use_memory,
        remember=graph.enabled,
        working_directory=folder,
        memory_project=checkout,
        follows=follows,
        folders=folders,
        templates=settings.texts.plan_templates,
    )
    return brief, _warnings(chain, brief)


def unreachable(brief: PlanBrief, adapters: Adapters) -> str | None:
    """A debate goes on without a seat, but a plan would be paid for up to that seat's stage."""
    faults = {seat.label: adapters.get(seat.adapter).problem() for seat in brief.called}
    lines = [f"Seat {label}: {fault.message}" for label, fault in faults.items() if fault]
    return f"Chain {brief.chain} cannot run. {' '.join(lines)}" if lines else None


def _warnings(chain: Chain, brief: PlanBrief) -> list[str]:
    places: list[list[ChainSeat] | ChainSeat] = [given for _, given in chain.seats if given]
    named = [seat for given in places for seat in (given if isinstance(given, list) else [given])]
    warnings: list[str] = []
    if any(seat.extra for seat in named):
        warnings.append("The chain's `extra` is not sent. Set `extra_body` on the adapter instead.")
    if not brief.outline_only and len({seat.lab.partition("#")[0] for seat in brief.seats}) < 2:
        warnings.append("Every seat is from one lab, which therefore reviews its own plan.")
    return warnings


def _folders(settings: Settings, task: Path | None, project: str | None) -> dict[str, str]:
    home = Path.home()
    own = {settings.base: "[config]", settings.runs_dir.parent: "[data]"}
    own |= {task.parent: "[task folder]"} if task else {}
    # A folder such as /app is also a route that a plan may well name.
    named = {str(f): n for f, n in own.items() if len(f.parts) > 2 and not f.is_relative_to(home)}
    # So a path in the project stays one that a seat can look up.
    named |= {project: "."} if project and len(Path(project).parts) > 2 else {}
    return named | ({str(home): "~"} if home.name else {})
