"""How a project, and what the seats found in it, is put into prompts."""

from collections.abc import Sequence

from ...models.base import plural, shares
from ...models.brief import ProjectBrief
from ...models.call import Prompt
from ...models.evidence import Citation, Lookup, Project
from ...models.plan.work import EXTERNAL
from ...models.seat import Seat
from ..prompting.caching import marked
from ..prompting.templates import excerpt, fill, material

EXCHANGES = 5
REQUESTS = 12
"""In one exchange."""
RESULTS_BYTES = 32_000
"""For the results of one exchange, and for all that a round found."""
SAID_BYTES = 2_000
MARKS_BYTES = 2_000
_LABELS_BYTES = 4_000
SHOWN_BYTES = RESULTS_BYTES + _LABELS_BYTES
_LEAST_SHOWN = 400


def has_tools(brief: ProjectBrief, seat: Seat) -> bool:
    """Whoever fills an external seat can open the files, and the embedded model cannot ask."""
    return bool(brief.project) and seat.adapter != EXTERNAL and seat.stand_in != "embedded"


def attachments(project: Project) -> list[str]:
    parts = [material(one.name, one.text) for one in project.attached.attachments]
    names = "\n".join(image.name for image in project.attached.images)
    parts += [material("the attached images, in order", names)] if names else []
    if left_out := project.attached.left_out:
        parts.append(f"({plural(left_out, 'more file')} could not be attached.)")
    return parts


def offer_of_tools(template: str, project: Project) -> str:
    commands = ", ".join(project.commands) or "nothing"
    limits = {"requests": REQUESTS, "exchanges": EXCHANGES, "kilobytes": RESULTS_BYTES // 1000}
    return fill(template, **limits, commands=commands)


def looked_up(template: str, lookups: Sequence[Lookup]) -> str:
    """What other turns found, each result once."""
    unique = {(one.request.label if one.refused else "", one.output): one for one in lookups}
    # In an order that does not tell who asked.
    ordered = sorted(unique.values(), key=lambda one: (one.refused, one.request.label))
    shown = _results(ordered[: RESULTS_BYTES // _LEAST_SHOWN])
    return shown and fill(template, results=shown)


def with_results(
    template: str, prompt: Prompt, said: str, lookups: Sequence[Lookup], left: int
) -> Prompt:
    """Appended, so that the next exchange, if there can be one, reads all this from a cache."""
    more = fill(
        template,
        said=material("you wrote", excerpt(said, SAID_BYTES)),
        results=_results(lookups),
        left=left,
    )
    longer = prompt.model_copy(update={"text": f"{prompt.text}\n\n{more}"})
    return marked(longer, len(longer.text)) if left else longer


def _results(lookups: Sequence[Lookup]) -> str:
    names = [one.request.label for one in lookups]
    blocks = [
        material(name, f"Refused: {one.output}" if one.refused else one.output)
        for name, one in zip(names, lookups, strict=True)
    ]
    sizes = [len(block.encode()) + 1 for block in blocks]
    return "\n".join(
        block if size == share else _shortened(block, share - 1)
        for block, size, share in zip(blocks, sizes, shares(sizes, SHOWN_BYTES), strict=True)
    )


def _shortened(block: str, limit: int) -> str:
    end = "\n[cut for length]\n</material>"
    return block.encode()[: limit - len(end)].decode(errors="ignore") + end


def marks(citations: Sequence[Citation]) -> str:
    """For peers. The refuted come first, since they are the ones that must not be cut."""
    ordered = sorted(citations, key=lambda citation: citation.mark != "refuted")
    lines = "\n".join(f"Citation {citation}" for citation in ordered)
    return lines.encode()[:MARKS_BYTES].decode(errors="ignore")
