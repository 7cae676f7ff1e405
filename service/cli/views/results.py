"""Each kind of run's result, for a person at a terminal."""

from ....deliberation.debate.views.notes import verdict_notes
from ....deliberation.render.cost import price
from ....deliberation.render.rows import absences_note
from ....models.api.results import (
    Answer,
    AnyResult,
    Discussion,
    Estimate,
    PlanResult,
    Result,
    ReviewResult,
    Talk,
)
from ....models.base import plural
from .plan import show_plan
from .review import show_review
from .screen import listing, say, verbatim
from .verdict import show_account, show_estimate, show_note, show_result, show_run


def show_answer(answer: AnyResult | Estimate) -> None:
    if not isinstance(answer, Estimate):
        say(stderr=True)
    match answer:
        case Estimate():
            show_estimate(answer)
        case ReviewResult():
            show_review(answer)
        case Result():
            show_result(answer)
        case PlanResult():
            show_plan(answer)
        case Discussion():
            _discussion(answer)
        case Talk():
            _talk(answer)
        case Answer():
            _one_answer(answer)


def _one_answer(answer: Answer) -> None:
    """Stdout has the answer alone, so that it can be piped."""
    if answer.text:
        verbatim(answer.text)
    say(
        f"Run: {answer.run_id} ({answer.run_status}). Cost: {price(answer.usd)}.",
        "dim",
        stderr=True,
    )
    for line in (*answer.warnings, answer.message):
        if line:
            say(line, "yellow", stderr=True)


def _talk(talk: Talk) -> None:
    for turn in talk.turns:
        stage = "synthesis" if turn.isSynthesis else f"round {turn.round}"
        say(f"{turn.selector}, {stage}", "bold")
        if turn.contentIndex is not None:
            verbatim(talk.answers[turn.contentIndex])
        if turn.status != "ok":
            say(f"({turn.status})", "yellow")
        say()
    listing("Warnings", talk.warnings, "yellow")
    show_run(talk)
    if talk.message:
        say(talk.message, "yellow")


def _discussion(discussion: Discussion) -> None:
    show_account(discussion.account)
    for place, row in enumerate(discussion.rankedOptions, 1):
        say(f"\n{place}. {row.option}: {plural(row.votes, 'vote')}, score {row.score}", "bold")
        for line in filter(None, (row.reasoning, *(f"Risk: {risk}" for risk in row.risks))):
            say(f"   {line}")
    if discussion.synthesizerId:
        advice = discussion.recommendation.removeprefix(discussion.verdict.headline)
        said = [discussion.consensus, f"Recommendation: {advice}"]
        listing(f"Summary, by {discussion.synthesizerId}", said)
        listing("Disagreements", discussion.disagreements)
    for note in (*verdict_notes(discussion.verdict), absences_note(discussion.absent)):
        show_note(note)
    show_run(discussion)
