"""A review from the command line, over MCP and in the viewer."""

import json

import pytest

from moot.service import BadRequest, Council
from support.doors import call, here, moot_json, refusal, served
from support.panel import Http
from support.reviews import AT_BUG, checks, finding, finds, review


def test_the_terminal_shows_each_finding_with_its_code(panel, project):
    panel.script(ada=finds(finding(fix="Drop the - 1.")), bo=["approve", checks(True, AT_BUG)])
    done = here("review", "--config", panel.config(), "--dir", project.root)
    assert done.returncode == 1
    for line in (
        "Findings\n  - [blocking] The divisor is off by one. (ada)",
        "F1, high, confirmed, stats.py:3",
        ">    3 |     return total / (len(values) - 1)",
        "Fix: Drop the - 1.",
        "Upheld by bo",
        "The gate fails: F1 blocks the change.",
    ):
        assert line in done.stdout


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("", 0),
        ("--rounds 1", 1),
        ("--gate none --rounds 1", 0),
        ("--gate any", 1),
        ("--gate Confirmed", 0),
        ("--gate confirmed --rounds 1", 1),
        ("--gate any --min-severity medium", 1),
        ("--gate any --min-severity high", 0),
        ("--gate all", 2),
    ],
)
def test_exit_codes(panel, project, flags, code):
    panel.script(ada=[finds(finding(severity="medium")), "approve"], bo=["approve", checks(False)])
    done = here("review", "--config", panel.config(), "--dir", project.root, *flags.split())
    assert done.returncode == code


async def test_the_tool_gives_the_gate_and_every_blocking_finding_in_few_bytes(panel, project):
    many = [finding(f"Fault {n} {'x' * 300} {AT_BUG}", fix="y" * 200) for n in range(25)]
    panel.script(ada=[finds(), finds(*many)], bo=[finds(), "approve"])
    about = {"working_directory": str(project.root), "rounds": 1}
    async with served(panel.config(), ["core"]) as client:
        assert "needs working_directory" in await refusal(client, "review")
        short = await call(client, "review", **about)
        long = await call(client, "review", name="long", **about)
    assert short["findings"][0]["place"] == {"path": "stats.py", "line": 3}
    assert short["coverage"]["reviewed"] == ["stats.py"]
    assert (short["gate"]["passed"], long["gate"]["passed"]) == (False, False)
    assert len(json.dumps(long, separators=(",", ":"))) <= 8_000
    assert sum(each["blocking"] for each in long["findings"]) == 25


def test_a_resumed_review_exits_as_its_gate_says(panel, project):
    panel.script(ada=[Http(500), finds()], bo=finds())
    config = ("--config", panel.config())
    first = moot_json("review", *config, "--dir", project.root, code=1, run=here)
    assert moot_json("resume", first["run_id"], *config, code=1, run=here)["status"] == "complete"


@pytest.mark.parametrize("form", ["text", "markdown", "sarif", "github"])
def test_every_format_has_the_warnings_and_the_reason_for_each_absence(panel, project, form):
    project.commit({"stats.py": "", ".moot-dismissed.yaml": "- ["}).write({"stats.py": "x = 1"})
    panel.script(ada="approve", bo="approve", cy=Http(401, "The key has expired"))
    done = here("review", "--config", panel.config(), "--dir", project.root, "--format", form)
    assert "The key has expired" in done.stdout
    assert "the file dismisses nothing" in done.stdout


async def test_the_demonstration_model_reviews_nothing(project):
    with pytest.raises(BadRequest, match="too small to read a change"):
        await review(None, project)


async def test_a_review_has_a_page_and_is_no_decision(panel, project):
    panel.script(ada=finds(finding(failure="<b>It raises.</b>")), bo=finds())
    result = await review(config := panel.config(), project)
    async with Council(config) as council:
        page = await council.html(result.run_id)
        found = await council.search("Review the changes", threshold=0)
    assert all(f">{tag}<" in page for tag in ("F1", "high", "corroborated", "stats.py:3"))
    assert "&lt;b&gt;It raises.&lt;/b&gt;" in page
    assert "The gate fails: F1 blocks the change." in page
    assert found["results"] == []
