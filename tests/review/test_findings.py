"""Find, merge and check, and what the gate makes of each standing."""

from pathlib import Path

import pytest

from moot.deliberation.evidence.claims import in_prose
from support.doors import here
from support.panel import Http, Say, cast, vote
from support.reviews import AT_BUG, BUG, CHANGES, checks, finding, finds, prompts, review


async def test_one_bug_at_three_lines_is_one_finding_and_needs_no_check(panel, project):
    panel.script(
        ada=finds(finding(severity="medium", failure="mean([4]) raises.", fix="Drop the - 1.")),
        bo=finds(finding('The divisor of mean is off by one [stats.py:1 "def mean"]', False)),
        cy=finds(
            finding('Off by one: total has a wrong divisor [stats.py:2 "total"]', fix="Undo.")
        ),
    )
    result = await review(panel.config(), project)

    (bug,) = result.verdict.conditions
    assert (bug.id, bug.standing, bug.found_by) == ("F1", "corroborated", ["ada", "bo", "cy"])
    assert (bug.blocking, bug.severity, str(bug.place)) == (True, "high", "stats.py:2")
    assert bug.also == [
        "The divisor is off by one. mean([4]) raises. Fix: Drop the - 1.",
        "The divisor of mean is off by one",
    ]
    assert [citation.line for citation in bug.citations] == [2, 3, 1]
    assert result.verdict.headline.startswith('The gate fails on F1. Unanimous for "approve with')
    assert (result.usage.calls, result.gate.failing) == (4, ["F1"])
    assert "F1, high, corroborated, stats.py:2" in Path(result.transcript_path).read_text()


async def test_two_findings_on_one_line_stay_two(panel, project):
    panel.script(ada=finds(), bo=finds(finding(f"Decimal inputs lose precision {AT_BUG}")))
    result = await review(panel.config(), project, rounds=1)
    assert [(f.id, f.standing) for f in result.verdict.conditions] == [
        ("F1", "lone"),
        ("F2", "lone"),
    ]
    assert len({f.fingerprint for f in result.verdict.conditions}) == 2
    assert result.usage.calls == 3


UPHOLDS, DISPUTES = checks(True, f"It does {AT_BUG}"), checks(False)
FALSE_QUOTE = '[stats.py:1 "if not values"]'
ABSTAINS = cast(abstain=True, checks=[{"id": "F1", "upheld": False, "reason": "No."}])
CHECKS = {
    "one verified uphold": (UPHOLDS, DISPUTES, "confirmed"),
    "all dispute": (DISPUTES, DISPUTES, "disputed"),
    "an uphold with no quote": (checks(True), DISPUTES, "lone"),
    "an uphold with a false quote": (checks(True, FALSE_QUOTE), DISPUTES, "lone"),
    "a dispute with a false quote": (checks(False, FALSE_QUOTE), DISPUTES, "lone"),
    "a dispute with no reason": (checks(False, ""), DISPUTES, "lone"),
    "silence": ("approve", DISPUTES, "lone"),
    "an absence": (Http(500), DISPUTES, "lone"),
    "an abstention": (ABSTAINS, DISPUTES, "lone"),
    "another id": (checks(False, id="F9"), DISPUTES, "lone"),
    "a repetition": (finds(), DISPUTES, "lone"),
}


@pytest.mark.parametrize(("bo", "cy", "standing"), CHECKS.values(), ids=CHECKS)
async def test_only_a_finding_that_all_others_dispute_passes_as_unconfirmed(
    panel, project, bo, cy, standing
):
    panel.script(
        ada=[finds(), checks(True, option=CHANGES)], bo=["approve", bo], cy=["approve", cy]
    )
    result = await review(panel.config(), project, gate="confirmed")
    (bug,) = result.verdict.conditions
    assert (bug.standing, bug.found_by, bug.blocking) == (standing, ["ada"], True)
    assert result.gate.passed == (standing == "disputed")
    assert result.usage.calls == 7


async def test_the_check_is_short_and_names_nobody(panel, project):
    project.write({"other.py": "unrelated = 1\n"})
    panel.script(ada=[finds(), CHANGES], bo=["approve", DISPUTES])
    result = await review(panel.config(), project)
    blind, check = prompts(panel, "bo")
    assert "unrelated = 1" in blind
    assert "unrelated = 1" not in check
    assert "F1 (blocking, high): The divisor is off by one." in check
    assert "ada" not in check
    assert "F1 (yours, " in prompts(panel, "ada")[1]
    assert (result.verdict.conditions[0].standing, result.gate.passed) == ("disputed", False)


@pytest.mark.parametrize(("bo", "standing"), [("approve", "disputed"), (UPHOLDS, "confirmed")])
async def test_a_seat_may_withdraw_what_nobody_confirms(panel, project, bo, standing):
    panel.script(ada=[finds(option="reject"), checks(False, "I misread it.")], bo=["approve", bo])
    result = await review(panel.config(), project)
    (bug,) = result.verdict.conditions
    assert (bug.standing, bug.withdrawn_by) == (standing, ["ada"])
    assert result.gate.passed == (not bug.blocking) == (standing == "disputed")
    assert [(c.before, c.after) for c in result.verdict.changed] == [("reject", "approve")]


async def test_a_fault_first_named_in_the_check_blocks(panel, project):
    late = cast(
        option=CHANGES,
        conditions=[finding("Generators have no length.")],
        checks=[{"id": "f1", "upheld": "no", "reason": "It is meant so."}],
    )
    panel.script(ada=[finds(), CHANGES], bo=["approve", late])
    result = await review(panel.config(), project, gate="confirmed")
    assert [(f.id, f.standing, f.found_by) for f in result.verdict.conditions] == [
        ("F2", "lone", []),
        ("F1", "disputed", ["ada"]),
    ]
    assert result.gate.failing == ["F2"]


async def test_a_changed_vote_counts_against_the_gate_even_without_a_quorum(panel, project):
    low = finding(severity="low")
    panel.script(ada=[finds(low), "reject"], bo=["approve", Http(500)], cy=["reject", Http(500)])
    result = await review(panel.config(), project, min_severity="high")
    assert result.gate.reasons == ["1 of 3 seats approve, and more than half must."]
    assert result.verdict.headline.startswith(f"The gate fails. {result.gate.reasons[0]}")


@pytest.mark.parametrize(
    ("severity", "passes"), [("low", True), ("Medium", False), ("critical", False), ("", False)]
)
async def test_the_floor_of_severity(panel, project, severity, passes):
    panel.script(ada=finds(finding(severity=severity)), bo="approve")
    result = await review(panel.config(), project, rounds=1, min_severity="medium")
    assert result.gate.passed == passes


async def test_the_findings_of_a_seat_with_no_vote_still_block(panel, project):
    two = Say(f"{finds().text}\n\n{vote('reject').text}")
    panel.script(ada=two, bo="approve", cy="approve")
    result = await review(panel.config(), project, gate="confirmed")
    assert len(panel.calls("ballot", "ada")) == 1
    assert (result.status, result.gate.failing) == ("partial", ["F1"])


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("No blocking issues found.", True),
        ("There are no problems", True),
        ("No issues are logged when the write fails.", False),
        ("No bounds check.", False),
    ],
)
async def test_a_condition_that_says_there_is_none_is_none(panel, project, text, passes):
    panel.script(ada=finds(finding(text), option="approve"), bo="approve")
    assert (await review(panel.config(), project, rounds=1)).gate.passed == passes


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (BUG, "The divisor is off by one."),
        ('It is wrong. [a.py:1 "x"] [a.py:2 "y"].', "It is wrong."),
        ('The bug is at [a.py:1 "x"].', "The bug is at a.py:1."),
        ('[a.py:1 "x"] is never read', "a.py:1 is never read"),
        ('[a.py:1 "x"] repeats [a.py:2 "y"]', "a.py:1 repeats a.py:2"),
        (
            'The loop at [stats.py:6 "for"] repeats what [stats.py:2 "sum"] does',
            "The loop at stats.py:6 repeats what stats.py:2 does",
        ),
    ],
)
def test_a_sentence_keeps_the_places_that_it_needs(written, shown):
    assert in_prose(written) == shown


def test_the_terminal_shortens_other_seats_words_and_the_transcript_keeps_them(panel, project):
    long = "The divisor is off by one. " * 9 + "The end."
    first = finding(severity="high", failure="mean([4]) raises.", fix="Drop the - 1.")
    panel.script(ada=finds(first), bo=finds(finding(f"{long} {AT_BUG}", False)))
    shown = here("review", "--dir", project.root, "--config", panel.config()).stdout
    assert "Also: The divisor" in shown and "The end." not in shown
    assert "The end." in Path(shown.partition("Transcript: ")[2].split()[0]).read_text()
