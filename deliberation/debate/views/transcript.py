"""Renders a debate's journal as the Markdown page that people review."""

from collections.abc import Sequence

from ....models.api.results import Result
from ....models.base import clip
from ....models.debate.brief import Brief
from ....models.debate.verdict import Summary
from ....models.evidence import Project
from ....models.journal.events import DebateTurn, Ended, Summarised
from ....models.journal.history import History
from ....models.journal.rounds import Round, rounds_of
from ....models.seat import Seat
from ....models.wording.spelling import mentions
from ...render.cost import cost_section
from ...render.markdown import bullets, inline, page, quoted, section, table, verbatim
from ...render.opening import (
    attachment_paragraph,
    context_paragraph,
    lookup_paragraph,
    note_section,
    row_item,
    run_line,
    title,
    warning_list,
)
from ...render.rows import absences_note
from ..rules.kinds import kind_of
from ..rules.slate import is_a_name
from .grid import Cell, vote_grid
from .notes import (
    conditions_note,
    dissent_note,
    summary_notes,
    verdict_notes,
)
from .phrases import (
    ending_line,
    evidence_line,
    how_decided,
    join_lines,
    peer_names,
)
from .result import result_of


def transcript_of(history: History, ending: Ended | None) -> str:
    """What a reader needs comes first; the arguments follow."""
    brief, rounds, result = history.brief(Brief), rounds_of(history), result_of(history, ending)
    voted = rounds and brief.kind != "open"
    verdict = result.verdict
    counted_none = "None." if verdict.round else ""
    sections = [
        title(brief.question),
        _verdict(history, result),
        *map(note_section, verdict_notes(verdict)),
        section("Votes", _votes(brief, rounds, result) if voted else "", _changes(result)),
        note_section(dissent_note(verdict.dissent), counted_none),
        note_section(conditions_note(verdict.conditions), counted_none),
        section("Evidence", evidence_line(result), _refuted(rounds)),
        note_section(absences_note(result.absent), "None."),
        cost_section(history),
        _summary(result.summary) if result.summary else "",
        _ranking(history) if result.summary else "",
        _asked(brief, rounds, result),
        *(_round(round_) for round_ in rounds),
    ]
    return page(*sections)


def _verdict(history: History, result: Result) -> str:
    return section(
        "Verdict",
        f"**{inline(result.verdict.headline)}**",
        f"{run_line(history, result.status)} {ending_line(result)}".rstrip(),
        inline(result.message or ""),
        warning_list(result.warnings),
    )


def _votes(brief: Brief, rounds: Sequence[Round], result: Result) -> str:
    counted = result.verdict.round
    head = [f"Round {r.number}{' (counted)' * (r.number == counted)}" for r in rounds]
    grid = vote_grid(result)
    rows = [[_seat(seat), *map(_cell, grid[seat.label][: len(rounds)])] for seat in brief.seats]
    return table(["Seat", *head], rows)


def _seat(seat: Seat) -> str:
    details = [part for part in (seat.model, seat.role) if part and part not in seat.label]
    return inline(f"{seat.label} ({', '.join(details)})" if details else seat.label)


def _cell(cell: Cell) -> str:
    return f"*{cell.gap}*" if cell.gap else inline(clip(cell.vote, 80))


def _changes(result: Result) -> str:
    return bullets(
        f'{inline(change.participant)} moved from "{inline(change.before)}" '
        f'to "{inline(change.after)}".'
        for change in result.verdict.changed
    )


def _refuted(rounds: Sequence[Round]) -> str:
    return bullets(
        f"**{inline(seat)}**, round {round_.number}: {inline(str(citation))}"
        for round_ in rounds
        for seat, turn in round_.turns.items()
        for citation in turn.citations
        if citation.mark == "refuted"
    )


def _summary(summary: Summary) -> str:
    author = summary.written_by
    source = f"Written by {inline(author)}, after the count." if author else "Written by code."
    return section(
        "Summary",
        f"*{source}*",
        quoted(summary.consensus),
        *(f"{name}:\n\n{bullets(map(row_item, rows))}" for name, rows in summary_notes(summary)),
        "Recommendation:",
        quoted(summary.final_recommendation),
    )


def _ranking(history: History) -> str:
    written = history.latest(Summarised)
    rows = [
        [
            inline(r.option),
            str(r.votes),
            str(r.score),
            inline(r.reasoning),
            inline("; ".join(r.risks)),
        ]
        for r in (written.ranking if written else ())
    ]
    head = ["Option", "Votes", "Score", "Reasoning", "Risks"]
    return section("Ranking", table(head, rows) if rows else "")


def _asked(brief: Brief, rounds: Sequence[Round], result: Result) -> str:
    advice = bullets(
        f"`{p.id}`: {inline(clip(p.question, 200))} ({inline(how_decided(p))})"
        for p in result.precedents
    )
    options = bullets(map(inline, brief.options))
    peers = ", ".join(f"{peer} is {seat}" for seat, peer in peer_names(brief).items())
    return section(
        "What the seats were given",
        quoted(brief.question),
        options and f"Options:\n\n{options}",
        context_paragraph(brief.context),
        peers and inline(f"In what the seats wrote, {peers}."),
        inline(_ids_used(brief, rounds)),
        advice and f"Earlier decisions, as advice:\n\n{advice}",
        *(_project(brief.project) if brief.project else ()),
    )


def _ids_used(brief: Brief, rounds: Sequence[Round]) -> str:
    """What the ids stand for that seats were shown, and used in their arguments."""
    kind, counts = kind_of(brief), [round_.counted for round_ in rounds if round_.counted]
    if not (counts and kind.shows_ids):
        return ""
    shown_in = rounds if brief.options else rounds[1:]
    said = " ".join(turn.reply for round_ in shown_in for turn in round_.turns.values())
    slate = counts[-1].slate
    used = [
        f'{entry.id} is "{entry.text}"'
        for entry in slate
        if mentions(said, entry.id, exactly=True) and not is_a_name(entry.id, slate, kind.topic)
    ]
    return f"On the slate, {', '.join(used)}." if used else ""


def _project(project: Project) -> list[str]:
    return [
        project.tree and f"File tree:\n\n{verbatim(project.tree)}",
        *map(attachment_paragraph, project.attached.attachments),
        *(f"Attached: {inline(image.name)} (an image)" for image in project.attached.images),
    ]


def _round(round_: Round) -> str:
    joins = bullets(map(inline, join_lines(round_.counted)))
    turns = (
        section(
            inline(seat),
            *map(lookup_paragraph, round_.lookups.get(seat, ())),
            *(_turn(round_.turns[seat]) if seat in round_.turns else ()),
            level=3,
        )
        for seat in round_.invited
    )
    return section(f"Round {round_.number}", joins, _similarity(round_), *turns)


def _similarity(round_: Round) -> str:
    scores = round_.compared
    if scores is None or scores.likeness is None:
        return ""
    own = ", ".join(f"{seat} {score:.2f}" for seat, score in scores.stability.items())
    stability = f" To each seat's own last argument: {own}." if own else ""
    return inline(f"Similarity between the arguments: {scores.likeness:.2f}.{stability}")


def _turn(turn: DebateTurn) -> list[str]:
    marks = bullets(f"Citation {inline(str(citation))}" for citation in turn.citations)
    said = turn.argument if turn.answered else turn.reply
    conditions = bullets(
        f"{'Blocking condition' if c.blocking else 'Condition'}: {inline(c.text)}"
        for c in turn.conditions
    )
    if (ballot := turn.ballot) is None:
        absent = f"**No ballot.** {inline(turn.fault.message)}" if turn.fault else ""
        return [said and quoted(said), absent, conditions, marks]
    sure = "" if ballot.confidence is None else f" (its confidence: {ballot.confidence:g})"
    vote = "**Abstained.**" if ballot.abstain else f'**Vote:** "{inline(ballot.option)}"{sure}.'
    return [
        said and quoted(said),
        f"{vote} {inline(ballot.rationale)}".rstrip(),
        ballot.unless and f"Unless: {inline(ballot.unless)}",
        bullets(f"Asks: {inline(question)}" for question in ballot.questions),
        conditions,
        marks,
    ]
