"""What a plan's seats are shown of its project, and how their citations are checked."""

from collections.abc import Iterator, Sequence

from pydantic import JsonValue

from ...models.evidence import Citation
from ...models.plan.work import EXTERNAL, PlanBrief, PlanStage, Work
from ...models.seat import Seat
from ..evidence.citations import check_all
from ..evidence.prompts import attachments, looked_up, marks, offer_of_tools
from ..evidence.shown import shown_texts
from ..prompting.templates import material
from ..runtime.run import Run
from .board import Board

_BUILDING_STAGES = ("proposals", "build", "revise", "handoff")
"""These are shown what earlier stages looked up. A critic looks for itself."""


def has_tools(brief: PlanBrief, seat: Seat) -> bool:
    """Whoever fills an external seat can open the files, and the embedded model cannot ask."""
    return bool(brief.project) and seat.adapter != EXTERNAL and seat.stand_in != "embedded"


def project_parts(brief: PlanBrief, seat: Seat) -> list[str]:
    """They are the same in every stage."""
    templates = brief.templates
    if (project := brief.project) is None:
        return []
    return [
        material("file tree", project.tree),
        *attachments(project),
        templates["citing"],
        offer_of_tools(templates["lookups"], project) if has_tools(brief, seat) else "",
    ]


def found(board: Board, stage: PlanStage) -> str:
    if board.brief.project is None or stage not in _BUILDING_STAGES:
        return ""
    return looked_up(board.brief.templates["found"], board.lookups)


async def checked_citations(run: Run, brief: PlanBrief, work: Work) -> tuple[Citation, ...]:
    if (project := brief.project) is None:
        return ()
    said = "\n".join(_texts(work.model_dump(mode="json")))
    shown = shown_texts(project, run.history)
    return await run.with_workspace(
        brief, lambda workspace: check_all(workspace, project.attached.versions, said, (), shown)
    )


def marks_on(text: str, citations: Sequence[Citation]) -> str:
    """How the citations that this text makes were found, to be read beside it."""
    own = [c for c in citations if (c.quote in text if c.quote else c.place in text)]
    return marks(list(dict.fromkeys(own)))


def _texts(value: JsonValue) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
