"""The edges of the gate's rules: cases that differ from a common one in a single condition."""

import pytest
import yaml

from moot.deliberation.review.ballot import read_review
from moot.deliberation.review.weighing import has_line, weigh
from moot.models.journal.events import ReviewTurn
from moot.models.review.brief import ReviewBrief
from moot.models.review.reports import Code, LiveDismissal, Place, Report
from moot.service import Council
from support.panel import Http, Say, cast, vote
from support.reviews import (
    AT_BUG,
    BUG,
    CHANGES,
    checks,
    finding,
    finds,
    prompts,
    review,
)

FILE = ".moot-dismissed.yaml"
WORDS = "The divisor is off by one."
NIT = finding('Nothing is logged [stats.py:1 "def"].', blocking=False)


async def test_a_clean_pass_says_only_who_approves(panel, project):
    panel.script(ada="approve", bo="approve")
    result = await review(panel.config(), project)
    assert result.headline == "The gate passes: 2 of 2 seats approve."
    assert (result.usage.calls, result.coverage.commit) == (2, None)


async def test_a_review_for_advice_says_that_the_gate_would_fail(panel, project):
    panel.script(ada=finds(), bo="approve")
    result = await review(panel.config(), project, rounds=1, gate="none")
    assert result.headline == "The gate would fail: F1 blocks the change."


@pytest.mark.parametrize(("said", "counted"), [("reject", "reject"), ("approve", None)])
async def test_a_seat_that_missed_a_part_can_only_reject(panel, project, said, counted):
    project.write({"big.py": "".join(f"value_{n} = compute({n}, 'words')\n" for n in range(800))})

    def misses_the_second(seen):
        return Http(400) if "this is part 2 of" in seen.prompt else said

    panel.script(ada=misses_the_second, bo="approve", cy="approve")
    config = panel.config(seat={"context_window": 8_000, "max_tokens": 1_000})
    assert (await review(config, project)).votes.get("ada") == counted


@pytest.mark.parametrize("said", [{"upheld": True}, {"upheld": False, "blocking": True}])
async def test_a_finder_raises_its_remark_only_by_saying_that_it_blocks(panel, project, said):
    panel.script(ada=[finds(), checks(False)], bo=[finds(NIT), checks(id="F2", **said)])
    result = await review(panel.config(), project)
    assert result.gate.passed
    assert not any(r.blocking for f in result.findings if f.id == "F2" for r in f.reports)


@pytest.mark.parametrize("forces", [(False, True), (True, False)])
async def test_a_report_that_is_listed_twice_has_the_greater_force(panel, project, forces):
    panel.script(ada=finds(*(finding(blocking=force) for force in forces)), bo="approve")
    assert (await review(panel.config(), project, rounds=1)).gate.failing == ["F1"]


@pytest.mark.parametrize(
    ("argument", "calls"),
    [("No.", 1), (AT_BUG, 2), ("The divisor is wrong, and so is each mean. " * 2, 2)],
    ids=["a bare vote", "a citation", "a long argument"],
)
async def test_a_rejection_with_no_finding_is_asked_again_if_it_says_more(
    panel, project, argument, calls
):
    panel.script(ada=vote("reject", argument), bo="approve")
    await review(panel.config(), project)
    assert len(prompts(panel, "ada")) == calls


async def test_a_seat_need_not_list_its_findings_again_in_the_check(panel, project):
    panel.script(ada=[finds(), vote("reject", BUG)], bo="approve")
    await review(panel.config(), project)
    assert len(prompts(panel, "ada")) == 2


async def test_a_seat_that_has_voted_gets_no_lookup(panel, project):
    request = 'TOOL_REQUEST: {"name": "read_file", "arguments": {"path": "stats.py"}}'
    panel.script(ada=vote("approve", request), bo="approve")
    assert (await review(panel.config(), project)).usage.calls == 2


async def test_a_flawed_reply_withdraws_nothing(panel, project):
    twice = Say(f"{checks(False).text}\n\n{checks(False, 'I misread it.').text}")
    panel.script(ada=[finds(), twice], bo="approve")
    assert (await review(panel.config(), project)).gate.failing == ["F1"]


async def test_a_flawed_reply_still_confirms(panel, project):
    twice = Say(f"{checks(True).text}\n\n{checks(True, f'Yes {AT_BUG}').text}")
    panel.script(ada=[finds(), checks(False)], bo=["approve", twice])
    assert (await review(panel.config(), project)).gate.failing == ["F1"]


@pytest.mark.parametrize(
    ("more", "is_finding"), [({}, False), ({"severity": "high"}, True)], ids=["check", "finding"]
)
def test_a_check_with_a_text_is_a_finding_if_it_has_a_severity(more, is_finding):
    reply = checks(True, text="It leaks.", **more).text
    assert bool(read_review(reply, "", "ada").entries) == is_finding


def test_a_check_that_only_names_a_dismissal_upholds():
    reply = cast(option="approve", checks=[{"id": "F1", "same_as": "d1"}]).text
    (check,) = read_review(reply, "", "ada").checks
    assert (check.upheld, check.same_as) == (True, "D1")


async def dismissal_of(panel, project, text):
    """Has a finding made and dismissed, commits that, and returns the words in the file."""
    panel.script(ada=finds(finding(text)), bo="approve")
    async with Council(panel.config()) as council:
        # Under the same name, the next review would go on from this one and ask no seat.
        result = await council.review(working_directory=str(project.root), rounds=1, name="first")
        await council.dismiss(result.run_id, "F1", reason="It is meant so.")
    project.git("add", FILE)
    project.git("commit", "-m", "Dismiss a finding")
    return yaml.safe_load((project.root / FILE).read_text())[-1]["finding"]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        (BUG, WORDS),
        (WORDS, WORDS),
        ('The divisor is off by one [gone.py:3 "n - 1"].', f"{WORDS} (gone.py:3)"),
    ],
)
async def test_a_dismissal_names_a_place_only_if_no_line_ties_it(panel, project, text, written):
    assert await dismissal_of(panel, project, text) == written
    assert (await review(panel.config(), project, rounds=1)).gate.passed


def report(**more):
    return Report(seat="ada", text=WORDS, severity="high", blocking=True, **more)


@pytest.mark.parametrize(
    ("line", "removed", "ties"), [(1, False, True), (2, False, False), (1, True, False)]
)
def test_a_blank_or_removed_line_ties_no_dismissal(line, removed, ties):
    place = Place(path="a.py", line=line, removed=removed)
    assert has_line(report(place=place, code=Code(first_line=1, text="a = 1\n "))) == ties


@pytest.mark.parametrize(("first", "then"), [(BUG, WORDS), (WORDS, BUG)])
async def test_words_with_a_line_and_without_are_two_faults(panel, project, first, then):
    await dismissal_of(panel, project, first)
    panel.script(ada=finds(finding(then), option=CHANGES))
    assert (await review(panel.config(), project, rounds=1)).gate.failing == ["F1"]


def test_a_dismissal_that_no_seat_is_shown_covers_no_other_report():
    unshown = LiveDismissal(finding="It is slow.", reason="It runs once.")
    brief = ReviewBrief.model_construct(seats=(), dismissals=(unshown,))
    turn = ReviewTurn(round=1, part=0, seat="ada", reports=(report(key="k"),))
    assert weigh(brief, [turn])["k"].dismissal is None


@pytest.mark.parametrize(
    "said",
    [finds(finding(blocking=False)).text, 'VOTE: {"option": "reject", "findings": [{"text'],
    ids=["after a whole finding", "before any can be read"],
)
async def test_a_reply_that_is_cut_off_leaves_a_doubt(panel, project, said):
    panel.script(ada=Say(said, finish="length"), bo="approve", cy="approve")
    result = await review(panel.config(), project, rounds=1)
    assert result.gate.reasons == ["A reply of ada was cut off while it listed findings."]


async def test_a_dismissal_turns_no_abstention_into_an_approval(panel, project):
    await dismissal_of(panel, project, BUG)
    panel.script(ada=cast(abstain=True, findings=[finding()]), cy="approve")
    result = await review(panel.config(), project, rounds=1)
    assert result.headline == "The gate passes: 2 of 3 seats approve."
