"""The look-ups by which a seat searches the project's decisions, and reads one."""

from collections.abc import Callable, Sequence

from pydantic import AliasChoices, Field

from ...models.api.requests import Files, parse
from ...models.base import paragraphs
from ...models.bearing import InForce, Topic, bearing, passages
from ...models.brief import ProjectBrief
from ...models.config import Section
from ...models.debate.brief import Brief
from ...models.errors import BadRequest
from ...models.evidence import Refused, ToolRequest
from ...models.plan.work import PlanBrief
from ...models.review.brief import ReviewBrief

_SEARCH_BYTES = 8_000
_CUT = "(Cut for length. Ask for a later start_line.)"

Known = Callable[[], tuple[Sequence[InForce], str]]
"""Gives the decisions in force, and the path from the repository's top to the working directory."""


class _Search(Section):
    query: str = Field(default="", validation_alias=AliasChoices("query", "query_text", "pattern"))
    files: Files = []


class _Read(Section):
    id: str = Field(validation_alias=AliasChoices("id", "path"))
    start_line: int = 1
    end_line: int | None = None


def use(request: ToolRequest, limit: int, known: Known, brief: ProjectBrief, round_: int) -> str:
    """At most `limit` bytes."""
    if not _may_know(brief, round_):
        raise Refused("Earlier decisions are kept out of this turn. Go on without them.")
    shown = (
        {each.id: each.whole for each in brief.decisions} if isinstance(brief, ReviewBrief) else {}
    )
    try:
        if request.name == "search_decisions":
            return _search(parse(_Search, request.arguments), min(limit, _SEARCH_BYTES), known)
        asked = parse(_Read, request.arguments)
    except BadRequest as error:
        raise Refused(str(error)) from None
    found = shown.get(asked.id.upper()) or next(
        (each for each in known()[0] if asked.id in (each.id, each.path)), None
    )
    if found is None:
        raise Refused("No decision in force has that id. search_decisions gives the ids.")
    lines = list(enumerate(found.text.split("\n"), 1))[
        max(asked.start_line, 1) - 1 : asked.end_line
    ]
    text = "\n".join([_heading(found), *(f"{n} {line}" for n, line in lines if line.strip())])
    return _within(text, limit)


def _may_know(brief: ProjectBrief, round_: int) -> bool:
    if isinstance(brief, Brief):
        return brief.advises_in(round_)
    return brief.use_memory if isinstance(brief, PlanBrief) else True


def _search(asked: _Search, limit: int, known: Known) -> str:
    if not (asked.query.strip() or asked.files):
        raise Refused("Give a query, or files.")
    decisions, prefix = known()
    topic = Topic([prefix + path.removeprefix("./") for path in asked.files], said=asked.query)
    found = [each.decision for each in bearing(decisions, topic)]
    blocks = (
        f"{_heading(each)}\n{passages(each, topic, limit // len(found) - len(_heading(each)) - 20)}"
        for each in found
    )
    return _within(paragraphs(*blocks), limit) or "(Nothing found.)"


def _heading(decision: InForce) -> str:
    return f"{decision.title} (id {', in '.join(filter(None, [decision.id, decision.path]))})"


def _within(text: str, limit: int) -> str:
    if len(text.encode()) <= limit:
        return text
    start = text.encode()[: max(limit - len(_CUT) - 1, 0)].decode(errors="ignore")
    return f"{start}\n{_CUT}"
