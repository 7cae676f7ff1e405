"""A review's result, for a person at a terminal."""

from ....deliberation.debate.notes import conditions_note
from ....deliberation.debate.phrases import evidence_line
from ....deliberation.review.result import review_notes
from ....models.api.answers import Dismissed
from ....models.api.results import Result
from ....models.base import clip, one_line
from ....models.debate.verdict import RaisedCondition
from .screen import listing, say
from .verdict import show_accounts, show_note, show_reasons, show_reservations, show_votes

_ALSO_CHARS = 150


def show_review(result: Result) -> None:
    passed = result.gate and result.gate.passed
    say(result.verdict.headline, "bold green" if passed else "bold yellow")
    show_note(conditions_note(map(_briefly, result.verdict.conditions), review=True))
    for title, lines in review_notes(result):
        listing(title, lines)
    show_reasons(result)
    show_reservations(result, conditions=False)
    show_votes(result)
    show_accounts(result, result.graph_context_summary, evidence_line(result))


def _briefly(finding: RaisedCondition) -> RaisedCondition:
    """Enough of other seats' words to see that they meant the same. The transcript has them all."""
    return finding.model_copy(update={"also": [clip(words, _ALSO_CHARS) for words in finding.also]})


def show_dismissed(answer: Dismissed) -> None:
    say(f"Dismissed {answer['finding']}: {one_line(answer['text'])}")
    say(f"Commit {answer['path']}. Reviews read it from the base, so it counts once it is there.")
