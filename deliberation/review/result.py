"""Renders a review's journal: a debate's result and transcript, with the gate and the coverage."""

from ...models.api.results import Result
from ...models.base import plural
from ...models.journal.events import Ended, Gated
from ...models.journal.history import History
from ...models.review.brief import ReviewBrief
from ...models.review.gate import Coverage, Gate, Since
from ..debate import result as debate
from ..debate import transcript
from ..render.markdown import bullets, inline, section
from ..render.opening import attachment_paragraph


def result_of(history: History, ending: Ended | None) -> Result:
    """It always has a gate, so that a caller who reads nothing else is not misled."""
    result, gated = debate.result_of(history, ending), history.latest(Gated)
    if gated and result.progress is None:
        return result.model_copy(update=dict(gated) | {"kind": result.kind})
    rule = history.brief(ReviewBrief).gate.rule
    gate = Gate(passed=False, reasons=["The review has not finished."], rule=rule)
    return result.model_copy(update={"gate": gate})


def transcript_of(history: History, ending: Ended | None) -> str:
    brief, notes = history.brief(ReviewBrief), review_notes(result_of(history, ending))
    sections = [section(title, bullets(map(inline, lines))) for title, lines in notes]
    shown = (*brief.background, *(file for part in brief.parts for file in part))
    attached = [attachment_paragraph(each) for each in shown]
    return transcript.transcript_of(history, ending, sections, attached)


def review_notes(result: Result) -> list[tuple[str, list[str]]]:
    """Titled lists that the transcript, the terminal and the viewer share."""
    notes: list[tuple[str, list[str]]] = []
    if (gate := result.gate) and result.coverage:
        title = f"The gate ({gate.rule}) {'passes' if gate.passed else 'fails'}"
        notes += [(title, gate.reasons), ("Coverage", _coverage(result.coverage))]
    if result.since:
        notes.append((f"Since review {result.since.run_id}", _since(result.since)))
    return [(title, lines) for title, lines in notes if lines]


def _coverage(coverage: Coverage) -> list[str]:
    commit = f" at {coverage.commit[:12]}" if coverage.commit else ""
    parts = f", in {coverage.parts} parts" if coverage.parts > 1 else ""
    read = [f"Reviewed {plural(len(coverage.reviewed), 'file')}{commit}{parts}."]
    return (read if coverage.reviewed else []) + [
        f"{'Not sent' if skipped.passes else 'Unread'}: {skipped.path} ({skipped.why})"
        for skipped in sorted(coverage.skipped, key=lambda skipped: skipped.passes)
    ]


def _since(since: Since) -> list[str]:
    ids = {"New": since.new, "Still there": since.still_there}
    return [
        *(f"{name}: {', '.join(own)}" for name, own in ids.items() if own),
        *(f"Gone: {finding.text}" for finding in since.gone),
    ]
