"""What a seat's turn takes from the project: the answers to its requests, and its marks."""

from collections.abc import Sequence

from ...models.base import clip, shares
from ...models.brief import ProjectBrief
from ...models.evidence import Cited, Lookup, Refused, ToolRequest
from ...models.journal.events import Looked
from ...models.protocols import Workspace
from ..evidence.citations import check_all
from ..evidence.prompts import REQUESTS, RESULTS_BYTES
from ..evidence.shown import shown_texts
from ..replies.tool_requests import UNREADABLE
from ..runtime.run import Run

_REFUSAL_CHARS = 500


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
    """Answers the requests, within the room that one exchange has."""
    lookups = await run.with_workspace(brief, lambda workspace: _answers(workspace, requests))
    return Looked(round=number, seat=seat, lookups=tuple(lookups))


def _answers(workspace: Workspace, requests: Sequence[ToolRequest]) -> list[Lookup]:
    # A result's size is known only once it is made, so those over their share are made again.
    whole = [_answer(workspace, request, RESULTS_BYTES) for request in requests[:REQUESTS]]
    sizes = [len(lookup.output.encode()) for lookup in whole]
    lookups = [
        lookup if size == share else _answer(workspace, lookup.request, share)
        for lookup, size, share in zip(whole, sizes, shares(sizes, RESULTS_BYTES), strict=True)
    ]
    if surplus := requests[REQUESTS:]:
        output = f"Only {REQUESTS} requests are taken at once. Ask again from this one on."
        lookups.append(Lookup(request=surplus[0], output=output, refused=True))
    return lookups


def _answer(workspace: Workspace, request: ToolRequest, limit: int) -> Lookup:
    try:
        if request.name == UNREADABLE:
            raise Refused('Write one JSON object, with a "name" and an object of "arguments".')
        return Lookup(request=request, output=workspace.use(request, limit))
    except Refused as refusal:
        return Lookup(request=request, output=clip(str(refusal), _REFUSAL_CHARS), refused=True)
