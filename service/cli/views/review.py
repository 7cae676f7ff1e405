"""A review's result, for a person at a terminal."""

from ....deliberation.debate.phrases import condition_details, evidence_line, finding_label
from ....deliberation.review.result import review_notes
from ....models.api.answers import Dismissed
from ....models.api.results import Result
from ....models.base import one_line
from ....models.debate.verdict import RaisedCondition
from .screen import listing, say
from .verdict import show_accounts, show_reasons, show_reservations, show_votes


def show_review(result: Result) -> None:
    passed = result.gate and result.gate.passed
    say(result.verdict.headline, "bold green" if passed else "bold yellow")
    if result.verdict.conditions:
        say("\nFindings", "bold")
    for finding in result.verdict.conditions:
        _finding(finding)
    for title, lines in review_notes(result):
        listing(title, lines)
    show_reasons(result)
    show_reservations(result, conditions=False)
    show_votes(result)
    show_accounts(result, result.graph_context_summary, evidence_line(result))


def _finding(finding: RaisedCondition) -> None:
    blocking, seats = "[blocking] " * finding.blocking, ", ".join(finding.raised_by)
    say(f"  - {blocking}{one_line(finding.text)} ({seats})", "bold" if finding.blocking else "")
    say(f"      {finding_label(finding)}")
    if finding.place and finding.code:
        for number, line in finding.code.numbered():
            cited = number == finding.place.line
            say(f"      {'>' if cited else ' '}{number:>5} | {line}", "" if cited else "dim")
    for detail in condition_details(finding):
        say(f"      {one_line(detail)}")
    say()


def show_dismissed(answer: Dismissed) -> None:
    say(f"Dismissed {answer['finding']}: {one_line(answer['text'])}")
    say(f"Commit {answer['path']}. Reviews read it from the base, so it counts once it is there.")
