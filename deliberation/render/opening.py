"""The pieces that every transcript is made of."""

from collections.abc import Iterable
from itertools import count

from ...models.account import Account
from ...models.base import clip, clip_middle, one_line, paragraphs, printable
from ...models.decision import Decision, Today
from ...models.evidence import Attachment, Lookup
from ...models.journal.events import Looked, Status
from ...models.journal.history import History
from ..prompting.templates import excerpt
from .account import as_of_today
from .cost import cost_line
from .markdown import bullets, inline, quoted, section, verbatim
from .outcome import totals_of
from .rows import Note, Row

_TITLE_CHARS = 240
_QUESTION_CHARS = 900
_BRIEF_CHARS = 200
_SHOWN_BYTES = 4_000


def opening(history: History, account: Account, status: Status) -> str:
    """The question, its account, and where and when it was asked."""
    asked = one_line(history.started.title)
    return paragraphs(
        f"# {inline(clip(asked, _TITLE_CHARS))}",
        f"> {inline(clip_middle(asked, _QUESTION_CHARS))}" if asked[_TITLE_CHARS:] else "",
        f"**{inline(account.answer)}**",
        _lines(account),
        inline(_circumstances(history, status)),
    )


def record_page(decision: Decision, today: Today | None) -> str:
    """A decision's record as it was written, after what has become of it since."""
    since = as_of_today(Account(), today) if today else Account()
    return paragraphs(_lines(since) if since.today else "", printable(decision.page)) + "\n"


def _lines(account: Account) -> str:
    return bullets(f"**{label}:** {inline(text)}" for label, text in account.lines)


def _circumstances(history: History, status: Status) -> str:
    where, when = history.started.where, f"{history.entries[0].at:%Y-%m-%d %H:%M} UTC"
    asked = f" Asked in {where}." if where else ""
    return f"Run `{history.run_id}`, {when}: {status}.{asked} {cost_line(totals_of(history))}"


def warning_list(warnings: Iterable[str]) -> str:
    return bullets(f"**Warning:** {inline(warning)}" for warning in warnings)


def context_paragraph(context: str) -> str:
    return context and f"Context:\n\n{quoted(excerpt(context, _SHOWN_BYTES))}"


def attachment_paragraph(attachment: Attachment) -> str:
    shown = verbatim(excerpt(attachment.text, _SHOWN_BYTES))
    return f"Attached: {inline(attachment.name)}\n\n{shown}"


def distinct_lookups(looked: Iterable[Looked]) -> list[tuple[Lookup, list[str]]]:
    """Each answer once, with all the seats that asked for it."""
    askers: dict[tuple[str, bool], tuple[Lookup, list[str]]] = {}
    for exchange in looked:
        for lookup in exchange.lookups:
            # Different searches may all find nothing, and each of those is worth knowing.
            same = lookup.output if lookup.output[_BRIEF_CHARS:] else lookup.request.label
            askers.setdefault((same, lookup.refused), (lookup, []))[1].append(exchange.seat)
    return list(askers.values())


def lookups_section(looked: Iterable[Looked]) -> str:
    lookups = (_lookup(*each) for each in distinct_lookups(looked))
    return section("What the seats looked up", *lookups)


def _lookup(lookup: Lookup, seats: list[str]) -> str:
    asked = f"**Asked** by {inline(', '.join(sorted(set(seats))))}: {inline(lookup.request.label)}"
    if lookup.refused:
        return f"{asked}. **Refused:** {inline(lookup.output)}"
    return f"{asked}\n\n{verbatim(lookup.output)}"


def note_section(note: Note) -> str:
    marks = (f"{n}." if note.numbered else "-" for n in count(1))
    items = (
        f"{mark} {row_item(row, len(mark))}" for row, mark in zip(note.rows, marks, strict=False)
    )
    return section(note.title, "\n".join(items))


def row_item(row: Row, indent: int = 1) -> str:
    opening = ["**Blocking:**" if row.blocking else "", row.seat and f"**{inline(row.seat)}**"]
    line = " ".join(filter(None, [*opening, inline(row.sentence)]))
    beneath = filter(None, [", ".join(row.tags), *row.beneath])
    return line + "".join(f"\n{' ' * indent} - {inline(detail)}" for detail in beneath)
