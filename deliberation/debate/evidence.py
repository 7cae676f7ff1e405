"""What a debate's seats are given, and what they are shown of the last round's look-ups."""

from ...models.base import paragraphs
from ...models.debate.brief import Brief
from ...models.journal.rounds import Round
from ..evidence.prompts import attachments, looked_up, offer_of_tools
from ..prompting.templates import material


def given(brief: Brief) -> str:
    """The context, and for a debate about a project all that goes with it."""
    parts = [material("context", brief.context)]
    if project := brief.project:
        parts += [*attachments(project), offer_of_tools(brief.templates["tools"], project)]
    if brief.kind == "review":
        parts.append(brief.templates["review"])
    return paragraphs(*parts)


def found(brief: Brief, previous: Round | None) -> str:
    """The file tree at first. Then what the last round looked up, each result once."""
    if brief.project is None:
        return ""
    if previous is None:
        return material("file tree", brief.project.tree)
    lookups = [lookup for seat in previous.invited for lookup in previous.lookups.get(seat, ())]
    return looked_up(brief.templates["found"], lookups)
