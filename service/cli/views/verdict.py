"""A debate's result, for a person at a terminal."""

from ....deliberation.debate.rules.headline import finding
from ....deliberation.debate.views.grid import vote_grid
from ....deliberation.debate.views.notes import (
    conditions_note,
    dissent_note,
    verdict_notes,
)
from ....deliberation.debate.views.phrases import ending_line, evidence_line
from ....deliberation.render.cost import cost_line, price
from ....deliberation.render.rows import Note, Row, absences_note
from ....models.api.results import Discussion, Estimate, Result, ReviewResult, Talk
from ....models.base import clip, dollars, one_line, plural
from .screen import grid, listing, say


def show_result(result: Result) -> None:
    """What to act on comes first. The transcript has the rest of the summary."""
    verdict = result.verdict
    say(verdict.headline, "bold green" if verdict.option else "bold yellow")
    if ending := ending_line(result):
        say(ending)
    show_reasons(result)
    show_reservations(result)
    show_votes(result)
    show_accounts(result, result.graph_context_summary, evidence_line(result))


def show_votes(result: Result) -> None:
    # An estimate's figures and a ranking's orders are already above, in full.
    if (result.voting_result.votes_by_round or result.absent) and result.kind == "decide":
        say()
        _votes(result)
    if result.progress:
        listing(
            "Tally so far", (f"{n} for {option}" for option, n in result.progress.tally.items())
        )


def show_reasons(result: Result) -> None:
    verdict, summary = result.verdict, result.summary
    if summary is None or summary.degraded:
        return
    why = summary.consensus.removeprefix(finding(verdict)).strip()
    said = {"Why": why, "Crux": summary.crux, "Recommendation": summary.final_recommendation}
    listing(f"Summary, by {summary.written_by}", (f"{k}: {v}" for k, v in said.items() if v))
    if verdict.outcome == "open":
        listing("Common ground", summary.key_agreements)
    listing("Differences", summary.key_disagreements)


def show_reservations(result: Result | Discussion) -> None:
    verdict = result.verdict
    for note in (*verdict_notes(verdict), dissent_note(verdict.dissent)):
        show_note(note)
    # Other seats' words for the same condition are left to the transcript.
    show_note(conditions_note(c.model_copy(update={"also": []}) for c in verdict.conditions))
    show_note(absences_note(result.absent), "yellow")


def show_note(note: Note, style: str = "") -> None:
    if note.rows:
        say(f"\n{note.title}", f"bold {style}")
    for row in note.rows:
        _row(row)


def show_accounts(result: Result | ReviewResult | Discussion | Talk, *notes: str | None) -> None:
    listing("Warnings", result.warnings, "yellow")
    say()
    for line in (*notes, cost_line(result.usage)):
        if line:
            say(line)
    say(f"Run: {result.run_id} ({result.status})")
    if result.transcript_path:
        say(f"Transcript: {result.transcript_path}")
    if result.message:
        say(result.message, "yellow")


def _row(row: Row) -> None:
    line = one_line(f"{'[blocking]' if row.blocking else ''} {row.seat} {row.sentence}")
    say(f"  - {line}", "bold" if row.blocking else "")
    if row.tags:
        say(f"      {', '.join(row.tags)}")
    for number, text, cited in row.code:
        say(f"      {'>' if cited else ' '}{number:>5} | {text}", "" if cited else "dim")
    for detail in row.beneath:
        say(f"      {one_line(detail)}", "" if row.tags else "dim")
    if row.tags:
        say()


def _votes(result: Result) -> None:
    votes = vote_grid(result)
    grid(
        ["Seat", *(f"Round {cell.round}" for cell in votes[result.participants[0]])],
        (
            [seat, *(f"({cell.gap})" if cell.gap else clip(cell.vote, 50) for cell in cells)]
            for seat, cells in votes.items()
        ),
    )


def show_estimate(estimate: Estimate) -> None:
    grid(
        ["Stage", "Calls", "At worst"],
        ([stage.name, stage.calls, price(stage.worst_case_usd)] for stage in estimate.stages),
    )
    if estimate.worst_case_usd is None:
        say(f"\nAt worst {plural(estimate.calls, 'call')}. Nobody was called.", "bold")
    else:
        _prices(estimate)
    listing("No price is known, so these are not counted or capped", estimate.unpriced, "yellow")
    listing("Warnings", estimate.warnings, "yellow")


def _prices(estimate: Estimate) -> None:
    cap = "no cap" if estimate.max_usd is None else f"a cap of {dollars(estimate.max_usd)}"
    total = f"{plural(estimate.calls, 'call')} and {price(estimate.worst_case_usd)}"
    runs = estimate.likely_from_runs
    basis = f"going by {plural(runs, 'run')} of yours" if runs else "at a guess"
    say(f"\nLikely cost: {price(estimate.likely_usd)}, {basis}.", "bold")
    say(f"At worst {total}, under {cap}. Nobody was called.")
    if estimate.max_usd is not None and (estimate.worst_case_usd or 0) > estimate.max_usd:
        say("The run would stop before it passed the cap.")
