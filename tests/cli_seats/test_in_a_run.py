"""Where a CLI starts in each procedure, and how the cap binds it, with a fake claude."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from moot.service import Council

CLAUDE = """#!{python} -S
import json, os, sys
sys.stdin.read()
with open({log!r}, "a") as log:
    seen = dict(args=sys.argv[1:], cwd=os.getcwd(), files=os.listdir())
    print(json.dumps(seen), file=log)
usage = dict(input_tokens=500, output_tokens=50)
vote = 'VOTE: {{"option": "approve"}}'
print(json.dumps(dict(type="result", result=vote, total_cost_usd={cost}, usage=usage)))
"""
PAYS = {"pass_env": ["ANTHROPIC_API_KEY"]}


@pytest.fixture
def council(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key-1")

    def make(cost=0.01, program="claude", **entry):
        program, log = tmp_path / program, tmp_path / "calls.jsonl"
        log.touch()
        program.write_text(CLAUDE.format(python=sys.executable, log=str(log), cost=cost))
        program.chmod(0o755)
        settings = {
            "adapters": {"claude": {"command": str(program), **entry}},
            "seats": {name: {"adapter": "claude", "model": "sonnet", "lab": name} for name in "ab"},
            "embedding": {"backend": "tfidf"},
        }
        (tmp_path / "config.yaml").write_text(json.dumps(settings))
        return Council(tmp_path / "config.yaml")

    return make


@pytest.fixture
def calls(tmp_path):
    return lambda: list(map(json.loads, (tmp_path / "calls.jsonl").read_text().splitlines()))


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "app.py").write_text("print(1)\n")
    (folder / "task.md").write_text("Add a flag.\n")
    subprocess.run(["git", "init", "-q", folder], check=True)
    return str(folder)


def flag(call, name):
    return call["args"][call["args"].index(name) + 1] if name in call["args"] else None


PROCEDURES = {
    "debate": lambda council, **where: council.deliberate("Which?", **where),
    "discuss": lambda council, **where: council.discuss("Which?", **where),
    "review": lambda council, **where: council.review(files=["app.py"], **where),
    "plan": lambda council, **where: council.plan("task.md", **where),
}


@pytest.mark.parametrize("procedure", PROCEDURES)
async def test_every_call_starts_in_an_empty_folder_with_no_tools(
    council, calls, project, procedure, monkeypatch
):
    monkeypatch.chdir(project)
    async with council() as moot:
        await PROCEDURES[procedure](moot, working_directory=project)

    assert {(flag(call, "--tools"), *call["files"]) for call in calls()} == {("",)}


async def test_own_tools_starts_it_in_the_project(council, calls, project):
    async with council(own_tools=True) as moot:
        await moot.deliberate("Which?", working_directory=project)

    assert (calls()[0]["cwd"], flag(calls()[0], "--tools")) == (project, "Read,Grep,Glob")


@pytest.mark.parametrize(
    ("entry", "is_given"),
    [
        ({}, False),
        ({"extra_args": ["--add-dir", "{working_directory}"]}, False),
        ({"own_tools": True}, True),
        ({"args": ["-p"], "trust_args": True}, True),
        ({"program": "mine", "args": []}, False),
        ({"program": "mine", "args": [], "own_tools": True}, True),
        ({"program": "mine", "args": ["--in={working_directory}"]}, True),
    ],
)
async def test_a_secret_is_called_withheld_only_if_no_seat_is_given_the_project(
    council, calls, project, entry, is_given
):
    Path(project, ".env").write_text("COLOUR=teal\n")
    async with council(**entry) as moot:
        result = await moot.deliberate("Which?", working_directory=project, rounds=1)

    in_reach = "Not sent by moot, but within reach of a, b"
    opening = in_reach if is_given else "Withheld from the seats"
    assert [w for w in result.warnings if ".env" in w] == [f"{opening}: .env (a secret file)."]
    assert (".env" in calls()[0]["files"]) == is_given
    assert (project in json.dumps(calls())) == is_given


async def test_a_subscription_seat_has_no_budget_and_no_cap_stops_it(council, calls):
    async with council(cost=12.0) as moot:
        result = await moot.deliberate("Which?", max_usd=0.01)

    assert (result.status, result.usage.usd) == ("complete", None)
    assert {flag(call, "--max-budget-usd") for call in calls()} == {None}


async def test_the_budgets_of_a_round_fit_in_the_cap(council, calls):
    async with council(**PAYS) as moot:
        result = await moot.deliberate("Which?", max_usd=0.5)

    assert (result.status, result.usage.usd) == ("complete", pytest.approx(0.01 * len(calls())))
    assert 0 < sum(float(flag(call, "--max-budget-usd")) for call in calls()[:2]) <= 0.25


async def test_no_call_starts_unless_the_cap_covers_the_clis_own_instructions(council, calls):
    async with council(**PAYS) as moot:
        result = await moot.deliberate("Which?", max_usd=0.3)

    assert (result.status, calls()) == ("stopped", [])


@pytest.mark.parametrize(("cost", "warns"), [(12.0, True), (2.0, False)])
async def test_a_seat_that_cost_more_than_was_held_is_held_at_that(council, calls, cost, warns):
    async with council(cost=cost, **PAYS) as moot:
        result = await moot.deliberate("Which?", min_rounds=2)

    assert (result.status, result.usage.usd, len(calls())) == ("stopped", 2 * cost, 2)
    assert any("passed its $5.00 cap" in warning for warning in result.warnings) == warns
