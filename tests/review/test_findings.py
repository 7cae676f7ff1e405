"""Find, merge and check, and what the gate makes of each standing."""

from pathlib import Path

import pytest

from moot.deliberation.evidence.claims import in_prose
from moot.service.mcp.shorten import fit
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

    (bug,) = result.findings
    assert (bug.id, bug.standing, bug.found_by) == ("F1", "corroborated", ["ada", "bo", "cy"])
    assert (bug.blocking, bug.severity, str(bug.place)) == (True, "high", "stats.py:2")
    assert [(each.seat, each.severity, each.blocking, each.place.line) for each in bug.reports] == [
        ("cy", "high", True, 2),
        ("ada", "medium", True, 3),
        ("bo", "low", False, 1),
    ]
    assert [citation.line for citation in bug.citations] == [2, 3, 1]
    assert result.headline == "The gate fails: F1 blocks the change."
    assert (result.usage.calls, result.gate.failing) == (3, ["F1"])
    assert "F1, high, corroborated, stats.py:2" in Path(result.transcript_path).read_text()


async def test_two_findings_on_one_line_stay_two(panel, project):
    panel.script(ada=finds(), bo=finds(finding(f"Decimal inputs lose precision {AT_BUG}")))
    result = await review(panel.config(), project, rounds=1)
    assert [(f.id, f.standing) for f in result.findings] == [
        ("F1", "lone"),
        ("F2", "lone"),
    ]
    assert len({f.fingerprint for f in result.findings}) == 2
    assert result.usage.calls == 2


UPHOLDS, DISPUTES = checks(True, f"It does {AT_BUG}"), checks(False)
FALSE_QUOTE = '[stats.py:1 "if not values"]'
ABSTAINS = cast(abstain=True, checks=[{"id": "F1", "upheld": False, "reason": AT_BUG}])
BOTH = vote("approve", checks=[{"id": "F1", "upheld": u, "reason": AT_BUG} for u in (True, False)])
CHECKS = {
    "one verified uphold": (UPHOLDS, DISPUTES, "confirmed"),
    "all dispute": (DISPUTES, DISPUTES, "disputed"),
    "an uphold with no quote": (checks(True, "It does."), DISPUTES, "lone"),
    "an uphold with a false quote": (checks(True, FALSE_QUOTE), DISPUTES, "lone"),
    "a dispute with a false quote": (checks(False, FALSE_QUOTE), DISPUTES, "lone"),
    "a dispute with no reason": (checks(False, ""), DISPUTES, "lone"),
    "a dispute with no quote": (checks(False, "N/A"), DISPUTES, "lone"),
    "silence": ("approve", DISPUTES, "lone"),
    "an absence": (Http(500), DISPUTES, "lone"),
    "an abstention": (ABSTAINS, DISPUTES, "lone"),
    "another id": (checks(False, id="F9"), DISPUTES, "lone"),
    "a repetition": (finds(), DISPUTES, "lone"),
    "both at once": (BOTH, DISPUTES, "confirmed"),
}


@pytest.mark.parametrize(("bo", "cy", "standing"), CHECKS.values(), ids=CHECKS)
async def test_only_a_finding_that_all_others_dispute_passes_as_unconfirmed(
    panel, project, bo, cy, standing
):
    panel.script(
        ada=[finds(), checks(True, option=CHANGES)], bo=["approve", bo], cy=["approve", cy]
    )
    result = await review(panel.config(), project)
    (bug,) = result.findings
    assert (bug.standing, bug.found_by, bug.blocking) == (standing, ["ada"], True)
    assert result.gate.passed == (standing == "disputed")
    assert result.usage.calls == 6


async def test_the_check_is_short_and_names_nobody(panel, project):
    project.write({"other.py": "unrelated = 1\n"})
    panel.script(ada=[finds(), CHANGES], bo=["approve", DISPUTES])
    result = await review(panel.config(), project, gate="any")
    blind, check = prompts(panel, "bo")
    assert "unrelated = 1" in blind
    assert "unrelated = 1" not in check
    assert "F1 (blocking, high): The divisor is off by one." in check
    assert "ada" not in check
    assert "F1 (yours, " in prompts(panel, "ada")[1]
    assert (result.findings[0].standing, result.gate.passed) == ("disputed", False)


@pytest.mark.parametrize(("bo", "standing"), [("approve", "disputed"), (UPHOLDS, "confirmed")])
async def test_a_seat_may_withdraw_what_nobody_confirms(panel, project, bo, standing):
    panel.script(ada=[finds(option="reject"), checks(False, "I misread it.")], bo=["approve", bo])
    result = await review(panel.config(), project)
    (bug,) = result.findings
    assert bug.standing == standing
    assert result.gate.passed == (not bug.blocking) == (standing == "disputed")
    assert result.votes == {"ada": "approve", "bo": "approve"}


async def test_a_fault_first_named_in_the_check_blocks(panel, project):
    late = cast(
        option=CHANGES,
        conditions=[finding("Generators have no length.")],
        checks=[{"id": "f1", "upheld": "no", "reason": AT_BUG}],
    )
    panel.script(ada=[finds(), CHANGES], bo=["approve", late])
    result = await review(panel.config(), project)
    assert [(f.id, f.standing, f.found_by) for f in result.findings] == [
        ("F2", "lone", []),
        ("F1", "disputed", ["ada"]),
    ]
    assert result.gate.failing == ["F2"]


async def test_a_changed_vote_counts_against_the_gate_even_without_a_quorum(panel, project):
    low = finding(severity="low")
    panel.script(ada=[finds(low), "reject"], bo=["approve", Http(500)], cy=["reject", Http(500)])
    result = await review(panel.config(), project, min_severity="high")
    assert result.gate.reasons == ["1 of 3 seats approve, and more than half must."]
    assert result.headline == "The gate fails: only 1 of 3 seats approve."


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
    result = await review(panel.config(), project)
    assert len(panel.calls("turn", "ada")) == 2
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
        (
            'It is set [src/a.py:1 "x"] [src/a.py:2 "y"], but never read [src/b.py:3 "z"].',
            "It is set (a.py:1, a.py:2), but never read (b.py:3).",
        ),
        ('It recurses [a.py:1 "x"], against [D1:7 "no"].', "It recurses (a.py:1), against D1:7."),
        (
            'It recurses [a.py:1 "x"], though the lister [D1:7 "never does"].',
            'It recurses (a.py:1), though the lister "never does".',
        ),
        ('It is unset ([a.py:1 "x"]).', "It is unset (a.py:1)."),
        ('See [a.py:1 "x"], [b.py:2 "y"].', "See a.py:1 and b.py:2."),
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


def test_every_view_gives_in_full_a_report_that_is_not_a_plain_repeat(panel, project):
    long = "The divisor is off by one. " * 9 + "The end."
    first = finding(severity="high", failure="mean([4]) raises.", fix="Drop the - 1.")
    panel.script(ada=finds(first), bo=finds(finding(f"{long} {AT_BUG}", False)), cy=finds(first))
    line = ("review", "--dir", project.root, "--config", panel.config())
    shown = [here(*line, "--format", f).stdout for f in ("text", "markdown", "sarif", "github")]
    shown.append(Path(shown[0].partition("Transcript: ")[2].split()[0]).read_text())
    for view in shown:
        assert long in view
        assert view.count("raises.") == 1


NOT_BLOCKING = checks(True, blocking=False)


@pytest.mark.parametrize(
    ("ada", "cy", "passes", "calls"),
    [
        ([checks(True), NOT_BLOCKING], NOT_BLOCKING, True, 7),
        ([checks(True), checks(True)], NOT_BLOCKING, False, 7),
        ([checks(True), Http(500)], DISPUTES, False, 7),
        ([NOT_BLOCKING], "approve", True, 6),
        ([NOT_BLOCKING], UPHOLDS, False, 6),
    ],
)
async def test_the_finder_decides_whether_a_real_fault_blocks(
    panel, project, ada, cy, passes, calls
):
    panel.script(ada=[finds(), *ada], bo=["approve", NOT_BLOCKING], cy=["approve", cy])
    result = await review(panel.config(), project)
    assert (result.gate.passed, result.findings[0].blocking) == (passes, not passes)
    assert result.usage.calls == calls
    assert ("real, but not blocking. It is" in prompts(panel, "ada")[-1]) == (calls == 7)


async def test_a_seat_withdraws_its_own_words_and_not_those_grouped_with_them(panel, project):
    amount, owner = (f"mean() does not check the {word} {AT_BUG}" for word in ("amount", "owner"))

    def disowns_the_amount(seen):
        return checks("check the amount" not in seen.prompt)

    panel.script(
        ada=[finds(finding(amount)), disowns_the_amount],
        bo=[finds(finding(owner)), disowns_the_amount],
        cy=[finds(finding("Nothing is logged.")), "approve"],
    )
    result = await review(panel.config(), project)
    grouped = next(each for each in result.findings if each.id == "F1")
    assert [(r.seat, r.status) for r in grouped.reports] == [("bo", "stands"), ("ada", "withdrawn")]
    assert (grouped.text, grouped.standing) == ("mean() does not check the owner", "lone")
    assert "F1" in result.gate.failing


async def test_like_sentences_about_other_code_are_two_findings(panel, project):
    panel.script(
        ada=finds(finding('`--RAW` is no longer recognised as raw mode [stats.py:1 "def"]')),
        bo=finds(finding(f"`-Pprompt` is wrongly recognised as raw mode {AT_BUG}")),
    )
    result = await review(panel.config(), project, rounds=1)
    assert [each.standing for each in result.findings] == ["lone", "lone"]


async def test_a_debates_settings_do_not_reach_a_review(panel, project):
    panel.script(ada=[finds(), CHANGES], bo=["approve", DISPUTES])
    (panel.folder / "prompts").mkdir()
    (panel.folder / "prompts" / "vote.md").write_text('VOTE: {"option": "<mine>"}')
    result = await review(panel.config(defaults={"mode": "quick", "rounds": 1}), project)
    assert (result.findings[0].standing, result.gate.passed) == ("disputed", True)
    assert '"severity"' in prompts(panel, "ada")[0]


async def test_a_seat_may_raise_its_own_finding_in_the_check(panel, project):
    nit = finding('Nothing is logged [stats.py:1 "def"].', blocking=False)
    raises = checks(True, id="F2", blocking=True)
    panel.script(ada=[finds(), checks(False)], bo=[finds(nit), raises])
    assert (await review(panel.config(), project)).gate.failing == ["F2"]


async def test_a_reply_that_is_shortened_for_a_host_keeps_every_blocking_report(panel, project):
    def many(seat):
        return finds(*(finding(f"{seat}{n} is {'so ' * 99}{AT_BUG}", n < 20) for n in range(30)))

    panel.script(ada=many("a"), bo=many("b"))
    short = fit((await review(panel.config(), project, rounds=1)).model_dump(mode="json"))
    shown = [each for found in short["findings"] for each in (found, *found["reports"])]
    assert "findings" in short["omitted"] and not short["gate"]["passed"]
    assert {each["text"].split()[0] for each in shown if each["blocking"]} == {
        f"{seat}{n}" for seat in "ab" for n in range(20)
    }


async def test_one_sentence_about_two_quotes_on_a_line_is_two_reports(panel, project):
    quotes = (f'It may be zero [stats.py:3 "{words}"]' for words in ("total", "len(values)"))
    panel.script(ada=finds(*map(finding, quotes)), bo="approve")
    assert (await review(panel.config(), project, rounds=1)).gate.failing == ["F1", "F2"]
