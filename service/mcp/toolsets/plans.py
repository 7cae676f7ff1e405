"""The `plans` toolset."""

from functools import partial
from typing import TYPE_CHECKING, Any

from ....models.api import requests
from ....models.config import Section
from ..replies import page_of
from ..shorten import Json
from ..tool import Spec
from .core import RUN_TOOLS

if TYPE_CHECKING:
    from ...council import Council


async def _page_of_prompt(council: "Council", **arguments: Any) -> Json:
    request = requests.parse(requests.ExternalPrompt, arguments)
    wanted = await council.external_prompt(request.run_id)
    return {**wanted, **page_of(wanted["text"], request.offset)}


PLANS = (
    Spec(
        "list_chains",
        "The planning chains (default verify) and their prices. Free.",
        Section,
        lambda council: council.chains,
        effect="reads",
    ),
    Spec(
        "write_task",
        "Save a task for start_run, in place of any of that name. Free.",
        requests.WriteTask,
        lambda council: council.write_task,
        effect="replaces",
    ),
    Spec(
        "dry_run",
        "Price a chain's worst case, by stage. Free.",
        requests.PricePlan,
        lambda council: council.estimate_plan,
        effect="reads",
    ),
    Spec(
        "start_run",
        "Have several labs' models draft and review a plan. It costs the user "
        "many model calls and minutes. If status is `running`, call run_status; if `paused`, "
        "external_prompt. Report the headline, and read deliverable.md with read_run_file.",
        requests.StartPlan,
        lambda council: council.plan,
    ),
    Spec(
        "plan_outline",
        "As start_run, but stop at the criteria and an outline: two or three model calls.",
        requests.PlanOutline,
        lambda council: partial(council.plan, outline=True),
    ),
    Spec(
        "external_prompt",
        "What a paused run waits for, a page at a time. Stage `answers` is for the user. Free.",
        requests.ExternalPrompt,
        lambda council: partial(_page_of_prompt, council),
        whole=True,
        effect="reads",
    ),
    Spec(
        "submit_stage",
        "Answer external_prompt, in the form that it asks for. The run goes on.",
        requests.SubmitStage,
        lambda council: council.submit,
    ),
    Spec(
        "spend_report",
        "Spend by day, seat and run. Free.",
        requests.SpendReport,
        lambda council: council.spend,
        effect="reads",
    ),
    *RUN_TOOLS,
)
