"""The `core` toolset."""

from functools import partial
from typing import TYPE_CHECKING, Any

from ....models.api import requests
from ....models.errors import BadRequest, unknown
from ..replies import Returned, page_of
from ..shorten import Json
from ..tool import Spec

if TYPE_CHECKING:
    from ...council import Council

_NOTED = (
    "id",
    "decision_id",
    "winning_option",
    "standing",
    "superseded_by",
    "went_back_to",
    "adr_path",
    "adrs_updated",
    "warnings",
)
_CANCELLED = {
    "run_id",
    "status",
    "verdict",
    "headline",
    "gate",
    "message",
    "progress",
    "absent",
    "warnings",
    "usage",
    "transcript_path",
}


async def _page_of_file(council: "Council", **arguments: Any) -> Json:
    request = requests.parse(requests.ReadRunFile, arguments)
    result = await council.status(request.run_id)
    run_id, path = result.run_id, result.transcript_path or ""
    names = ("transcript.md", "transcript", path, path.replace("\\", "/").rpartition("/")[2])
    files = await council.files(run_id)
    for name, text in files.items():
        if name.casefold() == (request.file or "").strip().casefold():
            return {"run_id": run_id, **page_of(text, request.offset)}
    if request.file and request.file not in names:
        raise BadRequest(unknown("file", request.file, files or names[:1]))
    return {"run_id": run_id, **page_of(await council.transcript(run_id), request.offset)}


async def _outcome_noted(council: "Council", **arguments: Any) -> Json:
    """Records an outcome, and returns only what changed. query_decisions has the rest."""
    decision: Json = dict(await council.record_outcome(**arguments))
    noted = {name: decision[name] for name in _NOTED if name in decision}
    return noted | {"outcomes": decision["outcomes"][-1:]}


async def _cancelled(council: "Council", run_id: str) -> Returned:
    """Cancels a run, and returns a short reply. If it had already ended, returns its result."""
    result = await council.cancel(run_id)
    fields = result.model_dump(mode="json", include=_CANCELLED)
    return fields if result.status == "cancelled" else result


RUN_TOOLS = (
    Spec(
        "run_status",
        "Collect a run that returned `running`. Waits a while, then gives its progress or its "
        "result. Free.",
        requests.AboutRun,
        lambda council: council.status,
        effect="reads",
    ),
    Spec(
        "resume_run",
        "Go on with a run that is stopped, interrupted, cancelled, partial or failed. Recorded "
        "answers are reused, so only the missing calls are paid for. It keeps its cap unless "
        "given max_usd; ask the user before raising it.",
        requests.Resume,
        lambda council: council.resume,
    ),
    Spec(
        "cancel_run",
        "Stop a run and its spending. It can be resumed.",
        requests.AboutRun,
        lambda council: partial(_cancelled, council),
        effect="records",
    ),
    Spec(
        "list_runs",
        "The latest runs, with their ids and results. Free.",
        requests.ListRuns,
        lambda council: council.runs,
        whole=True,
        effect="reads",
    ),
    Spec(
        "read_run_file",
        "Read a run's transcript, or one of a plan's files, a page at a time. Free, but long.",
        requests.ReadRunFile,
        lambda council: partial(_page_of_file, council),
        whole=True,
        effect="reads",
    ),
)

CORE = (
    Spec(
        "deliberate",
        "Put a hard decision to a panel of models, which debate and vote. Use it for a costly or "
        "contested choice, not for a fact or a routine edit; try query_decisions first. It costs "
        "the user one model call for each seat in each round, plus a summary, and may take "
        "minutes (dry_run prices it). Report the verdict's headline, dissent, conditions and "
        "absences: agreement is not proof. If status is `running`, call run_status.",
        requests.Deliberate,
        lambda council: council.deliberate,
    ),
    Spec(
        "review",
        "Have a panel of models review a change. Call it before you commit. Fix the blocking "
        "`findings`, or tell the user why not, and report `gate`. Costs about two model calls a "
        "seat.",
        requests.Review,
        lambda council: council.review,
    ),
    Spec(
        "query_decisions",
        "Search earlier decisions and ADRs, or find their contradictions, history, themes or "
        "what is due. Use it before deliberate, with `files` before you edit them, or when asked "
        "why something was decided. Free.",
        requests.QueryDecisions,
        lambda council: council.search,
        effect="reads",
    ),
    Spec(
        "record_outcome",
        "Note what the team really did about a decision, or how it went, when the user says. "
        "Later panels are told. Free.",
        requests.RecordOutcome,
        lambda council: partial(_outcome_noted, council),
        effect="records",
    ),
    Spec(
        "get_quality_metrics",
        "Each seat's faults, cost and record, and which seats vote alike. Free.",
        requests.QualityMetrics,
        lambda council: council.quality_metrics,
        effect="records",
        whole=True,
    ),
    Spec(
        "list_models",
        "The seats, models, adapters and roles that a call may name. Free.",
        requests.ListModels,
        lambda council: council.models,
        whole=True,
        effect="asks",
    ),
    Spec(
        "set_session_models",
        "Choose the model that an adapter uses when a participant names none, until the server "
        "stops. Free.",
        requests.SetSessionModels,
        lambda council: partial(council.set_models, models={}),
        effect="records",
    ),
    *RUN_TOOLS,
)
