"""Renders a debate's journal as the Markdown page that people review."""

from collections.abc import Sequence

from ..models.base import clip, one_line, plural
from ..models.brief import Brief
from ..models.events import Called, Ended, Spoke, Summarised
from ..models.evidence import Citation, Lookup, Project
from ..models.history import History
from ..models.result import Result
from ..models.rounds import Round, rounds_of
from ..models.seat import Seat
from ..models.verdict import Summary
from .evidence import cited
from .markdown import bullets, inline, quoted, section, table, verbatim
from .phrases import (
    STOPS,
    condition_details,
    cost_line,
    dissent_round,
    evidence_line,
    how_decided,
    price,
)
from .result import result_of, totals_of
from .templates import excerpt
from .tool_requests import label

_TITLE_CHARS = 150
_CONTEXT_BYTES = 4_000
JOINED = {
    "spelling": "the same words",
    "near": "nearly the same words",
    "clerk": "the same position, by the clerk",
}


def transcript_of(history: History, ending: Ended | None) -> str:
    """What a reviewer needs comes first; the arguments follow."""
    brief, rounds, result = history.brief(Brief), rounds_of(history), result_of(history, ending)
    voted = rounds and brief.kind != "open"
    sections = [
        title(brief.question),
        _verdict(history, result),
        section("Votes", _votes(brief, rounds, result) if voted else "", _changes(result)),
        section("Dissent", _dissent(result)),
        section("Findings" if brief.kind == "review" else "Conditions", _conditions(result)),
        section("Evidence", evidence_line(result), _refuted(rounds)),
        section("Absences", _absences(result)),
        cost_section(history),
        _summary(result.summary) if result.summary else "",
        _ranking(history) if result.summary else "",
        _asked(brief, result),
        *(_round(round_) for round_ in rounds),
    ]
    return "\n\n".join(part for part in sections if part) + "\n"


def title(question: str) -> str:
    return f"# {inline(clip(one_line(question), _TITLE_CHARS))}"


def cost_section(history: History) -> str:
    return section("Cost", inline(cost_line(totals_of(history))), costs_table(history))


def context_paragraph(context: str) -> str:
    return context and f"Context:\n\n{quoted(excerpt(context, _CONTEXT_BYTES))}"


def _verdict(history: History, result: Result) -> str:
    facts = f"Run `{result.run_id}`, {history.entries[0].at:%Y-%m-%d %H:%M} UTC: {result.status}."
    if stop := result.verdict.stop_reason:
        facts += f" It ended after {plural(result.rounds_completed, 'round')}: {STOPS[stop]}."
    return section(
        "Verdict",
        f"**{inline(result.verdict.headline)}**",
        facts,
        inline(result.message or ""),
        bullets(f"**Warning:** {inline(warning)}" for warning in result.warnings),
    )


def _votes(brief: Brief, rounds: Sequence[Round], result: Result) -> str:
    counted = result.verdict.round
    head = [f"Round {r.number}{' (counted)' * (r.number == counted)}" for r in rounds]
    rows = [[_seat(seat), *(_cell(seat.label, r) for r in rounds)] for seat in brief.seats]
    return table(["Seat", *head], rows)


def _seat(seat: Seat) -> str:
    details = [part for part in (seat.model, seat.role) if part and part not in seat.label]
    return inline(f"{seat.label} ({', '.join(details)})" if details else seat.label)


def _cell(seat: str, round_: Round) -> str:
    if seat not in round_.invited:
        return "*not invited*"
    if seat in round_.not_asked:
        return "*not asked*"
    if (turn := round_.turns.get(seat)) is None:
        return "*no answer yet*"
    if turn.ballot is None:
        return f"*absent: {turn.fault.reason if turn.fault else 'no_ballot'}*"
    return inline(clip(round_.votes.get(seat, turn.ballot.option), 80))


def _changes(result: Result) -> str:
    return bullets(
        f'{inline(change.participant)} moved from "{inline(change.before)}" '
        f'to "{inline(change.after)}".'
        for change in result.verdict.changed
    )


def _dissent(result: Result) -> str:
    lines = bullets(
        f'**{inline(d.participant)}** voted for "{inline(d.option)}"{dissent_round(d)}. '
        f"{inline(d.rationale)}"
        for d in result.verdict.dissent
    )
    return lines or ("None." if result.verdict.round else "")


def _conditions(result: Result) -> str:
    lines = bullets(
        f"{'**Blocking:** ' * c.blocking}{inline(c.text)} ({inline(', '.join(c.raised_by))})"
        + "".join(f"\n  - {inline(detail)}" for detail in condition_details(c))
        for c in result.verdict.conditions
    )
    return lines or ("None." if result.verdict.round else "")


def _refuted(rounds: Sequence[Round]) -> str:
    return bullets(
        f"**{inline(seat)}**, round {round_.number}: {_mark(citation)}"
        for round_ in rounds
        for seat, turn in round_.turns.items()
        for citation in turn.citations
        if citation.mark == "refuted"
    )


def _mark(citation: Citation) -> str:
    return inline(f"{cited(citation)}: {citation.finding}")


def _absences(result: Result) -> str:
    lines = bullets(
        f"**{inline(a.participant)}**, round {a.round} ({a.reason}): {inline(a.message)}"
        for a in result.absent
    )
    return lines or "None."


def costs_table(history: History) -> str:
    rows = [[inline(seat), *figures] for seat, *figures in costs_by_seat(history)]
    return table(["Seat", "Calls", "Tokens in", "Tokens out", "Cost"], rows) if rows else ""


def costs_by_seat(history: History) -> list[list[str]]:
    """Each seat, with its calls, tokens in, tokens out and cost."""
    calls = history.ever(Called)
    rows: list[list[str]] = []
    for seat in dict.fromkeys(called.seat for called in calls):
        own = [called for called in calls if called.seat == seat]
        usages = [called.usage for called in own if called.usage]
        known = [called.usd for called in own if called.usd is not None]
        rows.append(
            [
                seat,
                str(len(own)),
                f"{sum(usage.input_tokens for usage in usages):,}" if usages else "unknown",
                f"{sum(usage.output_tokens for usage in usages):,}" if usages else "unknown",
                price(sum(known) if any(known) or len(known) == len(own) else None),
            ]
        )
    return rows


def _summary(summary: Summary) -> str:
    author = summary.written_by
    source = f"Written by {inline(author)}, after the count." if author else "Written by code."
    lists = (("Agreed", summary.key_agreements), ("Disputed", summary.key_disagreements))
    return section(
        "Summary",
        f"*{source}*",
        quoted(summary.consensus),
        *(f"{name}:\n\n{bullets(map(inline, points))}" for name, points in lists if points),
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


def _asked(brief: Brief, result: Result) -> str:
    advice = bullets(
        f"`{p.id}`: {inline(clip(p.question, 200))} ({inline(how_decided(p))})"
        for p in result.precedents
    )
    options = bullets(map(inline, brief.options))
    return section(
        "What the seats were given",
        quoted(brief.question),
        options and f"Options:\n\n{options}",
        context_paragraph(brief.context),
        advice and f"Earlier decisions, as advice:\n\n{advice}",
        *(_project(brief.project) if brief.project else ()),
    )


def _project(project: Project) -> list[str]:
    return [
        project.tree and f"File tree:\n\n{verbatim(project.tree)}",
        *(
            f"Attached: {inline(one.name)}\n\n{verbatim(excerpt(one.text, _CONTEXT_BYTES))}"
            for one in project.attached.attachments
        ),
    ]


def _round(round_: Round) -> str:
    joins = bullets(
        f'"{inline(join.wording)}" was counted as "{inline(join.entry)}": {JOINED[join.how]}.'
        for join in (round_.counted.joins if round_.counted else ())
    )
    turns = (
        section(
            inline(seat),
            *map(_lookup, round_.lookups.get(seat, ())),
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


def _lookup(lookup: Lookup) -> str:
    asked = f"**Asked:** {inline(label(lookup.request))}"
    if lookup.refused:
        return f"{asked}. **Refused:** {inline(lookup.output)}"
    return f"{asked}\n\n{verbatim(lookup.output)}"


def _turn(turn: Spoke) -> list[str]:
    marks = bullets(f"Citation {_mark(citation)}" for citation in turn.citations)
    said = turn.argument if turn.answered else turn.reply
    if (ballot := turn.ballot) is None:
        absent = f"**No ballot.** {inline(turn.fault.message)}" if turn.fault else ""
        return [said and quoted(said), absent, marks]
    sure = "" if ballot.confidence is None else f" (its confidence: {ballot.confidence:g})"
    return [
        said and quoted(said),
        f'**Vote:** "{inline(ballot.option)}"{sure}. {inline(ballot.rationale)}'.rstrip(),
        bullets(
            f"{'Blocking condition' if c.blocking else 'Condition'}: {inline(c.text)}"
            for c in ballot.conditions
        ),
        marks,
    ]
