"""A review's result, for a person at a terminal."""

from ....deliberation.debate.notes import conditions_note
from ....deliberation.debate.phrases import evidence_line
from ....deliberation.review.result import review_notes
from ....models.api.answers import Dismissed
from ....models.api.results import Result
from ....models.base import one_line
from .screen import listing, say
from .verdict import show_accounts, show_note, show_reasons, show_reservations, show_votes


def show_review(result: Result) -> None:
    passed = result.gate and result.gate.passed
    say(result.verdict.headline, "bold green" if passed else "bold yellow")
    show_note(conditions_note(result.verdict.conditions, review=True))
    for title, lines in review_notes(result):
        listing(title, lines)
    show_reasons(result)
    show_reservations(result, conditions=False)
    show_votes(result)
    show_accounts(result, result.graph_context_summary, evidence_line(result))


def show_dismissed(answer: Dismissed) -> None:
    say(f"Dismissed {answer['finding']}: {one_line(answer['text'])}")
    say(f"Commit {answer['path']}. Reviews read it from the base, so it counts once it is there.")
