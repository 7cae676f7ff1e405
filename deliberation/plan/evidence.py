"""What a plan's seats are shown of its project, and of each other's citations."""

from collections.abc import Iterator, Sequence

from pydantic import JsonValue

from ...models.evidence import Citation
from ...models.plan.work import PlanBrief, PlanStage, Work
from ...models.seat import Seat
from ..evidence.prompts import attachments, has_tools, looked_up, marks, offer_of_tools
from ..prompting.templates import material, templates_of
from .board import Board

_BUILDING_STAGES = ("proposals", "build", "revise", "handoff")
"""These are shown what earlier stages looked up. A critic looks for itself."""


def project_parts(brief: PlanBrief, seat: Seat) -> list[str]:
    """They are the same in every stage."""
    templates = templates_of(brief)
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
    return looked_up(templates_of(board.brief)["found"], board.lookups)


def words_of(work: Work) -> str:
    """Every text of a contribution, since any may hold a citation."""
    return "\n".join(_texts(work.model_dump(mode="json")))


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
