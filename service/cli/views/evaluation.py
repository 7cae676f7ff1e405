"""An evaluation, for a person at a terminal."""

from ....deliberation.render.cost import price
from ....models.api.evaluation import Evaluation, Record, Score
from ....models.base import plural
from .screen import grid, listing, say


def show_evaluation(report: Evaluation) -> None:
    if report.panel.of:
        _scores(report)
        _recommendation(report)
    done = f"{report.panel.of} of {plural(report.cases, 'case')}"
    say(f"Finished {done}. Cost, with earlier runs of them: {price(report.usd)}.", "dim")
    listing("Warnings", report.warnings, "yellow")
    if report.message:
        say(f"\n{report.message}", "yellow")


def _scores(report: Evaluation) -> None:
    rows = [[*_row(seat.participant, seat), str(seat.unanswered or "")] for seat in report.seats]
    rows.append(_row("The blind vote", report.panel))
    if debate := report.debate:
        rows.append(_row("After debate", debate))
    grid(["Seat", "Right", "Cost", "A right answer", "No vote"], rows)
    if debate:
        say(f"\nDebate put {plural(debate.gained, 'case')} right, and lost {debate.lost}.")
    graded = (f"{grade}: {_share(r)}" for grade, r in report.by_strength.items() if r.of)
    listing("Right verdicts, by strength", graded)


def _row(name: str, score: Score) -> list[str]:
    return [
        name,
        _share(score),
        price(score.usd),
        price(score.usd_per_right) if score.right else "",
    ]


def _share(record: Record) -> str:
    return f"{record.right} of {record.of} ({record.right / record.of:.0%})"


def _recommendation(report: Evaluation) -> None:
    if best := report.best:
        who = f"{best[0]} alone" if len(best) == 1 else f"the vote of {', '.join(best)}"
        say(f"\nThe cheapest choice that did as well as any, without debate: {who}.", "bold")
    else:
        say("\nNo seat was ever right. Check the cases' answers.", "bold")
    if report.caveat:
        say(report.caveat, "yellow")
