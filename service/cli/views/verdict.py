"""A debate's result, for a person at a terminal."""

from ....deliberation.debate.views.grid import vote_grid
from ....deliberation.debate.views.notes import debate_notes
from ....deliberation.debate.views.phrases import ending_line, evidence_line
from ....deliberation.render.cost import cost_line, price
from ....deliberation.render.rows import Note, Row
from ....models.account import Account, Tone
from ....models.api.results import Discussion, Estimate, Result, ReviewResult, Talk
from ....models.base import clip, dollars, one_line, plural
from .screen import grid, listing, say

_STYLES: dict[Tone, str] = {"good": "green", "doubtful": "yellow", "bad": "red", "busy": "blue"}


def show_account(account: Account) -> None:
    say(account.answer, f"bold {_STYLES[account.tone]}")
    for label, text in account.lines:
        say(f"{label}: {one_line(text)}", "yellow" if label == "Caveat" else "")


def show_result(result: Result) -> None:
    """The transcript has the rest of the summary, and every argument."""
    show_account(result.account)
    for note in debate_notes(result):
        show_note(note)
    show_summary(result)
    show_votes(result)
    show_run(result, ending_line(result), result.graph_context_summary, evidence_line(result))


def show_votes(result: Result) -> None:
    # An estimate's figures and a ranking's orders are already above, in full.
    if (result.voting_result.votes_by_round or result.absent) and result.kind == "decide":
        say()
        _votes(result)
    if result.progress:
        listing(
            "Tally so far", (f"{n} for {option}" for option, n in result.progress.tally.items())
        )


def show_summary(result: Result) -> None:
    summary = result.summary
    if summary is None or summary.degraded:
        return
    said = {"Crux": summary.crux, "Recommendation": summary.final_recommendation}
    listing(f"Summary, by {summary.written_by}", (f"{k}: {v}" for k, v in said.items() if v))
    if result.verdict.outcome == "open":
        listing("Common ground", summary.key_agreements)
        listing("Differences", summary.key_disagreements)


def show_note(note: Note) -> None:
    if note.rows:
        say(f"\n{note.title}", "bold")
    for number, row in enumerate(note.rows, 1):
        _row(row, f"{number}." if note.numbered else "-")


def show_run(result: Result | ReviewResult | Discussion | Talk, *notes: str | None) -> None:
    say()
    for line in (*notes, cost_line(result.usage)):
        if line:
            say(line)
    say(f"Run: {result.run_id} ({result.status})")
    if result.transcript_path:
        say(f"Transcript: {result.transcript_path}")


def _row(row: Row, mark: str) -> None:
    line = one_line(f"{'[blocking]' if row.blocking else ''} {row.seat} {row.sentence}")
    say(f"  {mark} {line}", "bold" if row.blocking else "")
    if row.tags:
        say(f"      {', '.join(row.tags)}")
    for number, text, cited in row.code:
        say(f"      {'>' if cited else ' '}{number:>5} | {text}", "" if cited else "dim")
    # Other seats' words for the same condition are left to the transcript.
    for detail in (line for line in row.beneath if not line.startswith("Also: ")):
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
