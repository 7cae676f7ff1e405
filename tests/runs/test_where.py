"""A run records the project, the branch and the commit in which it was asked."""

import asyncio
import threading

import pytest
from rich.cells import cell_len
from rich.text import Text

from moot.models.checkout import Where
from moot.service import Council
from support.doors import here
from support.panel import vote
from support.project import Project
from support.stored import started


@pytest.fixture
def shop(tmp_path):
    return Project(tmp_path / "shop").commit({"a.py": "x = 1\n"})


@pytest.fixture
def config(panel):
    panel.script(ada="approve", bo="approve")
    return panel.config()


async def where_of(council, result):
    return (await council._runs.state(result.run_id)).history.started.where


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({}, "shop"),
        ({"branch": "main"}, "shop, branch main"),
        ({"commit": "1a2b3c4d5e"}, "shop, commit 1a2b3c4"),
        (
            {"branch": "main", "commit": "1a2b3c4d5e", "dirty": True},
            "shop, branch main at 1a2b3c4, with uncommitted changes",
        ),
    ],
)
def test_it_reads_as_a_phrase(fields, text):
    assert str(Where(project="shop", **fields)) == text


async def test_each_procedure_records_the_repository_that_it_is_started_in(config, shop):
    shop.git("remote", "add", "origin", "https://me:made-up@example.com/acme/other.git")
    clean = Where(project="shop", branch="main", commit=shop.git("rev-parse", "HEAD"))
    async with Council(config, started_in=shop.root) as council:
        assert await where_of(council, await council.deliberate("Which?")) == clean
        assert await where_of(council, await council.ask("ada", "Hello?")) == clean
        shop.write({"a.py": "x = 2\n"})
        edited = await where_of(council, await council.quorum("Hi?", models=["ada", "bo"]))
    assert edited == clean.model_copy(update={"dirty": True})


async def test_a_review_records_what_was_reviewed(config, shop):
    shop.git("switch", "-c", "topic")
    tip = shop.commit({"a.py": "x = 2\n"}).git("rev-parse", "HEAD")
    shop.git("switch", "main")
    shop.write({"new.py": "y = 1\n"})
    async with Council(config) as council:
        folder = str(shop.root)
        ranged = await council.review(diff="main...topic", working_directory=folder)
        assert await where_of(council, ranged) == Where(project="shop", branch="topic", commit=tip)
        new = await where_of(council, await council.review(working_directory=folder))
    assert (new.branch, new.commit, new.dirty) == ("main", shop.git("rev-parse", "main"), True)


async def test_it_records_as_much_as_there_is(config, shop, tmp_path):
    plain, unborn = Project(tmp_path / "notes"), Project(tmp_path / "new")
    unborn.git("init", "-b", "trunk")
    shop.git("worktree", "add", "--detach", str(tmp_path / "agent-7"))
    expected = {
        None: None,
        str(plain.root): Where(project="notes"),
        str(unborn.root): Where(project="new", branch="trunk"),
        str(tmp_path / "agent-7"): Where(project="shop", commit=shop.git("rev-parse", "HEAD")),
    }
    async with Council(config) as council:
        for folder, where in expected.items():
            result = await council.deliberate("Which?", working_directory=folder)
            assert await where_of(council, result) == where


async def test_a_commit_between_two_like_requests_does_not_part_them(panel, shop):
    gate = threading.Event()
    panel.script(ada=vote("A", gate=gate), bo=vote("A", gate=gate))
    async with Council(panel.config(), started_in=shop.root) as council:
        first = await council.start("Which?")
        await asyncio.to_thread(shop.commit, {"a.py": "x = 2\n"})
        assert await council.start("Which?") == first
        gate.set()


async def test_the_list_gives_project_branch_and_result(config, shop):
    async with Council(config, started_in=shop.root) as council:
        council._parts.journal.begin("older", started("older", memory_project="/work/bank.git"))
        council._parts.journal.release("older")
        await council.deliberate("Which?")
        await council.record_outcome("last", "reversed")
        shop.git("switch", "-c", "topic")
        shop.write({"a.py": "x = 2\n"})
        review = await council.review(working_directory=str(shop.root))
        rows = (await council.runs())["runs"]
    places = [(row["project"], row["branch"]) for row in rows]
    assert places == [("shop", "topic"), ("shop", "main"), ("bank", None)]
    assert rows[0]["result"] == review.account.answer
    assert rows[1]["result"].startswith("The team has reversed this verdict.")


def test_the_list_fits_a_terminal(config, shop, monkeypatch):
    monkeypatch.chdir(shop.root)
    here("deliberate", "どちらが良いですか " * 20, "--config", config)
    terminal = {"TTY_COMPATIBLE": "1", "COLUMNS": "80", "TERM": "xterm"}
    shown = Text.from_ansi(here("runs", "--config", config, env=terminal).stdout)
    first, question, result = shown.plain.strip().splitlines()
    assert first.endswith("  complete  shop, main") and "approve" in result
    assert cell_len(question) == 80 and question.endswith("…")
