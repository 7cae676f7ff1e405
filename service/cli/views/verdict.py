"""A debate's result, for a person at a terminal."""

from ....deliberation.debate.headline import finding
from ....deliberation.debate.notes import verdict_notes
from ....deliberation.debate.phrases import STOPS, condition_details, dissent_round, evidence_line
from ....deliberation.render.cost import cost_line, price
from ....models.api.results import Discussion, Estimate, Result, Talk
from ....models.base import clip, dollars, one_line, plural
from .screen import grid, listing, say

_VOTED = ("decide", "review")


def show_result(result: Result) -> None:
    """What to act on comes first. The transcript has the rest of the summary."""
    verdict = result.verdict
    say(verdict.headline, "bold green" if verdict.option else "bold yellow")
    if verdict.stop_reason:
        rounds = plural(result.rounds_completed, "round")
        say(f"It ended after {rounds}: {STOPS[verdict.stop_reason]}.")
    show_reasons(result)
    show_reservations(result)
    show_votes(result)
    show_accounts(result, result.graph_context_summary, evidence_line(result))


def show_votes(result: Result) -> None:
    # An estimate's figures and a ranking's orders are already above, in full.
    if (result.voting_result.votes_by_round or result.absent) and result.kind in _VOTED:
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


def show_reservations(result: Result | Discussion, *, conditions: bool = True) -> None:
    verdict = result.verdict
    for title, lines in verdict_notes(verdict):
        listing(title, lines)
    listing(
        "Dissent",
        (f"{d.participant} ({d.option}){dissent_round(d)}: {d.rationale}" for d in verdict.dissent),
    )
    if conditions:
        _conditions(result)
    listing(
        "Absent",
        (f"{a.participant}, round {a.round} ({a.reason}): {a.message}" for a in result.absent),
        "yellow",
    )


def show_accounts(result: Result | Discussion | Talk, *notes: str | None) -> None:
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


def _conditions(result: Result | Discussion) -> None:
    review = isinstance(result, Result) and result.kind == "review"
    if conditions := result.verdict.conditions:
        say("\nFindings" if review else "\nConditions", "bold")
    for c in conditions:
        who = f"{', '.join(c.raised_by)}{dissent_round(c)}"
        say(f"  - {'[blocking] ' * c.blocking}{one_line(c.text)} ({who})")
        # Other seats' words for the same condition are left to the transcript.
        for detail in condition_details(c if review else c.model_copy(update={"also": []})):
            say(f"      {one_line(detail)}", "dim")


def _votes(result: Result) -> None:
    cells = {(a.participant, a.round): f"(absent: {a.reason})" for a in result.absent}
    for seat in result.verdict.not_asked:
        cells[seat, result.rounds_completed] = "(not asked)"
    for cast in result.voting_result.votes_by_round:
        cells[cast.participant, cast.round] = clip(cast.vote.option, 50)
    for cast in result.voting_result.abstentions:
        cells[cast.participant, cast.round] = "(abstained)"
    rounds = range(1, max(number for _, number in cells) + 1)
    grid(
        ["Seat", *(f"Round {number}" for number in rounds)],
        ([seat, *(cells.get((seat, n), "-") for n in rounds)] for seat in result.participants),
    )


def show_estimate(estimate: Estimate) -> None:
    grid(
        ["Stage", "Calls", "At worst"],
        ([stage.name, stage.calls, price(stage.worst_case_usd)] for stage in estimate.stages),
    )
    cap = "no cap" if estimate.max_usd is None else f"a cap of {dollars(estimate.max_usd)}"
    total = f"{plural(estimate.calls, 'call')} and {price(estimate.worst_case_usd)}"
    runs = estimate.likely_from_runs
    basis = f"going by {plural(runs, 'run')} of yours" if runs else "at a guess"
    say(f"\nLikely cost: {price(estimate.likely_usd)}, {basis}.", "bold")
    say(f"At worst {total}, under {cap}. Nobody was called.")
    if estimate.max_usd is not None and (estimate.worst_case_usd or 0) > estimate.max_usd:
        say("The run would stop before it passed the cap.")
    listing("Not included, because no price is known", estimate.unpriced, "yellow")
    listing("Warnings", estimate.warnings, "yellow")
