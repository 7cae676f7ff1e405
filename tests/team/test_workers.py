"""Real workers on a real PostgreSQL, killed, stalled and stopped in mid-round."""

import asyncio
import base64
import json
import pickle
import signal
import threading
from collections import Counter
from pathlib import Path

import pytest

from moot.service import Council
from support.doors import QUESTION, call, mcp, moot_json, refusal
from support.labs import TASK, labs, objects
from support.panel import vote
from support.postgres import PASSWORD

pytestmark = pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="uses POSIX signals")


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.1)


def answers(postgres, url):
    query = "SELECT count(*) FROM moot.entries WHERE body->'event'->>'kind' = 'called'"
    return postgres.sql(query, url)[0][0]


def keyed(panel, url, **sections):
    """Each process shows its own key, so the panel can tell who bought a call."""
    graph = {"url": url, **sections.pop("decision_graph", {})}
    return panel.config(adapter={"api_key": "${WHO}"}, decision_graph=graph, **sections)


def buyers(calls):
    return [seen.headers["authorization"].split()[-1] for seen in calls]


@pytest.fixture(autouse=True)
def _the_tests_key(monkeypatch):
    monkeypatch.setenv("WHO", "server")


async def test_of_two_workers_one_is_killed_and_no_recorded_call_is_bought_again(
    panel, postgres, url, hire
):
    gate = threading.Event()
    panel.script(ada="x", bo="x", cy=vote("x", gate=gate))
    config = keyed(panel, url)
    doomed, survivor = (hire(config, "--runs=3", env={"WHO": who}) for who in ("one", "two"))
    doomed.ready(), survivor.ready()
    async with Council(config) as council:
        ids = [await council.start(f"Plan {n}?", use_memory=False) for n in range(6)]
        await until(lambda: answers(postgres, url) == 12 and len(panel.seen) == 18)
        assert Counter(buyers(panel.seen)) == {"one": 9, "two": 9}
        doomed.kill()
        assert {row["status"] for row in (await council.runs())["runs"]} == {"running"}
        gate.set()
        results = [await council.status(run_id, wait=60) for run_id in ids]
        assert (await council.search("Plan", threshold=0, limit=10))["count"] == 6
    assert [(r.status, r.verdict.votes) for r in results] == [("complete", 3)] * 6
    assert Counter(seen.model for seen in panel.calls("turn")) == {"ada": 6, "bo": 6, "cy": 9}
    assert buyers(panel.calls("summary")) == ["two"] * 6
    assert sum("1 call unanswered" in " ".join(r.warnings) for r in results) == 3
    await until(lambda: not postgres.sql("SELECT 1 FROM moot_queue.workflow_status", url))
    assert postgres.sql("SELECT * FROM moot.claims", url) == []
    assert PASSWORD not in doomed.said + survivor.said


async def test_a_stalled_worker_wakes_to_write_nothing_and_buy_nothing(panel, postgres, url, hire):
    first, second = threading.Event(), threading.Event()
    panel.script(ada="x", bo=[vote("stale", gate=first), vote("x", gate=second)], cy="x")
    # One call at a time, so that cy's is reserved and waiting when the worker stalls.
    config = keyed(panel, url, decision_graph={"lease_seconds": 2}, defaults={"max_concurrency": 1})
    stalled = hire(config, env={"WHO": "one"}).ready()
    async with Council(config) as council:
        run_id = await council.start(QUESTION)
        await until(lambda: len(panel.seen) == 2)
        stalled.process.send_signal(signal.SIGSTOP)
        first.set()
        successor = hire(config, env={"WHO": "two"})
        await until(lambda: len(panel.seen) == 3)
        stalled.process.send_signal(signal.SIGCONT)
        stalled.wait_to_say("stops in this process")
        second.set()
        result = await council.status(run_id, wait=60)
        assert (result.status, result.voting_result.final_tally) == ("complete", {"x": 3})
        assert "stale" not in await council.transcript(run_id)
        assert buyers(panel.seen) == ["one", "one", "two", "two", "two"]

        # It has lost that run, and not its job.
        successor.kill()
        assert (await council.deliberate("And now?", wait=60)).status == "complete"
        assert set(buyers(panel.seen[5:])) == {"one"}


async def test_a_worker_that_is_stopped_leaves_its_runs_to_the_next(panel, postgres, url, hire):
    panel.script(ada="x", bo=[vote("x", gate=threading.Event())] * 3 + ["x"])
    config = keyed(panel, url)
    leaving = hire(config, env={"WHO": "one"}).ready()
    async with Council(config) as council:
        left, cancelled, resumed = [await council.start(f"Plan {n}?") for n in range(3)]
        await until(lambda: answers(postgres, url) == 3 and len(panel.seen) == 6)
        leaving.process.terminate()
        assert leaving.process.wait(30) == 0
        assert "Traceback" not in leaving.said

        # With no worker left, nobody is kept waiting.
        assert (await council.status(left, wait=None)).status == "interrupted"
        assert (await council.cancel(cancelled)).status == "cancelled"
        assert (await council.resume(resumed)).status == "complete"
        assert (await council.deliberate(QUESTION)).status == "complete"
        assert set(buyers(panel.seen[6:])) == {"server"}

        before = len(panel.seen)
        hire(config, env={"WHO": "two"}).ready()
        assert (await council.status(left, wait=60)).status == "complete"
        await until(lambda: not postgres.sql("SELECT 1 FROM moot_queue.workflow_status", url))
        assert (await council.status(cancelled)).status == "cancelled"
    assert [(s.model, s.kind) for s in panel.seen[before:]] == [("bo", "turn"), ("ada", "summary")]


async def test_any_server_joins_shows_cancels_and_reads_any_run(panel, url, hire, tmp_path):
    panel.script(ada="x", bo=[vote("x", gate=threading.Event()), "x"])
    config = keyed(panel, url, mcp={"wait_seconds": 0.2}, server={"max_runs": 2})
    worker = hire(config, "--runs=1", env={"WHO": "one", "MOOT_HOME": str(tmp_path / "far")})
    async with mcp(config) as here, Council(config) as there:
        worker.ready()
        run_id = (await call(here, "deliberate", question=QUESTION))["run_id"]
        await until(lambda: len(panel.seen) == 2)
        assert await there.start(QUESTION) == run_id

        # The worker is full, so this one waits, and is cancelled without a call.
        waiting = await there.start("Something else?")
        assert "limit of 2 runs" in await refusal(here, "deliberate", question="A third?")
        assert (await call(here, "cancel_run", run_id=waiting))["status"] == "cancelled"
        assert (await there.cancel(run_id)).status == "cancelled"
        assert len(panel.seen) == 2

        assert (await there.resume(run_id)).status == "complete"
        assert "Unanimous" in (await call(here, "read_run_file", run_id=run_id))["text"]
    assert set(buyers(panel.seen)) == {"one"}
    assert moot_json("show", run_id, "--config", config)["decision_id"]


async def test_a_run_stays_where_it_began_if_a_worker_lacks_its_key_or_folder(
    panel, url, hire, tmp_path
):
    panel.script(ada="x", bo="x")
    mine = {"base_url": panel.url, "api_key": "${MINE}"}
    config = keyed(panel, url, adapters={"mine": mine})
    shared, private = tmp_path / "shared" / "project", tmp_path / "shared-not"
    shared.mkdir(parents=True), private.mkdir()
    hire(config, "--shared", shared.parent, env={"WHO": "one"}).ready()
    (config.parent / "mine").mkdir()
    (own := config.parent / "mine" / "config.yaml").write_text(config.read_text())
    (own.parent / ".env").write_text("MINE=server")
    async with Council(own) as council:
        for arguments, buyer in [
            ({"working_directory": str(shared)}, "one"),
            ({"working_directory": str(private)}, "server"),
            ({"participants": ["ada", "bo@mine"]}, "server"),
        ]:
            panel.seen.clear()
            assert (await council.deliberate(QUESTION, **arguments)).status == "complete"
            assert set(buyers(panel.seen)) == {buyer}


async def test_a_plan_pauses_on_a_worker_and_is_answered_through_a_server(
    panel, url, hire, tmp_path
):
    chain = {"seats": {"critics": ["ada", {"provider": "external", "lab": "kim"}]}}
    labs(panel, chain, ada={})
    config = keyed(panel, url)
    (task := tmp_path / "task.md").write_text(TASK)
    hire(config, env={"WHO": "one"}).ready()
    async with Council(config) as here, Council(config) as there:
        paused = await here.plan(task, chain="own")
        assert (await there.external_prompt(paused.run_id))["seat"] == "kim"
        result = await there.submit(paused.run_id, json.dumps(objects()))
        files = await here.files(paused.run_id)
    assert result.passed and set(buyers(panel.seen)) == {"one"}
    assert {file.name for file in Path(result.folder).iterdir()} == set(files)


async def test_a_restart_of_the_database_loses_no_answer_and_no_waiting_caller(
    panel, postgres, url, hire
):
    gate = threading.Event()
    panel.script(ada="x", bo=vote("x", gate=gate))
    config = keyed(panel, url)
    worker = hire(config, env={"WHO": "one"}).ready()
    async with Council(config) as council:
        waiting = asyncio.create_task(council.deliberate(QUESTION, wait=60))
        await until(lambda: answers(postgres, url) == 1 and len(panel.seen) == 2)
        await asyncio.to_thread(postgres.stop)
        try:
            gate.set()
            await until(lambda: "waiting to be stored" in worker.said)
            # So that the caller is back first, and finds no worker present.
            worker.process.send_signal(signal.SIGSTOP)
        finally:
            await asyncio.to_thread(postgres.start)
        await asyncio.sleep(1)
        worker.process.send_signal(signal.SIGCONT)
        result = await waiting
    assert (result.status, result.warnings) == ("complete", []) and result.decision_id
    assert len(panel.seen) == answers(postgres, url) == 3
    assert PASSWORD not in worker.said


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


async def test_a_pickle_on_the_queue_is_never_loaded(panel, postgres, url, hire, tmp_path):
    worker = hire(keyed(panel, url)).ready()
    pickled = base64.b64encode(pickle.dumps(Touch(mark := tmp_path / "mark"))).decode()
    postgres.sql(
        "SELECT moot_queue.enqueue_workflow('drive', 'runs', app_version => '1');"
        f"UPDATE moot_queue.workflow_status SET serialization = 'py_pickle', inputs = '{pickled}'",
        url,
    )
    await until(lambda: mark.exists() or "py_pickle is not available" in worker.said)
    assert not mark.exists()
