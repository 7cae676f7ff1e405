"""Runs that outlast the call that began them."""

import asyncio
import json
import signal
import subprocess
import sys
import threading
import time
from contextlib import AsyncExitStack
from functools import partial

import psutil
import pytest

from moot.service import Council
from moot.service.runs.callers import calling
from support.doors import QUESTION, call, mcp, moot_json, refusal, served
from support.panel import vote
from support.starts import moot_command
from support.web import serving


async def collect(client, run_id):
    while (result := await call(client, "run_status", run_id=run_id))["status"] == "running":
        pass
    return result


async def test_a_slow_run_gives_its_id_is_joined_and_is_collected(panel):
    gate = threading.Event()
    panel.script(ada="x", bo="x", cy=["y", vote("x", gate=gate)])
    config = panel.config(mcp={"wait_seconds": 0.3}, seat={"price": {"input": 0, "output": 50}})
    async with mcp(config) as client:
        first = await call(client, "deliberate", question=QUESTION)
        run_id = first["run_id"]
        assert first["status"] == "running" and "run_status" in first["message"]
        waiting = {"round": 2, "outstanding": ["cy"], "tally": {"x": 2, "y": 1}}
        async with asyncio.timeout(60):
            while (status := await call(client, "run_status", run_id=run_id))[
                "progress"
            ] != waiting:
                pass
        assert status["usage"]["usd"] == 0.005 and status["verdict"]["option"] is None

        assert (await call(client, "deliberate", question=QUESTION))["run_id"] == run_id
        async with Council(config) as elsewhere:
            assert await elsewhere.start(QUESTION) == run_id
            gate.set()
            assert (await elsewhere.status(run_id, wait=None)).status == "complete"
        assert (await collect(client, run_id))["verdict"]["outcome"] == "unanimous"
    assert len(panel.seen) == 7

    async with mcp(config) as restarted:
        (listed,) = (await call(restarted, "list_runs"))["runs"]
        assert (listed["run_id"], listed["question"]) == (run_id, QUESTION)
        assert (await call(restarted, "resume_run", run_id=run_id))["status"] == "complete"
        assert "list_runs" in await refusal(restarted, "run_status", run_id="../nope")


async def ask(client, tool, **arguments):
    """A call that has begun to wait for its run, and the run's id."""
    heard = asyncio.Queue()

    async def progress(done, total, message):
        heard.put_nowait(message)

    asking = asyncio.create_task(client.call_tool(tool, arguments, progress_handler=progress))
    return asking, (await asyncio.wait_for(heard.get(), 60)).removeprefix("Run ")


async def give_up(asking):
    asking.cancel()
    await asyncio.wait([asking])


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize("door", ["stdio", "http"])
async def test_cancelling_a_call_cancels_its_run_which_can_be_resumed(panel, door, mode):
    stuck = vote("x", gate=threading.Event())
    panel.script(ada="x", bo=[stuck, stuck, "x"])
    async with AsyncExitStack() as stack:
        reach = partial(mcp, config := panel.config(mcp={"toolsets": ["core", "plans"]}))
        if door == "http":
            reach = stack.enter_context(serving(config)).mcp
        client = await stack.enter_async_context(reach(mode=mode))
        asking, run_id = await ask(client, "deliberate", question=QUESTION)
        while not (await call(client, "spend_report"))["total"]["calls"]:
            pass
        await asyncio.to_thread(panel.wait_for, 2)
        await give_up(asking)
        cancelled = await call(client, "run_status", run_id=run_id)
        assert (cancelled["status"], cancelled["decision_id"]) == ("cancelled", None)

        resuming, _ = await ask(client, "resume_run", run_id=run_id)
        await asyncio.to_thread(panel.wait_for, 3)
        await give_up(resuming)
        assert (await call(client, "run_status", run_id=run_id))["status"] == "cancelled"
        assert (await call(client, "resume_run", run_id=run_id))["status"] == "complete"
    assert len(panel.calls("turn", "ada")) == 1


@pytest.mark.parametrize("ending", ["complete", "cancelled"])
async def test_a_run_goes_on_while_any_call_that_asked_for_it_waits(panel, ending):
    gate = threading.Event()
    panel.script(ada="x", bo=vote("x", gate=gate))
    async with served(panel.config()) as client:
        first, run_id = await ask(client, "deliberate", question=QUESTION)
        second, _ = await ask(client, "deliberate", question=QUESTION)
        poll, _ = await ask(client, "run_status", run_id=run_id)
        await give_up(poll)
        await give_up(first)
        await asyncio.sleep(0.5)
        assert (await call(client, "list_runs"))["runs"][0]["status"] == "running"
        if ending == "cancelled":
            await give_up(second)
        else:
            gate.set()
            await second
        assert (await collect(client, run_id))["status"] == ending


async def test_a_run_whose_id_was_given_out_outlasts_a_cancelled_poll(panel):
    panel.script(ada="x", bo=vote("x", gate=threading.Event()))
    async with served(panel.config(mcp={"wait_seconds": 1})) as client:
        run_id = (await call(client, "deliberate", question=QUESTION))["run_id"]
        await give_up((await ask(client, "run_status", run_id=run_id))[0])
        assert (await call(client, "run_status", run_id=run_id))["status"] == "running"
        assert (await call(client, "cancel_run", run_id=run_id))["status"] == "cancelled"


async def test_time_spent_before_a_run_starts_counts_towards_the_wait(panel):
    panel.script(ada="x", bo=vote("x", gate=threading.Event()))
    async with Council(panel.config()) as council, asyncio.timeout(60):
        with calling(0):
            assert (await council.deliberate(QUESTION, wait=600)).status == "running"


@pytest.mark.parametrize("how", ["ctrl-c", "moot cancel"])
def test_cancelling_ends_the_seats_processes(panel, tmp_path, how):
    panel.script(ada="x")
    mark = tmp_path / "pid"
    code = f"import os, time; open({str(mark)!r}, 'w').write(str(os.getpid())); time.sleep(120)"
    config = panel.config(adapters={"slow": {"command": sys.executable, "args": ["-c", code]}})
    command = [*moot_command(), "deliberate", QUESTION, "--seat=ada", "--seat=slow", "--json"]
    with subprocess.Popen(
        [*command, "--config", config], stdout=-1, stderr=-1, text=True
    ) as debate:
        run_id = debate.stderr.readline().split()[-1]
        while not (mark.exists() and mark.read_text()):
            assert debate.poll() is None
            time.sleep(0.02)
        if how == "ctrl-c":
            debate.send_signal(signal.SIGINT)
        else:
            assert moot_json("cancel", run_id, "--config", config)["status"] == "cancelled"
        result = json.loads(debate.communicate(timeout=30)[0])
    assert (debate.returncode, result["status"]) == (3, "cancelled")
    assert not psutil.pid_exists(int(mark.read_text()))


def test_four_processes_share_a_new_store(panel):
    panel.script(ada="x", bo="x")
    config = panel.config(embedding={"backend": "onnx"})
    debates = [
        subprocess.Popen(
            [*moot_command(), "deliberate", f"Plan {n}?", "--json", "--config", config], stdout=-1
        )
        for n in range(4)
    ]
    results = [json.loads(debate.communicate(timeout=120)[0]) for debate in debates]
    assert [result["warnings"] for result in results] == [[]] * 4
    found = moot_json("search", "Plan", "--threshold=0", "--config", config)["results"]
    assert {row["id"] for row in found} == {result["decision_id"] for result in results}


async def test_at_the_limit_of_runs_a_repeat_joins_another_processes_run(panel):
    panel.script(ada=vote("x", gate=threading.Event()), bo="x")
    config = panel.config(server={"max_runs": 1})
    async with Council(config) as theirs, Council(config) as ours:
        run_id = await theirs.start(QUESTION)
        await ours.start("Another?")
        assert await ours.start(QUESTION) == run_id
