"""`last` and an id's ending name a run, at every door."""

import asyncio

import pytest

from moot.service import BadRequest, Council
from moot.service.names import find_runs
from support.doors import call, here, refusal, served
from support.panel import Http
from support.project import Project
from support.reviews import AFTER, BEFORE, finds
from support.stored import decision, started
from support.web import serving


@pytest.fixture
def config(panel):
    panel.script(ada="Queue", bo="Queue")
    return panel.config()


@pytest.fixture
def shop(tmp_path):
    return Project(tmp_path / "shop").commit({"stats.py": BEFORE})


@pytest.fixture
def bank(tmp_path):
    return Project(tmp_path / "bank").commit({"stats.py": BEFORE})


async def decided(config, project, question="Which?", **arguments):
    async with Council(config, started_in=project.root) as council:
        return (await council.deliberate(question, **arguments)).run_id


def store_runs(council, *ids):
    for run_id in ids:
        council._parts.journal.begin(run_id, started(run_id))
        council._parts.journal.release(run_id)


async def test_an_ending_names_the_one_run_that_has_it(config):
    one, two = "20260101-120000-abc123", "20260101-120001-ffc123"
    async with Council(config) as council:
        store_runs(council, one, two)
        for name in ("bc123", " ABC123\n", "00-abc123", f" {one.upper()} "):
            assert (await council.status(name)).run_id == one
        with pytest.raises(BadRequest, match=f"2 ids end in 'c123'.*\n  {two}  Which.*\n  {one}"):
            await council.cancel("c123")
        for name in ("", " ", "%", "_", "abc", "20260101", "\0"):
            with pytest.raises(BadRequest, match="No run has the id"):
                await council.status(name)


async def test_a_whole_id_is_never_taken_for_an_ending(config):
    async with Council(config) as council:
        for name in ("12", "112", "Rec-A"):
            council._parts.memory.remember(decision(name))
        assert [await council.id_of(name) for name in ("12", "rec-a")] == ["12", "Rec-A"]
        assert (await council.forget("12"))["forgotten"] == "12"


async def test_forgetting_takes_no_short_ending(config, shop):
    run_id = await decided(config, shop)
    async with Council(config) as council:
        with pytest.raises(BadRequest, match=f"Nothing was removed. If you mean {run_id}"):
            await council.forget(run_id[-5:])
        assert (await council.forget(run_id[-6:]))["forgotten"] == run_id
        assert (await council.runs())["runs"] == []


async def test_last_stays_in_the_project(config, shop, bank, tmp_path):
    notes, empty = Project(tmp_path / "notes").write({"a/b.txt": ""}), Project(tmp_path / "new")
    plain = await decided(config, notes, working_directory=str(notes.root))
    ours, theirs = await decided(config, shop), await decided(config, bank)
    expected = {shop.root: ours, bank.root: theirs, notes.root / "a": plain, tmp_path: theirs}
    for folder, run_id in expected.items():
        async with Council(config, started_in=folder) as council:
            assert (await council.status(" Last ")).run_id == run_id
    async with Council(config, started_in=empty.commit().root) as council:
        for act in (council.forget, council.resume, council.cancel, council.transcript):
            with pytest.raises(BadRequest, match="no run in new"):
                await act("last")


async def test_last_outlasts_a_new_remote(config, shop):
    async with Council(config, started_in=shop.root) as council:
        run_id = (await council.ask("ada", "Hello?")).run_id
        shop.git("remote", "add", "origin", "https://example.com/acme/shop")
        assert await council.id_of("last") == run_id


async def test_last_is_of_the_kind_that_the_call_acts_on(config, panel, shop, bank, tmp_path):
    first, second = await decided(config, shop), await decided(config, shop, "What else?")
    theirs = await decided(config, bank)
    shop.git("worktree", "add", str(tmp_path / "other"))
    other = Project(tmp_path / "other")
    async with Council(config, started_in=shop.root) as council:
        panel.script(ada=finds(), bo=finds())
        ours, _ = [
            await council.review(working_directory=str(tree.write({"stats.py": AFTER}).root))
            for tree in (shop, other)
        ]
        panel.script(ada="Queue", bo="Queue")
        talk = await council.ask("ada", "Hello?")
        assert await council.id_of("last") == talk.run_id
        assert (await council.dismiss("last", "F1", reason="Meant."))["run_id"] == ours.run_id
        noted = await council.record_outcome("last", "adopted", supersedes=[first[-6:]])
        assert (noted["decision_id"], noted["outcomes"][0]["supersedes"]) == (second, [first])
        for asked in ({"decision_id": "last"}, {"query_text": second[-6:]}):
            traced = await council.search(operation="trace_evolution", **asked)
            assert traced["decision_id"] == second
        there = await council.deliberate("Then?", follows="last", working_directory=str(bank.root))
        assert there.precedents[0].id == theirs


async def test_tools_name_the_whole_id(config, shop, monkeypatch):
    run_id = await decided(config, shop)
    monkeypatch.chdir(shop.root)
    async with served(config) as client:
        for tool in ("run_status", "resume_run", "cancel_run", "read_run_file"):
            assert (await call(client, tool, run_id="last"))["run_id"] == run_id


def test_commands_name_the_whole_id(config, shop, monkeypatch):
    run_id = asyncio.run(decided(config, shop))
    monkeypatch.chdir(shop.root)
    followed = here("deliberate", "And then?", "--follows", "last", "--config", config)
    assert f"Earlier decisions: {run_id}" in followed.stderr
    here("forget", "last", "--config", config)
    for command in (
        "show last",
        "show last --html",
        "outcome last adopted",
        "move last",
        "forget last",
    ):
        done = here(*command.split(), "--config", config)
        assert done.returncode == 0 and run_id in done.stdout, done


async def test_on_a_server_last_is_the_callers_own(config):
    with serving(config) as server:
        one, two = (server.mcp({"Moot-Caller": name}) for name in ("one", "two"))
        async with one, two, server.mcp() as nameless:
            run_id = (await call(one, "deliberate", question="Which?"))["run_id"]
            assert "names nothing" in await refusal(two, "cancel_run", run_id="last")
            for client in (two, nameless):
                await call(client, "deliberate", question="What else?")
            assert (await call(one, "run_status", run_id="last"))["run_id"] == run_id
            assert "Moot-Caller" in await refusal(nameless, "run_status", run_id="last")
        for page in ("runs", "decisions"):
            assert server.ask(f"/{page}/{run_id[-6:]}").headers["location"] == f"/runs/{run_id}"
        assert server.ask("/runs/nothing").status == 404


async def test_in_a_teams_store_last_is_ones_own(panel, postgres, shop, monkeypatch, tmp_path):
    panel.script(ada="Queue", bo="Queue")
    config = panel.config(decision_graph={"url": postgres.database()})
    mine = await decided(config, shop)
    with monkeypatch.context() as colleague:
        colleague.setenv("HOME", str(tmp_path / "colleague"))
        theirs = await decided(config, shop, "What else?")
    async with Council(config, started_in=shop.root) as council:
        assert [await council.id_of("last", kind) for kind in ("run", "decision")] == [mine, mine]
        assert await council.id_of(theirs[-6:].upper()) == theirs


async def test_a_failed_run_is_found_by_its_words_or_its_id(config, panel, shop):
    await decided(config, shop)
    panel.script(ada=Http(401), bo=Http(401))
    failed = await decided(config, shop, "Welche Größe hat die ÜBERGABE, 100%?")
    async with Council(config) as council:
        for text in ("übergabe größe", failed[-6:].upper(), "shop 100%"):
            assert find_runs(council._parts, text, 5) == [failed]
        assert find_runs(council._parts, "übergabe kafka", 5) == []


async def test_last_does_not_pass_over_a_debate_that_failed(config, panel, shop):
    await decided(config, shop)
    panel.script(ada=Http(401), bo=Http(401))
    failed = await decided(config, shop, "What else?")
    async with Council(config, started_in=shop.root) as council:
        with pytest.raises(BadRequest, match=f"run {failed}, has left no decision"):
            await council.record_outcome("last", "adopted")
