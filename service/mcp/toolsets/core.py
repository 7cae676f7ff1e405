"""The `core` toolset. Each tool translates arguments and results, and decides nothing."""

from ....models.api.requests import (
    AboutRun,
    Deliberate,
    ListModels,
    ListRuns,
    QualityMetrics,
    QueryDecisions,
    ReadRunFile,
    RecordOutcome,
    Resume,
    SetSessionModels,
    parse,
)
from ....models.errors import BadRequest, unknown
from ..replies import reply_of
from ..shorten import Json, decision_cuts, fit
from ..tool import Request, Spec, ToolReply

PAGE_CHARS = 16_000


def page_of(text: str, offset: int) -> Json:
    end = offset + PAGE_CHARS
    return {"text": text[offset:end], "next_offset": end if end < len(text) else None}


async def _deliberate(call: Request) -> Json | ToolReply:
    if parse(Deliberate, call.arguments).dry_run:
        return (await call.council.estimate(**call.arguments)).model_dump(mode="json")
    return reply_of(
        await call.council.deliberate(**call.arguments, wait=call.wait, on_progress=call.report)
    )


async def _query_decisions(call: Request) -> Json:
    return fit(await call.council.search(**call.arguments, on_progress=call.report), decision_cuts)


async def _record_outcome(call: Request) -> Json:
    return fit(await call.council.record_outcome(**call.arguments), decision_cuts)


async def _get_quality_metrics(call: Request) -> Json:
    return await call.council.quality_metrics(**call.arguments)


async def _list_models(call: Request) -> Json:
    return await call.council.models(**call.arguments)


async def _set_session_models(call: Request) -> Json:
    return await call.council.set_models(parse(SetSessionModels, call.arguments).models)


async def _run_status(call: Request) -> Json | ToolReply:
    run_id = parse(AboutRun, call.arguments).run_id
    return reply_of(await call.council.status(run_id, wait=call.wait, on_progress=call.report))


async def _resume_run(call: Request) -> Json | ToolReply:
    return reply_of(
        await call.council.resume(**call.arguments, wait=call.wait, on_progress=call.report)
    )


async def _cancel_run(call: Request) -> Json | ToolReply:
    return reply_of(await call.council.cancel(parse(AboutRun, call.arguments).run_id))


async def _list_runs(call: Request) -> Json:
    return await call.council.runs(**call.arguments)


async def _read_run_file(call: Request) -> Json:
    request = parse(ReadRunFile, call.arguments)
    path = (await call.council.status(request.run_id)).transcript_path or ""
    names = ("transcript.md", "transcript", path, path.replace("\\", "/").rpartition("/")[2])
    files = await call.council.files(request.run_id)
    for name, text in files.items():
        if name.casefold() == (request.file or "").strip().casefold():
            return page_of(text, request.offset)
    if request.file and request.file not in names:
        raise BadRequest(unknown("file", request.file, files or names[:1]))
    return page_of(await call.council.transcript(request.run_id), request.offset)


RUN_TOOLS = (
    Spec(
        "run_status",
        "Collect a run that returned `running`. Waits a while, then gives its progress or its "
        "result. Free.",
        AboutRun,
        _run_status,
        read_only=True,
    ),
    Spec(
        "resume_run",
        "Go on with a run that is stopped, interrupted, cancelled, partial or failed. Recorded "
        "answers are reused, so only the missing calls are paid for. It keeps its cap unless "
        "given max_usd; ask the user before raising it.",
        Resume,
        _resume_run,
    ),
    Spec("cancel_run", "Stop a run and its spending. It can be resumed.", AboutRun, _cancel_run),
    Spec("list_runs", "The latest runs, to find a lost id. Free.", ListRuns, _list_runs, True),
    Spec(
        "read_run_file",
        "Read a run's transcript, or one of a plan's files, a page at a time. Free, but long.",
        ReadRunFile,
        _read_run_file,
        read_only=True,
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
        Deliberate,
        _deliberate,
    ),
    Spec(
        "query_decisions",
        "Search earlier decisions and ADRs, or find their contradictions, history or themes. "
        "Use it before deliberate, or when asked why something was decided. Free.",
        QueryDecisions,
        _query_decisions,
        read_only=True,
    ),
    Spec(
        "record_outcome",
        "Note what the team really did about a decision, or how it went, when the user says. "
        "Later panels are told. Free.",
        RecordOutcome,
        _record_outcome,
    ),
    Spec(
        "get_quality_metrics",
        "Each seat's faults, cost and record, and which seats vote alike. Free.",
        QualityMetrics,
        _get_quality_metrics,
    ),
    Spec(
        "list_models",
        "The seats, models, adapters and roles that a call may name. Free.",
        ListModels,
        _list_models,
        read_only=True,
    ),
    Spec(
        "set_session_models",
        "Choose the model that an adapter uses when a participant names none, until the server "
        "stops. Free.",
        SetSessionModels,
        _set_session_models,
    ),
    *RUN_TOOLS,
)
