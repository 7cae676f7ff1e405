"""Renders a debate's journal as the Markdown page that people review."""

from collections.abc import Sequence

from ....models.api.results import Result
from ....models.base import clip, one_line
from ....models.debate.brief import Brief
from ....models.evidence import Project
from ....models.journal.events import DebateTurn, Ended, Looked, Summarised
from ....models.journal.history import History
from ....models.journal.rounds import Round, rounds_of
from ....models.seat import Seat
from ....models.wording.spelling import mentions
from ...render.cost import cost_section
from ...render.markdown import bullets, inline, page, passage, quoted, section, table, verbatim
from ...render.opening import (
    attachment_paragraph,
    context_paragraph,
    lookups_section,
    note_section,
    opening,
    row_item,
)
from ...render.rows import Note, Row
from ..rules.headline import answer
from ..rules.kinds import kind_of
from ..rules.slate import is_a_name
from .account import backers_reasons
from .grid import Cell, vote_grid
from .notes import debate_notes, summary_notes
from .phrases import (
    ending_line,
    evidence_line,
    how_decided,
    join_lines,
    peer_names,
)
from .result import result_of


def transcript_of(history: History, ending: Ended | None) -> str:
    """For someone who was not there: the answer and its reasons first, the raw material last."""
    brief, rounds, result = history.brief(Brief), rounds_of(history), result_of(history, ending)
    voted = rounds and brief.kind != "open"
    return page(
        opening(history, result.account, result.status),
        _panel(brief, result),
        note_section(_why(brief, rounds, result)),
        *map(note_section, debate_notes(result)),
        section("Votes", _votes(brief, rounds, result) if voted else ""),
        _summary(result),
        _ranking(history) if result.summary else "",
        *map(_round, rounds),
        section("Evidence", evidence_line(result), _refuted(rounds)),
        _asked(brief, rounds, result),
        cost_section(history),
        lookups_section(history.current(Looked)),
        section(
            "File tree", verbatim(tree) if (tree := brief.project and brief.project.tree) else ""
        ),
    )


def _panel(brief: Brief, result: Result) -> str:
    """With the names by which the seats call each other in their reasons."""
    peers = peer_names(brief) if result.rounds_completed > 1 else {}
    seats = ", ".join(_seat(seat, peers.get(seat.label)) for seat in brief.seats)
    # A saved copy is not written again, and may be read after the decision has been reversed.
    since = f"For where it stands now, run `moot show {result.run_id}`." if brief.remember else ""
    return " ".join(filter(None, [f"The panel of models: {seats}.", ending_line(result), since]))


def _why(brief: Brief, rounds: Sequence[Round], result: Result) -> Note:
    """The reasons that the account has not already given."""
    verdict, given = result.verdict, result.account.reason
    seats: dict[str, list[str]] = {}
    for seat, reason in backers_reasons(brief, rounds, verdict).items():
        seats.setdefault(one_line(reason), []).append(seat)
    rows = [Row(reason, by=", ".join(own)) for reason, own in seats.items() if reason != given]
    return Note("More reasons for it" if verdict.option else "For the one that leads", rows)


def _votes(brief: Brief, rounds: Sequence[Round], result: Result) -> str:
    counted = result.verdict.round
    head = [f"Round {r.number}{' (counted)' * (r.number == counted)}" for r in rounds]
    grid = vote_grid(result)
    rows = [
        [inline(seat.label), *map(_cell, grid[seat.label][: len(rounds)])] for seat in brief.seats
    ]
    return table(["Seat", *head], rows)


def _seat(seat: Seat, peer: str | None) -> str:
    details = [part for part in (seat.model, seat.role, peer) if part and part not in seat.label]
    return inline(f"{seat.label} ({', '.join(details)})" if details else seat.label)


def _cell(cell: Cell) -> str:
    return f"*{cell.gap}*" if cell.gap else inline(clip(cell.vote, 80))


def _refuted(rounds: Sequence[Round]) -> str:
    return bullets(
        f"**{inline(seat)}**, round {round_.number}: {inline(str(citation))}"
        for round_ in rounds
        for seat, turn in round_.turns.items()
        for citation in turn.citations
        if citation.mark == "refuted"
    )


def _summary(result: Result) -> str:
    """One that code wrote would only repeat what stands above."""
    summary = result.summary
    if summary is None or summary.degraded:
        return ""
    return section(
        "Summary",
        f"*Written by {inline(summary.written_by or '')}, after the count.*",
        passage(summary.consensus.removeprefix(answer(result.verdict))),
        *(f"{n.title}:\n\n{bullets(map(row_item, n.rows))}" for n in summary_notes(summary)),
        "Recommendation:",
        passage(summary.final_recommendation),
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
    return section(
        "What the seats were given",
        passage(brief.question),
        options and f"Options:\n\n{options}",
        context_paragraph(brief.context),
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
        *map(attachment_paragraph, project.attached.attachments),
        *(f"Attached: {inline(image.name)} (an image)" for image in project.attached.images),
    ]


def _round(round_: Round) -> str:
    joins = bullets(map(inline, join_lines(round_.counted)))
    turns = (section(inline(seat), *_turn(turn), level=3) for seat, turn in round_.turns.items())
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
