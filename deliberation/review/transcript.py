"""Renders a review's journal as a Markdown page: the gate and the findings, then the workings."""

from ...models.journal.events import Ended, Looked, ReviewTurn
from ...models.journal.history import History
from ...models.review.brief import ReviewBrief
from ..render.cost import cost_section
from ..render.markdown import inline, page, passage, quoted, section
from ..render.opening import (
    attachment_paragraph,
    context_paragraph,
    lookups_section,
    note_section,
    opening,
)
from .notes import review_notes
from .result import result_of


def transcript_of(history: History, ending: Ended | None) -> str:
    brief, result = history.brief(ReviewBrief), result_of(history, ending)
    given = (*brief.background, *(file for part in brief.parts for file in part))
    return page(
        opening(history, result.account, result.status),
        *map(note_section, review_notes(result)),
        section("What each seat said", *(_turn(brief, turn) for turn in turns_of(history))),
        section(
            "What the seats were given",
            passage(brief.question),
            context_paragraph(brief.context),
            *map(attachment_paragraph, given),
        ),
        cost_section(history),
        lookups_section(history.ever(Looked)),
    )


def turns_of(history: History) -> list[ReviewTurn]:
    seats = [seat.label for seat in history.brief(ReviewBrief).seats]
    return sorted(history.ever(ReviewTurn), key=lambda t: (t.round, t.part, seats.index(t.seat)))


def heading(brief: ReviewBrief, turn: ReviewTurn) -> str:
    part = f", part {turn.part + 1}" if brief.parts[1:] else ""
    return f"{turn.seat}, round {turn.round}{part}"


def _turn(brief: ReviewBrief, turn: ReviewTurn) -> str:
    return section(
        inline(heading(brief, turn)),
        turn.argument and quoted(turn.argument),
        f"**Vote:** {turn.vote}. {inline(turn.rationale)}".rstrip() if turn.vote else "",
        f"**No vote.** {inline(turn.fault.message)}" if turn.fault else "",
        level=3,
    )
