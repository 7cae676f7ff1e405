"""A plan that is made for a project: what its seats read, cite and are told of its decisions."""

from pathlib import Path

import pytest

from moot.service import BadRequest, Council
from support.doors import here, moot_json
from support.labs import TASK, labs, part, prompts, sound
from support.panel import Http, vote

READ = 'TOOL_REQUEST: {"name": "read_file", "arguments": {"path": "%s"}}'
DEBATE = {"proposals": True, "debate": True, "max_rounds": 1}


@pytest.fixture
def project(tmp_path):
    def make(name="notes"):
        (folder := tmp_path / name / ".git").mkdir(parents=True)
        (folder.parent / "store.py").write_text('import sqlite3\nTABLE = "notes"\n')
        (folder.parent / "schema.sql").write_text("CREATE TABLE notes (body TEXT);\n")
        (folder.parent / ".env").write_text("TOKEN=quokka\n")
        return str(folder.parent)

    return make


async def test_seats_read_the_project_and_their_citations_are_checked(panel, plan, project):
    true, false = '[store.py:2 `TABLE = "notes"`]', "[store.py:1 `import psycopg`]"
    config = labs(
        panel,
        DEBATE,
        ada={
            "criteria": [f"{READ % 'store.py'}\n{READ % '.env'}", None],
            "proposals": {"proposals": [part("Index", why=f"It has one table {true}.")]},
            "build": lambda prompt: sound(prompt).replace("draft.", f"draft {false}."),
        },
        bo={},
    )
    result = await plan(config, working_directory=project(), files=["schema.sql"])

    assert result.passed
    assert all("store.py" in s.prompt and "CREATE TABLE" in s.prompt for s in panel.seen)
    assert not any("quokka" in seen.prompt for seen in panel.seen)
    asking, answered = prompts(panel, "criteria")
    assert answered.startswith(asking) and "import sqlite3" in answered
    assert "import sqlite3" in prompts(panel, "proposals", "bo")[0]
    assert '"notes""]: verified' in prompts(panel, "debate", "bo")[0]
    critic = prompts(panel, "review", "bo")[0]
    assert 'psycopg"]: refuted' in critic and "import sqlite3" not in critic
    assert (result.citations.verified, result.citations.refuted) == (1, 1)
    assert any("The draft cites [store.py:1" in warning for warning in result.warnings)
    folder = Path(result.folder)
    assert "the file lacks those words" in (folder / "deliverable.md").read_text()
    assert '".env"} (refused)' in (folder / "BOARD.md").read_text()


async def test_a_citations_bare_quotation_marks_cost_no_second_call(panel, plan, project):
    reply = '{"criteria": ["It keeps [store.py:1 "import sqlite3"] as it is.", "It is fast."]}'
    result = await plan(
        labs(panel, {}, ada={"criteria": reply}, bo={}), working_directory=project()
    )
    assert (len(prompts(panel, "criteria")), result.citations.verified) == (1, 1)


async def test_a_seat_that_only_ever_asks_is_stopped_and_all_is_in_the_price(panel, task, project):
    config = labs(panel, {}, ada={"criteria": [READ % "store.py"] * 6 + [None]}, bo={})
    given = {"chain": "own", "working_directory": project()}
    async with Council(config) as council:
        bare, priced = [await council.estimate_plan(task, **g) for g in ({"chain": "own"}, given)]
        result = await council.plan(task, **given)
    asked = prompts(panel, "criteria")
    assert result.passed and len(asked) == 7
    assert "none is left). Reply again" in asked[-1] and "import sqlite3" in asked[-1]
    assert priced.calls == bare.calls // 2 * 7


async def test_a_resumed_plan_is_shown_what_was_looked_up_then(panel, task, project):
    script = {"criteria": [READ % "store.py", None], "build": [Http(500), None]}
    config, folder = labs(panel, {"seats": {"builder": "ada"}}, ada=script, bo={}), project()
    async with Council(config) as council:
        failed = await council.plan(task, chain="own", working_directory=folder)
        Path(folder, "store.py").write_text("changed")
        assert (await council.resume(failed.run_id)).passed
    first, second = prompts(panel, "build")
    assert first == second and "import sqlite3" in second


async def test_a_plan_is_told_its_own_projects_decisions_and_no_others(panel, task, project):
    ours, theirs = project("ours"), project("theirs")
    (adr := Path(ours, "docs/adr/0001-search.md")).parent.mkdir(parents=True)
    adr.write_text(f"# {TASK}\n\n## Status\n\nAccepted\n\n## Decision\n\nUse Marzipan.\n")
    async with Council(labs(panel, {}, ada={}, bo={})) as council:
        panel.script(ada=vote("Zanzibar"), bo=vote("Zanzibar"))
        decided = await council.discuss(TASK, rounds=1, working_directory=ours, use_memory=False)
        assert not any("Marzipan" in seen.prompt for seen in panel.seen)
        labs(panel, ada={}, bo={})
        for folder, expected in ((ours, True), (theirs, False), (None, False)):
            panel.seen.clear()
            await council.plan(task, chain="own", working_directory=folder)
            told = prompts(panel, "build")[0]
            assert ("Zanzibar" in told) == ("Marzipan" in told) == expected

        panel.seen.clear()
        given = {"chain": "own", "follows": decided.run_id, "use_memory": False}
        followed = await council.plan(task, **given)
        told = prompts(panel, "build")[0]
        assert "follows on" in told and "Zanzibar" in told and "store.py" in told
        found = await council.search(decision_id=followed.run_id)
        assert found["project"] == ours
        assert any("follows" in each["relations"] for each in found["related_decisions"])
        with pytest.raises(BadRequest, match="another project"):
            await council.plan(task, working_directory=theirs, **given)


@pytest.mark.parametrize("in_projects", [True, False])
async def test_one_clients_file_does_not_quote_anothers_task(panel, task, project, in_projects):
    folders = [project(name) if in_projects else None for name in ("first", "second")]
    async with Council(labs(panel, {}, ada={}, bo={})) as council:
        task.write_text(f"{TASK} Xylophone.")
        first = await council.plan(task, chain="own", working_directory=folders[0])
        task.write_text(f"{TASK} Quokka.")
        given = {"working_directory": folders[1], "use_memory": False}
        second = await council.plan(task, chain="own", **given)
        assert "Xylophone" not in await council.html(second.run_id)
        assert "Quokka" not in await council.html(first.run_id)


def test_the_command(panel, task, project):
    config, folder = labs(panel, {}, ada={}, bo={}), project()
    flags = ("--chain", "own", "--dir", folder, "--file", "*.sql")
    assert moot_json("plan", str(task), *flags, "--config", config, run=here)["passed"]
    assert "CREATE TABLE" in panel.seen[0].prompt
