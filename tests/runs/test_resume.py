"""Resuming: what is recorded is never bought again."""

import asyncio
import json
import os
import random
import re
import sqlite3
import subprocess
import threading
import time
from collections import Counter
from contextlib import closing

import pytest

from moot.service import BadRequest, Council
from support.doors import MOOT, QUESTION, deliberate
from support.panel import SUMMARY, Http, Say, vote
from support.starts import moot_command

STORE = "decision_graph.db"
SEATS, CALLS = 3, 13
"""Of `messy_debate`."""
KILL_POINTS = range(1, CALLS + 1)


async def test_a_partial_run_asks_only_the_absent_and_updates_its_decision(panel):
    panel.script(ada="x", bo="y", cy=[Http(401), "y"])
    async with Council(panel.config()) as council:
        first = await council.deliberate(QUESTION, rounds=1)
        assert (first.status, first.verdict.outcome) == ("partial", "tie")
        second = await council.resume(first.run_id)
        found = await council.search(QUESTION)
    assert (second.status, second.verdict.option, second.absent) == ("complete", "y", [])
    assert Counter(call.model for call in panel.calls("turn")) == {"ada": 1, "bo": 1, "cy": 2}
    assert second.usage.calls == len(panel.seen) and len(panel.calls("summary")) == 2
    assert [(d["id"], d["winning_option"]) for d in found["results"]] == [(first.decision_id, "y")]
    assert second.transcript_path == first.transcript_path


async def test_a_resumed_run_is_not_advised_by_its_own_decision(panel):
    panel.script(ada="x", bo="x", cy=[Http(401), "y"])
    async with Council(panel.config(decision_graph={"advice_from_round": 2})) as council:
        resumed = await council.resume((await council.deliberate(QUESTION)).run_id)
    assert resumed.rounds_completed > 1 and resumed.precedents == []


async def test_a_seat_dropped_early_is_asked_for_the_last_round_alone(panel):
    panel.script(ada="x", bo="y", cy="x", di=[Http(402), "x"])
    async with Council(panel.config()) as council:
        first = await council.deliberate(QUESTION, rounds=2)
        second = await council.resume(first.run_id)
    assert "Round 2 of" in panel.calls("turn", "di")[1].prompt and len(panel.calls("turn")) == 8
    assert (second.status, second.verdict.votes, second.verdict.blind_tally) == (
        "complete",
        3,
        {"x": 2, "y": 1},
    )


async def test_a_failed_run_goes_on_with_its_own_seats_and_todays_keys(panel):
    panel.script(ada=[Http(401), "x"], bo=[Http(401), "x"])
    failed = await deliberate(panel.config(adapter={"api_key": "old"}, seat={"role": "judge"}))
    (panel.folder / "prompts").mkdir()
    (panel.folder / "prompts" / "turn.md").write_text("CHANGED {question}")
    today = panel.config(adapter={"api_key": "new"}, seats={"zed": {"adapter": "mock"}})
    async with Council(today) as council:
        done = await council.resume(failed.run_id)
    assert (done.status, done.participants) == ("complete", ["ada", "bo"])
    before, after = panel.calls("turn", "ada")
    assert after.body == before.body and after.headers["authorization"] == "Bearer new"


async def test_a_run_whose_adapter_is_gone_is_refused_and_kept(panel, tmp_path):
    panel.script(ada=Http(500), bo=Http(500))
    failed = await deliberate(panel.config(), rounds=1)
    (tmp_path / "empty.yaml").touch()
    async with Council(tmp_path / "empty.yaml") as council:
        with pytest.raises(BadRequest, match="needs the adapter local"):
            await council.resume(failed.run_id)
        assert await council.status(failed.run_id) == failed


async def test_resuming_a_complete_run_calls_nobody(panel):
    panel.script(ada="x", bo="x")
    done = await deliberate(config := panel.config())
    async with Council(config) as council:
        assert await council.resume(done.run_id) == done
    assert len(panel.seen) == 3


async def test_two_drivers_never_share_a_run(panel):
    gate = threading.Event()
    panel.script(ada="x", bo=[Http(500), vote("x", gate=gate)])
    failed = await deliberate(config := panel.config(), rounds=1)
    async with Council(config) as one, Council(config) as two:
        both = asyncio.gather(one.resume(failed.run_id), two.resume(failed.run_id))
        await asyncio.to_thread(panel.wait_for, 3)
        gate.set()
        first, second = await both
    assert first == second and first.status == "complete" and len(panel.calls("turn")) == 3


def messy_debate(panel, **sections):
    """Replies depend on the prompt alone, so a call that is bought twice gives the same answer."""
    dice = random.Random(0)

    def seat(*options):
        def reply(seen):
            number = int(re.search(r"Round (\d)", seen.prompt)[1])
            option, delay = options[number - 1], dice.random() / 20
            return vote(option, f"point{number}", delay=delay) if option else Say("Hmm.", delay)

        return reply

    panel.script(
        ada=seat("Ship it", "Ship it", "Ship it"),
        bo=seat("Release the build", None, "Ship it"),
        cy=seat("Rewrite", "Rewrite", "Rewrite"),
    )
    panel.script("ballot", bo=vote("Ship it", delay=0.02))
    panel.script("clerk", ada=Say('{"same": [[1, 3]]}', 0.02))
    panel.script("confirm", bo=vote("Ship it", delay=0.02))
    panel.script("summary", ada=Say(json.dumps(SUMMARY), 0.02))
    return panel.config(**sections)


def serve_a_debate(config, command):
    """A real server, spoken to by hand so that nothing tidies up after it is killed."""
    server = subprocess.Popen(
        [*command, "serve", "--config", config], stdin=-1, stdout=-1, text=True
    )
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    call = {"name": "deliberate", "arguments": {"question": QUESTION, "use_memory": False}}
    for message in (
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        if message.get("id") == 1:
            assert json.loads(server.stdout.readline())["id"] == 1
    return server


def recorded_calls(store):
    with closing(sqlite3.connect(store)) as db:
        return db.execute("select count(*) from charges where usd is not null").fetchone()[0]


async def assert_resumes_as_if_unbroken(council, panel, store):
    (listed,) = (await council.runs())["runs"]
    recorded = recorded_calls(store)
    assert listed["status"] == "interrupted" or recorded == CALLS
    before = len(panel.seen)
    resumed = await council.resume(listed["run_id"])
    assert len(panel.seen) - before == CALLS - recorded
    assert (await council.search(QUESTION))["count"] == 1

    unbroken = await council.deliberate(QUESTION, use_memory=False)
    assert unbroken.usage.calls == CALLS and unbroken.verdict.option == "Ship it"
    for field in ("status", "verdict", "voting_result", "convergence_info", "summary", "usage"):
        assert getattr(resumed, field) == getattr(unbroken, field)


def await_kill_point(panel, calls):
    panel.wait_for(calls)
    time.sleep(random.Random(calls).random() / 25)


@pytest.mark.parametrize("calls", KILL_POINTS)
async def test_a_run_cut_off_at_any_point_resumes_to_the_same_verdict(
    panel, home, tmp_path, monkeypatch, calls
):
    """A copy of a live store holds what a kill would leave: the commits so far, and no claim."""

    def copy_store():
        await_kill_point(panel, calls)
        asked = len(panel.seen)
        source, target = (sqlite3.connect(folder / STORE) for folder in (home / "moot", tmp_path))
        with closing(source), closing(target):
            source.backup(target)
        return asked

    async with Council(config := messy_debate(panel)) as council:
        copying = asyncio.create_task(asyncio.to_thread(copy_store))
        await council.start(QUESTION, use_memory=False)
        asked = await copying
    assert asked - recorded_calls(tmp_path / STORE) <= SEATS

    monkeypatch.setenv("MOOT_HOME", str(tmp_path))
    await asyncio.sleep(0.1)  # A request that was on the wire has now arrived.
    async with Council(config) as council:
        await assert_resumes_as_if_unbroken(council, panel, tmp_path / STORE)


@pytest.mark.parametrize("calls", KILL_POINTS if os.environ.get("MOOT_TEST_COLD") else [7])
async def test_a_server_that_is_killed_resumes_to_the_same_verdict(panel, home, calls):
    config, store = messy_debate(panel, embedding={"backend": "onnx"}), home / "moot" / STORE
    with serve_a_debate(config, [MOOT]) as server:
        await_kill_point(panel, calls)
        server.kill()
    await asyncio.sleep(0.1)  # A request that was on the wire has now arrived.
    assert len(panel.seen) - recorded_calls(store) <= SEATS
    async with Council(config) as council:
        await assert_resumes_as_if_unbroken(council, panel, store)


@pytest.mark.parametrize("end", ["terminate", "close"])
async def test_a_server_that_is_shut_down_leaves_its_run_resumable(panel, end):
    panel.script(ada="x", bo=[vote("x", gate=threading.Event()), "x"])
    with serve_a_debate(config := panel.config(), moot_command()) as server:
        panel.wait_for(2)
        server.terminate() if end == "terminate" else server.stdin.close()
        assert server.wait(30) == 0
        assert all(json.loads(line)["jsonrpc"] for line in server.stdout)
    async with Council(config) as council:
        (listed,) = (await council.runs())["runs"]
        assert listed["status"] == "interrupted"
        assert (await council.resume(listed["run_id"])).status == "complete"
