"""No way of writing a ballot loses a finding, or takes its force."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.deliberation.review.ballot import read_review
from moot.service import Council
from support.panel import Http, Say
from support.reviews import AT_BUG, BUG, CHANGES, checks, finding, finds, prompts, review
from support.sweeps import sweep

FAILURE = 'row["id"] raises KeyError'
WELL_WRITTEN = finds({"text": BUG, "failure": FAILURE, "severity": "high", "blocking": True})
BARE_QUOTES = Say(WELL_WRITTEN.text.replace('\\"', '"'))


def ballot(findings, option="approve with changes"):
    return f'VOTE: {{"option": "{option}", "findings": [{findings}]}}'


def read(reply, prompt=""):
    return read_review(reply, prompt, "ada")


def force(reading):
    return [(entry.report.severity, entry.report.blocking) for entry in reading.entries]


async def test_a_ballot_with_bare_quotes_is_asked_for_again(panel, project):
    panel.script(ada=[BARE_QUOTES, WELL_WRITTEN], bo="approve", cy="approve")
    result = await review(panel.config(), project, rounds=1)
    (bug,) = result.findings
    assert (bug.failure, bug.severity, result.gate.failing) == (FAILURE, "high", ["F1"])
    first, second = prompts(panel, "ada")
    assert second.startswith(first) and BARE_QUOTES.text in second
    assert result.status == "complete"


@pytest.mark.parametrize("second", [None, "approve", Http(500), Say("I stand by it.")])
async def test_a_doubt_that_remains_fails_the_gate_until_the_seat_settles_it(
    panel, project, second
):
    nit = finds(finding(blocking=False, failure=FAILURE))
    garbled = Say(nit.text.replace('\\"', '"'))
    panel.script(ada=[garbled, second or garbled, nit], bo="approve", cy="approve")
    async with Council(panel.config()) as council:
        result = await council.review(working_directory=str(project.root))
        assert result.headline == "The gate fails: a seat's findings could not all be read."
        assert result.findings[0].text == "The divisor is off by one."
        assert (await council.resume(result.run_id)).gate.passed


async def test_a_garbled_finding_keeps_its_force_if_the_seat_then_lists_another(panel, project):
    nit = finds(finding("A name is misspelt.", blocking=False))
    panel.script(ada=[BARE_QUOTES, nit], bo="approve", cy="approve")
    result = await review(panel.config(), project, rounds=1)
    assert [(f.failure, f.blocking) for f in result.findings] == [(FAILURE, True), ("", False)]
    assert not result.gate.passed


async def test_a_garbled_check_that_is_written_again_leaves_no_doubt(panel, project):
    withdraws = checks(False, f"{FAILURE}, as it should.", blocking=False)
    garbled = Say(withdraws.text.replace('\\"', '"'))
    panel.script(ada=[finds(), garbled, withdraws], bo="approve")
    result = await review(panel.config(), project)
    assert (result.status, result.gate.passed) == ("complete", True)


@pytest.mark.parametrize("option", [CHANGES, "reject"])
async def test_a_seat_that_objects_only_in_prose_is_asked_for_its_findings(panel, project, option):
    in_prose = Say(f"1. **High, blocking:** {BUG}\n\n{ballot('', option)}")
    panel.script(ada=[in_prose, finds()], bo="approve", cy="approve")
    assert (await review(panel.config(), project, rounds=1)).gate.failing == ["F1"]


async def test_a_reply_that_is_cut_off_keeps_its_findings_and_fails_the_gate(panel, project):
    whole = finds(finding(blocking=False), finding("It also leaks.")).text
    panel.script(ada=Say(whole.partition("also")[0], finish="length"), bo="approve", cy="approve")
    async with Council(panel.config()) as council:
        first = await council.review(working_directory=str(project.root))
        for result in (first, await council.resume(first.run_id)):
            assert "A reply of ada was cut off while it listed findings." in result.gate.reasons
            assert "The divisor is off by one." in [each.text for each in result.findings]


@pytest.mark.parametrize("end", [', "severity"', ', "blocking"'])
@pytest.mark.parametrize("option", ["approve", "reject"])
async def test_a_report_cut_off_before_its_force_blocks_until_its_seat_lowers_it(
    panel, project, option, end
):
    whole = finds({"text": BUG, "severity": "medium", "blocking": True}, option=option).text
    cut = Say(whole.partition(end)[0], finish="length")
    panel.script(ada=cut, bo="approve", cy="approve")
    first = await review(config := panel.config(), project, rounds=1)
    panel.script(ada="approve")
    async with Council(config) as council:
        assert (await council.resume(first.run_id)).gate.failing == ["F1"]
    assert (await review(config, project, fresh=True)).gate.failing == ["F1"]
    panel.script(ada=checks(True, blocking=False))
    assert (await review(config, project, fresh=True)).gate.passed


async def test_one_sentence_twice_with_two_failures_is_two_findings(panel, project):
    grave = {"text": BUG, "failure": "It loses data.", "severity": "high"}
    slight = {"text": BUG, "failure": "It reads oddly.", "severity": "low"}
    panel.script(ada=finds(grave, slight), bo="approve")
    result = await review(panel.config(), project, rounds=1)
    assert [(f.failure, f.blocking) for f in result.findings] == [
        ("It loses data.", True),
        ("It reads oddly.", False),
    ]


@pytest.mark.parametrize(
    ("fields", "read_as"),
    [
        ('"severity": "high"', ("high", True)),
        ('"Severity": "Critical", "blocking": null', ("high", True)),
        ('"severity": "high", "blocking": false', ("high", False)),
        ('"severity": "medium"', ("medium", False)),
        ('"blocking": "if it ships"', ("high", True)),
        ('"blocking": "No",', ("low", False)),
        (f'"failure": "See {AT_BUG} and \\d+", "blocking": true', ("high", True)),
    ],
)
def test_what_can_mean_only_one_thing_costs_no_call(fields, read_as):
    reading = read(ballot(f'{{"text": "It leaks.", {fields}}}'))
    assert (force(reading), reading.flaw) == ([read_as], "")


@pytest.mark.parametrize(
    "reply",
    [
        ballot('"It leaks."'),
        ballot('{"text": "It leaks.", "severity": "P0"}', "approve"),
        ballot('{"title": "It leaks.", "blocking": false}'),
        ballot('{"text": "It leaks.", "blocking": true, "blocking": false}'),
        ballot(
            '{"text": "It [a.py:1 "x", "blocking": true}, {"text": "y["z"]", "blocking": false}'
        ),
        'VOTE: {"option": "approve", "issues": [{"text": "It leaks.", "blocking": true}]}',
        '[{"text": "It leaks.", "severity": "high"}]\n\nVOTE: {"option": "approve"}',
        'VOTE: {"option": "approve", "rationale": "x["y"]", "findings": [{"text": "It leaks."}]}',
    ],
)
def test_whatever_might_hide_a_finding_is_in_doubt(reply):
    reading = read(reply)
    assert reading.unsure and reading.flaw


@pytest.mark.parametrize(
    "reply",
    [
        "VOTE: {'option': 'Approved', 'findings': []}",
        'VOTE: {"option": "approve", "rationale": "It calls f("x") well.", "findings": [],}',
        'It adds `{"severity": "high", "blocking": true}`.\n\nVOTE: {"option": "approve"}',
    ],
)
def test_a_sloppy_approval_is_no_doubt(reply):
    reading = read(reply, '7 +RULE = {"severity": "high", "blocking": true}')
    assert (reading.vote, reading.flaw) == ("approve", "")


@pytest.mark.parametrize(
    "reply",
    [
        ballot('{"text": "<the file is never closed>", "blocking": true}'),
        ballot('{"text": "", "description": "It leaks.", "blocking": true}'),
        ballot('{"text": "", "fix": "Close the file.", "blocking": true}'),
        ballot('{"text": "It leaks.", "severity": "medium", "is_blocking": true}'),
        ballot('{"text": "It leaks.", "severity": "P0"}'),
        ballot('{"severity": "high", "text": "The "log" leaks.", "fix": "f("a", "b")"}'),
        'VOTE: {"option": "approve", "checks": [{"text": "It leaks.", "blocking": true}]}',
        '{"findings": [{"text": "It leaks.", "blocking": true}]}\n\nVOTE: {"option": "approve"}',
    ],
)
def test_a_finding_in_an_odd_form_still_blocks(reply):
    assert [blocking for _, blocking in force(read(reply))] == [True]


def test_the_form_left_as_it_is_holds_no_finding():
    text = "<what is wrong, in one sentence, and then its citation>"
    assert not read(ballot(json.dumps({"text": text, "blocking": "<true or false>"}))).entries


def test_a_ballot_of_any_length_is_read_whole():
    reading = read(finds(*(finding(f"Fault {n} {AT_BUG}") for n in range(1_000))).text)
    assert (len(reading.entries), reading.flaw) == (1_000, "")


CODE = st.lists(st.sampled_from([*'"\\{}[],: \n', '", "', '"}', '"]', "x", "//", "[a.py:1 "]))


@settings(max_examples=sweep(400))
@given(CODE.map("".join), st.sampled_from(["text", "failure", "fix"]), st.booleans())
def test_code_pasted_into_a_field_is_read_rightly_or_asked_for_again(code, name, escaped):
    first = {"text": "It leaks.", name: "It CODE", "severity": "high", "blocking": True}
    written = finds(first, finding("It is slow.", severity="medium")).text
    reading = read(written.replace("CODE", json.dumps(code)[1:-1] if escaped else code))
    assert force(reading) == [("high", True), ("medium", True)] or (reading.unsure and not escaped)
