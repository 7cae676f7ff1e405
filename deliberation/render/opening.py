"""The pieces that every transcript is made of."""

from collections.abc import Iterable

from ...models.base import clip, one_line
from ...models.evidence import Attachment, Lookup
from ...models.journal.events import Status
from ...models.journal.history import History
from ..prompting.templates import excerpt
from .markdown import bullets, inline, quoted, section, verbatim
from .rows import Note, Row

_TITLE_CHARS = 150
_SHOWN_BYTES = 4_000


def title(question: str) -> str:
    return f"# {inline(clip(one_line(question), _TITLE_CHARS))}"


def run_line(history: History, status: Status) -> str:
    return f"Run `{history.run_id}`, {history.entries[0].at:%Y-%m-%d %H:%M} UTC: {status}."


def warning_list(warnings: Iterable[str]) -> str:
    return bullets(f"**Warning:** {inline(warning)}" for warning in warnings)


def context_paragraph(context: str) -> str:
    return context and f"Context:\n\n{quoted(excerpt(context, _SHOWN_BYTES))}"


def attachment_paragraph(attachment: Attachment) -> str:
    shown = verbatim(excerpt(attachment.text, _SHOWN_BYTES))
    return f"Attached: {inline(attachment.name)}\n\n{shown}"


def lookup_paragraph(lookup: Lookup) -> str:
    asked = f"**Asked:** {inline(lookup.request.label)}"
    if lookup.refused:
        return f"{asked}. **Refused:** {inline(lookup.output)}"
    return f"{asked}\n\n{verbatim(lookup.output)}"


def note_section(note: Note, otherwise: str = "") -> str:
    return section(note.title, bullets(map(row_item, note.rows)) or otherwise)


def row_item(row: Row) -> str:
    opening = ["**Blocking:**" if row.blocking else "", row.seat and f"**{inline(row.seat)}**"]
    line = " ".join(filter(None, [*opening, inline(row.sentence)]))
    beneath = filter(None, [", ".join(row.tags), *row.beneath])
    return line + "".join(f"\n  - {inline(detail)}" for detail in beneath)
