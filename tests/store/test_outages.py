"""Runs on a store that is locked, away, deleted or full: nothing that was paid for is lost."""

import asyncio
import os
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import Engine, event

from moot.decision_graph.store.sqlite import driver
from moot.deliberation.runtime import backlog
from moot.service import BadRequest, Council
from moot.service.runs import filing
from support.doors import QUESTION
from support.locks import locked
from support.panel import vote
from support.stored import child, output, sqlite_only

PRICED = {"price": {"input": 1, "output": 1}}
posix = pytest.mark.skipif(os.name != "posix", reason="deletes open files, or sets POSIX limits")


@pytest.fixture
def gate():
    return threading.Event()


@pytest.fixture
def config(panel, where, gate, monkeypatch):
    """A debate of three paid calls, of which the first two are answered when `gate` is set."""
    monkeypatch.setattr(driver, "BUSY_SECONDS", 0.1)
    panel.script(ada=vote("x", gate=gate), bo=vote("x", gate=gate))
    place = {"db_path": str(where)} if isinstance(where, Path) else {"url": where}
    return panel.config(seat=PRICED, decision_graph=place)


@pytest.fixture
def brisk(monkeypatch):
    """Shortens the second that a well store is given to answer."""
    monkeypatch.setattr(backlog, "_PROMPT_SECONDS", 0.1)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(backlog, "PATIENCE_SECONDS", 0.3)


async def until(condition):
    async with asyncio.timeout(60):
        while not await condition():
            await asyncio.sleep(0.02)


async def in_round_one(council, panel):
    before = len(panel.seen)
    run_id = await council.start(QUESTION)
    await asyncio.to_thread(panel.wait_for, before + 2)
    return run_id


async def answered(council, run_id):
    async def both():
        return (await council.status(run_id)).usage.calls == 2

    await until(both)


async def listed_spend(council):
    """The status of each run, and the calls and dollars of all."""
    total = (await council.spend())["total"]
    return [row["status"] for row in (await council.runs())["runs"]], total["calls"], total["usd"]


async def assert_whole(config, panel, run_id):
    """As another process finds it: complete, charged, remembered, and with nothing left to buy."""
    bought = len(panel.seen)
    async with Council(config) as other:
        result = await other.status(run_id, wait=60)
        assert (result.status, result.warnings, result.usage.calls) == ("complete", [], 3)
        assert await listed_spend(other) == (["complete"], 3, result.usage.usd)
        assert [found["id"] for found in (await other.search(QUESTION))["results"]] == [run_id]
        assert await other.resume(run_id) == result
    assert len(panel.seen) == bought


async def test_a_lock_delays_the_next_call_and_no_caller(config, panel, where, gate):
    async with Council(config) as council, Council(config) as other:
        run_id = await in_round_one(council, panel)
        with locked(where):
            gate.set()
            await answered(council, run_id)
            assert (await other.status(run_id, wait=0.5)).status == "running"
            assert (await listed_spend(council))[:2] == (["running"], 2)
            assert await other.start(QUESTION) == run_id
            assert len(panel.seen) == 2
        assert (await council.status(run_id, wait=60)).decision_id == run_id
    await assert_whole(config, panel, run_id)


async def test_a_run_begun_under_a_lock_has_an_id_and_buys_nothing_yet(config, panel, where, gate):
    gate.set()
    async with Council(config) as council:
        await council.runs()
        with locked(where):
            run_id, again = await asyncio.gather(council.start(QUESTION), council.start(QUESTION))
            assert again == run_id and not panel.seen
            assert await listed_spend(council) == (["running"], 0, 0)
        await council.status(run_id, wait=60)
    await assert_whole(config, panel, run_id)


async def test_shutting_down_waits_to_write_the_answers(config, panel, where, gate, brisk):
    async with Council(config) as council:
        run_id = await in_round_one(council, panel)
        with locked(where):
            gate.set()
            await answered(council, run_id)
            closing = asyncio.create_task(council.aclose())
            assert not (await asyncio.wait([closing], timeout=0.3))[0]
        await closing
    async with Council(config) as council:
        assert (await listed_spend(council))[:2] == (["interrupted"], 2)
        await council.resume(run_id)
    assert len(panel.seen) == 3
    await assert_whole(config, panel, run_id)


@sqlite_only
async def test_shutting_down_gives_up_on_a_lock_with_the_calls_on_record(
    config, panel, where, gate, monkeypatch, brisk
):
    monkeypatch.setattr(backlog, "CLOSING_SECONDS", 0)
    async with Council(config) as council:
        run_id = await in_round_one(council, panel)
        with locked(where):
            gate.set()
            await answered(council, run_id)
            await council.aclose()
    async with Council(config) as council:
        assert await listed_spend(council) == (["interrupted"], 2, None)
        assert "may have been billed" in (await council.status(run_id)).warnings[-1]


async def test_a_resume_waits_out_a_lock_though_its_caller_gives_up(config, panel, where, gate):
    async with Council(config) as council:
        await council.cancel(run_id := await in_round_one(council, panel))
        gate.set()
        with locked(where), pytest.raises(TimeoutError):
            await asyncio.wait_for(council.resume(run_id), 0.4)
        await asyncio.to_thread(panel.wait_for, 5)
        assert (await council.status(run_id, wait=60)).status == "complete"


@sqlite_only
async def test_a_lock_that_lasts_gives_the_verdict_and_stores_it_later(
    config, panel, where, gate, impatient
):
    async with Council(config) as council:
        run_id = await in_round_one(council, panel)
        with locked(where):
            gate.set()
            result = await council.status(run_id, wait=60)
            assert (result.status, result.decision_id) == ("complete", None)
            assert "not stored in full" in result.warnings[0] and "locked" in result.warnings[0]
            assert await listed_spend(council) == (["complete"], 3, result.usage.usd)
            assert (await council.search(QUESTION))["count"] == 0
        await assert_whole(config, panel, run_id)
        assert (await council.status(run_id, wait=60)).warnings == []


@pytest.mark.parametrize("where", ["postgresql"], indirect=True)
async def test_a_run_that_is_cut_off_from_a_shared_store_buys_no_more_and_loses_nothing(
    config, panel, postgres, gate, impatient
):
    async with Council(config) as council:
        run_id = await in_round_one(council, panel)
        await asyncio.to_thread(postgres.stop)
        try:
            gate.set()
            result = await council.status(run_id, wait=60)
            assert (result.status, result.usage.calls, len(panel.seen)) == ("interrupted", 2, 2)
            assert "cannot be reached" in result.warnings[-1]
            with pytest.raises(BadRequest, match="not stored yet"):
                await council.resume(run_id)
        finally:
            await asyncio.to_thread(postgres.start)
    async with Council(config) as council:
        assert await listed_spend(council) == (["interrupted"], 2, result.usage.usd)
        assert (await council.resume(run_id)).status == "complete"
    assert len(panel.seen) == 3


async def test_no_statement_runs_on_the_event_loop(config, panel, gate):
    threads = set()

    def note(*_):
        threads.add(threading.current_thread())

    event.listen(Engine, "before_cursor_execute", note)
    try:
        async with Council(config) as council, Council(config) as other:
            run_id = await in_round_one(council, panel)
            assert (await other.cancel(run_id)).status == "cancelled"
            gate.set()
            assert (await other.resume(run_id)).status == "complete"
            for view in (council.transcript, council.files, council.html, council.search):
                await view(run_id)
            await listed_spend(council)
            await council.quality_metrics()
            await council.record_outcome(run_id, "adopted")
            await council.forget(run_id)
    finally:
        event.remove(Engine, "before_cursor_execute", note)
    assert threads and threading.current_thread() not in threads


def delete_with_log(path):
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink()


def restore_a_backup(path):
    path.with_name("backup").replace(path)


@posix
@sqlite_only
@pytest.mark.parametrize(
    "remove",
    [Path.unlink, delete_with_log, lambda path: shutil.rmtree(path.parent), restore_a_backup],
    ids=["file", "file and log", "folder", "replaced"],
)
async def test_a_store_that_is_removed_in_mid_run_gives_way_to_a_new_one(
    config, panel, where, gate, remove
):
    async with Council(config) as council, Council(config) as bystander:
        await council.runs(), await bystander.runs()
        with closing(sqlite3.connect(where)) as db:
            db.execute("VACUUM INTO ?", [str(where.with_name("backup"))])
        run_id = await in_round_one(council, panel)
        remove(where)
        gate.set()
        assert (await council.status(run_id, wait=60)).decision_id == run_id
        assert (await listed_spend(bystander))[0] == ["complete"]
        with child(where, "print(journal.runs(9)[0].status)", warm=True) as process:
            assert output(process) == "complete"
    await assert_whole(config, panel, run_id)


@posix
@sqlite_only
async def test_a_new_store_is_searched_for_its_own_decisions(config, where, gate):
    gate.set()
    async with Council(config) as council:
        await council.deliberate("Which colour suits the logo?")
        where.unlink()
        later = await council.deliberate(QUESTION)
        found = (await council.search(QUESTION, threshold=0))["results"]
    assert [each["id"] for each in found] == [later.decision_id]


@sqlite_only
@pytest.mark.parametrize("step", ["write_private", "link_each", "Remembered"])
async def test_a_bug_in_filing_costs_a_warning_and_not_the_verdict(config, gate, monkeypatch, step):
    monkeypatch.setattr(filing, step, None)
    gate.set()
    async with Council(config) as council:
        result = await council.deliberate(QUESTION)
        assert (await listed_spend(council))[0] == ["complete"]
    assert (result.status, result.verdict.option) == ("complete", "x")
    assert "moot itself failed (TypeError)" in result.warnings[0]


@posix
@sqlite_only
def test_a_full_disk_leaves_a_file_as_it_was(where, tmp_path):
    (folder := tmp_path / "transcripts").mkdir()
    (folder / "old.md").write_text("whole")
    code = """
        import resource
        from moot.service.whole_files import write_whole
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, -1))
        for name in ("old.md", "new.md"):
            try:
                write_whole(Path(sys.argv[2], name), "more")
            except OSError:
                print("refused")
    """
    with child(where, code, folder) as process:
        assert output(process).split() == ["refused"] * 2
    assert {file.name: file.read_text() for file in folder.iterdir()} == {"old.md": "whole"}
