"""Renders a plan's journal as its folder, and as the result that callers get."""

from collections import Counter
from pathlib import PurePath

from ...models.api.results import Budget, CitationCounts, PlanResult
from ...models.journal.events import Asked, Awaited, Ended, Remembered
from ...models.journal.history import History
from ..render.markdown import document, fenced, inline, page
from ..render.outcome import next_step, status_of, totals_of
from .account import account_of, warnings
from .board import board_of
from .documents import board_page, deliverable_page, handoff_page
from .report import finished, report_of

_BOARD = "BOARD.md"


def files_of(history: History, ending: Ended | None) -> dict[str, str]:
    board = board_of(history)
    report = report_of(history, board, ending)
    files = {_BOARD: board_page(history, board, report, ending)}
    status, headline = ending and ending.status, inline(report.headline)
    advice = inline(next_step(history, ending) or "")
    if status == "stopped":
        files["STOPPED-budget.md"] = page("# Stopped by the cap", headline, advice)
    elif status == "paused" and (awaited := history.awaited):
        files[f"NEEDS-{awaited.stage}.md"] = page(
            f"# Needed: {awaited.stage}, from {inline(awaited.seat)}",
            headline,
            f"Write your reply in answers.md, in this folder, and run `moot resume "
            f"{history.run_id}`. An agent can call `submit_stage` instead.",
            fenced(awaited.prompt),
        )
    elif finished(ending) and board.brief.outline_only:
        files["outline.md"] = page(f"**{headline}**", "---", document(board.work("skeleton").text))
    elif finished(ending):
        files["deliverable.md"] = deliverable_page(board, report)
        if board.handoff:
            files["HANDOFF.md"] = handoff_page(history, board, report, board.handoff, ending)
        files["report.json"] = report.model_dump_json(indent=2) + "\n"
    return files


def transcript_of(history: History, ending: Ended | None) -> str:
    return files_of(history, ending)[_BOARD]


def result_of(history: History, ending: Ended | None) -> PlanResult:
    board, usage, cap = board_of(history), totals_of(history), history.max_usd
    transcript, remembered = history.transcript_path, history.latest(Remembered)
    reached = [e.event for e in history.entries if isinstance(e.event, Asked | Awaited)]
    last = history.awaited or next(reversed(reached), None)
    marks = Counter(citation.mark for citation in board.citations)
    return PlanResult(
        **dict(report_of(history, board, ending)),
        run_id=history.run_id,
        status=status_of(ending),
        account=account_of(history, ending),
        message=next_step(history, ending),
        stage=last.stage if last else None,
        outline=board.work("skeleton").text or None if board.brief.outline_only else None,
        budget=Budget(
            spent_usd=usage.usd,
            left_usd=None if cap is None else round(max(cap - history.committed_usd, 0), 6),
        ),
        usage=usage,
        folder=str(PurePath(transcript).parent) if transcript else None,
        files=list(files_of(history, ending)),
        transcript_path=transcript,
        decision_id=remembered.decision_id if remembered else None,
        precedents=history.precedents,
        citations=CitationCounts(**marks) if board.brief.project else None,
        warnings=warnings(history, board, ending),
    )
