"""A review's result, for a person at a terminal."""

from ....deliberation.review.notes import review_notes
from ....models.api.answers import Dismissed
from ....models.api.results import ReviewResult
from ....models.base import one_line
from .screen import say
from .verdict import show_account, show_note, show_run


def show_review(result: ReviewResult) -> None:
    show_account(result.account)
    for note in review_notes(result):
        show_note(note)
    show_run(result)


def show_dismissed(answer: Dismissed) -> None:
    say(f"Dismissed {answer['finding']} of {answer['run_id']}: {one_line(answer['text'])}")
    say("It counts at once for uncommitted work, and for a branch once it is on the base.")
    say(f"Stage and commit {answer['path']}.")
