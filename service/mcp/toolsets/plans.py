"""The `plans` toolset. Each tool translates arguments and results, and decides nothing."""

from functools import partial

from ....models.api.requests import (
    ExternalPrompt,
    PlanOutline,
    PricePlan,
    SpendReport,
    StartPlan,
    SubmitStage,
    WriteTask,
    parse,
)
from ....models.config import Section
from ..replies import reply_of
from ..shorten import Json, chain_cuts, fit, spend_cuts
from ..tool import Request, Spec, ToolReply
from .core import RUN_TOOLS, page_of


async def _list_chains(call: Request) -> Json | ToolReply:
    return fit(await call.council.chains(), chain_cuts)


async def _write_task(call: Request) -> Json | ToolReply:
    request = parse(WriteTask, call.arguments)
    return await call.council.write_task(request.name, request.text)


async def _dry_run(call: Request) -> Json | ToolReply:
    return (await call.council.estimate_plan(**call.arguments)).model_dump(mode="json")


async def _plan(call: Request, outline: bool) -> Json | ToolReply:
    return reply_of(
        await call.council.plan(
            **call.arguments, outline=outline, wait=call.wait, on_progress=call.report
        )
    )


async def _external_prompt(call: Request) -> Json | ToolReply:
    request = parse(ExternalPrompt, call.arguments)
    wanted = await call.council.external_prompt(request.run_id)
    return wanted | page_of(wanted["text"], request.offset)


async def _submit_stage(call: Request) -> Json | ToolReply:
    return reply_of(
        await call.council.submit(**call.arguments, wait=call.wait, on_progress=call.report)
    )


async def _spend_report(call: Request) -> Json | ToolReply:
    return fit(await call.council.spend(parse(SpendReport, call.arguments).days), spend_cuts)


PLANS = (
    Spec(
        "list_chains",
        "The planning chains, with their calls and worst-case price. Free.",
        Section,
        _list_chains,
        read_only=True,
    ),
    Spec(
        "write_task",
        "Save a task for start_run, in place of any of that name. Free.",
        WriteTask,
        _write_task,
    ),
    Spec("dry_run", "Price a chain's worst case, by stage. Free.", PricePlan, _dry_run, True),
    Spec(
        "start_run",
        "Have several labs' models draft, argue over and review a plan for a task. It costs the "
        "user many model calls and minutes. If status is `running`, call run_status; if `paused`, "
        "external_prompt. Report the headline, and read deliverable.md with read_run_file.",
        StartPlan,
        partial(_plan, outline=False),
    ),
    Spec(
        "plan_outline",
        "As start_run, but stop at the criteria and an outline: two or three model calls.",
        PlanOutline,
        partial(_plan, outline=True),
    ),
    Spec(
        "external_prompt",
        "What a paused run waits for, a page at a time. Stage `answers` is for the user. Free.",
        ExternalPrompt,
        _external_prompt,
        read_only=True,
    ),
    Spec(
        "submit_stage",
        "Answer external_prompt, in the form that it asks for. The run goes on.",
        SubmitStage,
        _submit_stage,
    ),
    Spec("spend_report", "Spend by day, seat and run. Free.", SpendReport, _spend_report, True),
    *RUN_TOOLS,
)
