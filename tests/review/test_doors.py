"""A review from the command line, over MCP and in the viewer."""

import json

import pytest

from moot.service import Council
from support.doors import call, deliberate, here, moot_json, refusal, served
from support.reviews import AT_BUG, checks, finding, finds, prompts, review


def test_the_terminal_shows_each_finding_with_its_code(panel, project):
    panel.script(ada=finds(finding(fix="Drop the - 1.")), bo=["approve", checks(True, AT_BUG)])
    done = here("review", "--config", panel.config(), "--dir", project.root)
    assert done.returncode == 0
    for line in (
        "Findings\n  - [blocking] The divisor is off by one. (ada)",
        "F1, high, confirmed, stats.py:3",
        ">    3 |     return total / (len(values) - 1)",
        "Fix: Drop the - 1.",
        "Upheld by bo",
        "The gate (any) fails",
    ):
        assert line in done.stdout


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("--fail-on-blocking", 1),
        ("--gate any", 1),
        ("--gate Confirmed", 0),
        ("--gate confirmed --rounds 1", 1),
        ("--min-severity medium", 1),
        ("--min-severity high", 0),
        ("--gate all", 2),
    ],
)
def test_exit_codes(panel, project, flags, code):
    panel.script(ada=[finds(finding(severity="medium")), "approve"], bo=["approve", checks(False)])
    done = here("review", "--config", panel.config(), "--dir", project.root, *flags.split())
    assert done.returncode == code


async def test_the_tool_gives_the_gate_and_every_blocking_finding_in_little_room(panel, project):
    many = [finding(f"Fault {n} {'x' * 300} {AT_BUG}", fix="y" * 200) for n in range(25)]
    panel.script(ada=[finds(), finds(*many)], bo=[finds(), "approve"])
    about = {"working_directory": str(project.root), "rounds": 1}
    async with served(panel.config(), ["core"]) as client:
        assert "need working_directory" in await refusal(client, "review")
        short = await call(client, "review", **about)
        long = await call(client, "deliberate", question="Is it right?", kind="review", **about)
    assert short["verdict"]["conditions"][0]["place"] == {"path": "stats.py", "line": 3}
    assert short["coverage"]["reviewed"] == ["stats.py"]
    assert (short["gate"]["passed"], long["gate"]["passed"]) == (False, False)
    assert len(json.dumps(long, separators=(",", ":"))) <= 8_000
    assert sum(each["blocking"] for each in long["verdict"]["conditions"]) == 25


async def test_a_seat_named_review_keeps_its_tool(panel):
    panel.script(review="approve", bo="approve")
    async with served(panel.config()) as client:
        assert (await call(client, "review", prompt="Hello?"))["tool"] == "review"


async def test_context_alone_can_be_reviewed(panel):
    panel.script(ada=finds(finding("It is never read.")), bo=["approve", checks(False)])
    result = await deliberate(panel.config(), kind="review", context="x = 1")
    assert all("x = 1" in prompt for prompt in prompts(panel, "bo"))
    assert (result.verdict.conditions[0].standing, result.gate.passed) == ("disputed", False)


def test_earlier_decisions_are_shown_only_if_asked_for(panel, project):
    panel.script(ada="approve", bo="approve")
    line = ("deliberate", "Is the mean right?", "--config", panel.config(), "--dir", project.root)
    moot_json(*line, run=here)
    assert not moot_json(*line, "--kind", "review", run=here)["precedents"]
    assert moot_json(*line, "--kind", "review", "--memory", run=here)["precedents"]


async def test_the_page_and_the_stored_decision_hold_the_findings(panel, project):
    panel.script(ada=finds(finding(failure="<b>It raises.</b>")), bo=finds())
    result = await review(config := panel.config(), project)
    async with Council(config) as council:
        page = await council.html(result.run_id)
        found = await council.search("Review the changes", threshold=0, format="json")
    assert all(f">{tag}<" in page for tag in ("F1", "high", "corroborated", "stats.py:3"))
    assert "<p>&lt;b&gt;It raises." in page
    assert "The gate (any) fails" in page
    assert '"standing": "corroborated"' in json.dumps(found)
