"""The invariants hold for a few hundred seeds, and each breaks if a safeguard is taken out."""

import re
from collections import Counter
from dataclasses import replace

import pytest

from moot.deliberation.review import board, entries, procedure, questions, turn, votes, weighing
from moot.deliberation.review.anchors import Edits
from moot.deliberation.runtime.run import Run
from moot.models.journal.events import Resumed, ReviewTurn
from moot.models.review.reports import Check, Report, plain_words
from simulator.branches import DETOURS, STEPS, branch_history
from simulator.debates import debate_history
from simulator.reviews import review_history
from simulator.stage import Broken
from support.sweeps import sweep

ANY_RUN = {
    *("absent", "late", "cut", "badly escaped", "reworded", "no vote", "abstention", "asked again"),
    *("killed", "stopped", "resume", "partial", "complete", "calm"),
}
REVIEWS = {
    *("pass", "fail", "parts", "misquoted", "no flag", "edit", "withheld source"),
    *("dismissal", "same_as", "same words elsewhere", "same sentence twice", "blurred meanings"),
    *("finder: not real", "finder: need not block", "finder: dismissed", "finder: blocks"),
    *("checker: not real", "checker: need not block", "checker: blocks", "found in the check"),
    *("check of the unseen", "check with no true quote"),
    *("forgotten when asked again", "changed when asked again"),
    *("stands", "withdrawn", "disputed", "dismissed"),
}
DEBATES = {"winner", "no winner", "join confirmed", "join refused", "another's vote quoted"}


@pytest.mark.parametrize(
    ("history", "seeds", "hazards"),
    [(review_history, 250, REVIEWS), (debate_history, 100, DEBATES)],
)
def test_no_invariant_breaks_and_every_hazard_occurs(history, seeds, hazards):
    seen = Counter()
    for seed in range(sweep(seeds)):
        try:
            seen += history(seed)
        except Broken as broken:
            pytest.fail(f"{history.__name__}({seed}): {broken}")
    assert not (ANY_RUN | hazards) - seen.keys()


def test_no_invariant_breaks_in_the_life_of_a_branch():
    seen = sum(map(branch_history, [*range(sweep(25)), 563]), Counter())
    assert not {*STEPS, "pass", "fail", "free", "fixed", "dismissed", "killed"} - seen.keys()


def test_no_finding_is_lost_when_its_code_leaves_and_comes_back():
    seen = sum((branch_history(seed, DETOURS) for seed in range(sweep(20))), Counter())
    assert not {*DETOURS, "pass", "fail", "fixed"} - seen.keys()


def test_a_finding_that_did_not_follow_its_code_would_be_lost(monkeypatch):
    monkeypatch.setattr(Edits, "hold", lambda *_: False)
    with pytest.raises(Broken, match="lost finding"):
        for seed in range(92, 292):  # The search begins at a seed that shows it.
            branch_history(seed, DETOURS)


def test_a_word_with_no_true_quote_would_close_a_finding(monkeypatch):
    monkeypatch.setattr(weighing.Weighed, "heeds", lambda *_: True)
    with pytest.raises(Broken, match="lost finding"):
        list(map(branch_history, range(13, 213)))


@pytest.mark.parametrize("history", [review_history, debate_history])
def test_a_seed_gives_the_same_history_again(history):
    assert [history(seed) for seed in range(5)] == [history(seed) for seed in range(5)]


def wrap(patch, owner, name, change):
    """`change` is given what the function returned, and then its arguments."""
    real = getattr(owner, name)
    patch.setattr(owner, name, lambda *given: change(real(*given), *given))


def bare_quotes_are_guessed_at(patch):
    def lenient(reading, *_):
        slight = {"blocking": False, "severity": "low"}
        guesses = [e._replace(report=e.report.model_copy(update=slight)) for e in reading.entries]
        return replace(reading, entries=guesses, unsure=0, flaw="") if reading.unsure else reading

    wrap(patch, turn, "read_review", lenient)


def a_cut_reply_is_an_absence(patch):
    blank = {"reports": (), "doubt": ""}
    wrap(patch, turn, "_turn_of", lambda t, *_: t.model_copy(update=blank) if t.fault else t)


def a_high_finding_needs_its_flag(patch):
    real = entries._entry
    patch.setattr(entries, "_entry", lambda item, *more: real({"blocking": False} | item, *more))


def one_sentence_is_one_report(patch):
    patch.setattr(
        Report, "keyed", lambda r: r.model_copy(update={"key": f"{r.seat} {r.text} {r.place}"})
    )


def a_dismissal_goes_by_words_alone(patch):
    def same(report, dismissals):
        words = plain_words(report.meaning)
        return next((each for each in dismissals if plain_words(each.finding) == words), None)

    patch.setattr(weighing, "_same", same)


def a_dismissal_in_one_part_excuses_any_rejection(patch):
    def excused(board, turn):
        return any(e.dismissal and e.report.seat == turn.seat for e in board.weighed.values())

    patch.setattr(votes, "_rests_on_the_dismissed", excused)


def a_dismissal_covers_its_neighbours(patch):
    def near(found, report, dismissals):
        paths = {citation.path for citation in report.citations}
        return found or next((each for each in dismissals if paths & each.code.keys()), None)

    wrap(patch, weighing, "_same", near)


def a_seat_withdraws_all_that_is_grouped_with_its_words(patch):
    def shared(found, _):
        for reports in found.findings.values():
            if any(each.status == "withdrawn" for each in reports):
                for each in reports:
                    seat = each.report.seat
                    each.checks[seat] = Check(id="F1", seat=seat, upheld=False)
        return found

    wrap(patch, procedure, "board_of", shared)


def a_check_counts_for_what_was_not_shown(patch):
    def widened(asked, found, _):
        every = {name: tuple(e.report.key for e in own) for name, own in found.findings.items()}
        return [replace(question, shown=every) for question in asked]

    wrap(patch, procedure, "questions", widened)


def a_dispute_needs_no_quote(patch):
    patch.setattr(Check, "has_true_quote", True)


def a_resume_unsays_a_turn(patch):
    def checked_board(found, history):
        turns = history.current(ReviewTurn)
        weighed = weighing.weigh(found.brief, [t.model_copy(update={"checks": ()}) for t in turns])
        return board.Board(found.brief, turns, weighed, {})

    real = procedure._gated

    async def gated(run):
        with pytest.MonkeyPatch.context() as inner:
            wrap(inner, procedure, "board_of", checked_board)
            return await real(run)

    patch.setattr(procedure, "_gated", gated)


def a_resume_buys_the_checks_again(patch):
    real = Run.record

    def record(run, event, **more):
        if isinstance(event, Resumed):
            checks = [key for key in run.history.keys if key.startswith("round/2")]
            event = event.model_copy(update={"superseded": (*event.superseded, *checks)})
        real(run, event, **more)

    patch.setattr(Run, "record", record)
    patch.setattr(questions, "_unanswered", lambda board, *_: set(board.weighed))


def an_edited_file_counts_as_read(patch):
    patch.setattr(procedure, "_changed", lambda *_: [])


def a_lost_call_is_free(patch):
    patch.setattr(Run, "_committed", lambda run: run.history.spent_usd)


SABOTAGES = [
    (bare_quotes_are_guessed_at, "false pass", 36),
    (a_cut_reply_is_an_absence, "lost report", 0),
    (a_high_finding_needs_its_flag, "false pass", 13),
    (one_sentence_is_one_report, "lost report", 0),
    (a_dismissal_goes_by_words_alone, "miscounted|false pass", 0),
    (a_dismissal_in_one_part_excuses_any_rejection, "false pass", 692),
    (a_dismissal_covers_its_neighbours, "miscounted|false pass", 0),
    (a_seat_withdraws_all_that_is_grouped_with_its_words, "miscounted|false pass", 0),
    (a_check_counts_for_what_was_not_shown, "miscounted|false pass", 0),
    (a_dispute_needs_no_quote, "miscounted|false pass", 48),
    (a_resume_unsays_a_turn, "lost report", 0),
    (a_resume_buys_the_checks_again, "bought twice", 7),
    (an_edited_file_counts_as_read, "false pass", 37),
    (a_lost_call_is_free, "cap passed", 42),
]
"""Each with the invariant that it breaks, and a seed that shows it."""


def breach(seed):
    try:
        review_history(seed)
    except Broken as broken:
        return str(broken)
    return ""


@pytest.mark.parametrize(("sabotage", "invariant", "first"), SABOTAGES)
def test_a_safeguard_that_is_taken_out_is_missed(sabotage, invariant, first):
    """If the generator changes, the search goes on from that seed to the next that shows it."""
    with pytest.MonkeyPatch.context() as patch:
        sabotage(patch)
        seed = next(n for n in range(first, first + 2_000) if re.match(invariant, breach(n)))
    assert not breach(seed)


def test_a_report_with_no_line_stands_when_the_change_moves_to_another_file():
    assert branch_history(867)["rename"]
