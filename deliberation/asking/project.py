"""What a seat's turn takes from the project: the answers to its requests, and its marks."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from ...models.base import clip, shares
from ...models.brief import ProjectBrief
from ...models.evidence import DECISION_TOOLS, Cited, Lookup, Refused, ToolRequest
from ...models.journal.events import Looked
from ...models.protocols import Workspace
from ..evidence import decisions
from ..evidence.citations import check_all
from ..evidence.prompts import REQUESTS, RESULTS_BYTES
from ..evidence.shown import shown_texts
from ..replies.tool_requests import UNREADABLE
from ..runtime.run import Run

_REFUSAL_CHARS = 500
_Use = Callable[[ToolRequest, int], str]


async def checked_citations(
    run: Run, brief: ProjectBrief, said: str, conditions: Sequence[str] = ()
) -> tuple[Cited, ...]:
    if (project := brief.project) is None:
        return ()
    commits, shown = project.attached.versions, shown_texts(project, run.history)
    return await run.with_workspace(
        brief, lambda workspace: check_all(workspace, commits, said, conditions, shown)
    )


async def look(
    run: Run, brief: ProjectBrief, number: int, seat: str, requests: Sequence[ToolRequest]
) -> Looked:
    """Answers the requests, within the space that one exchange has."""
    known = cache(partial(run.decisions, brief))

    def use(workspace: Workspace, request: ToolRequest, limit: int) -> str:
        if request.name in DECISION_TOOLS:
            return decisions.use(request, limit, known, brief, number)
        return workspace.use(request, limit)

    lookups = await run.with_workspace(brief, lambda own: _answers(partial(use, own), requests))
    return Looked(round=number, seat=seat, lookups=tuple(lookups))


def _answers(use: _Use, requests: Sequence[ToolRequest]) -> list[Lookup]:
    # A result's size is known only once it is made, so those over their share are made again.
    whole = [_answer(use, request, RESULTS_BYTES) for request in requests[:REQUESTS]]
    sizes = [len(lookup.output.encode()) for lookup in whole]
    lookups = [
        lookup if size == share else _answer(use, lookup.request, share)
        for lookup, size, share in zip(whole, sizes, shares(sizes, RESULTS_BYTES), strict=True)
    ]
    if surplus := requests[REQUESTS:]:
        output = f"Only {REQUESTS} requests are taken at once. Ask again from this one on."
        lookups.append(Lookup(request=surplus[0], output=output, refused=True))
    return lookups


def _answer(use: _Use, request: ToolRequest, limit: int) -> Lookup:
    try:
        if request.name == UNREADABLE:
            raise Refused('Write one JSON object, with a "name" and an object of "arguments".')
        return Lookup(request=request, output=use(request, limit))
    except Refused as refusal:
        return Lookup(request=request, output=clip(str(refusal), _REFUSAL_CHARS), refused=True)
