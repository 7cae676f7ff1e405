import asyncio
import threading
from importlib.metadata import version

import pytest

from moot.service import Council
from support.doors import QUESTION, call, deliberate, refusal
from support.panel import Http, vote
from support.web import serving

JSON = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


def test_health_calls_nobody_and_deep_health_calls_every_seat(panel):
    panel.script(ada="Queue", bo=["Queue", Http(401, "bad key")])
    with serving(panel.config()) as server:
        plain = {"status": "ok", "name": "moot", "version": version("moot"), "models": 2}
        assert server.ask("/health").json == plain
        assert not panel.seen
        good, bad = server.ask("/health?deep"), server.ask("/health?deep=1")
    assert (good.status, bad.status, len(panel.seen)) == (200, 503, 4)
    assert [set(row) for row in good.json["models"]] == [{"name", "model", "ok", "latencyMs"}] * 2
    assert [(row["name"], row["ok"]) for row in bad.json["models"]] == [
        ("ada", True),
        ("bo", False),
    ]
    assert bad.json["models"][1]["reason"] == "auth"


async def test_each_caller_has_its_own_session_defaults(panel):
    panel.script(ada="Queue", bo="Queue", cy="Queue")
    config = panel.config(model_registry={"local": [{"id": m} for m in ("ada", "bo", "cy")]})

    async def seated(client):
        result = await call(client, "deliberate", question=QUESTION, participants=["local"] * 2)
        return result["participants"][0]

    with serving(config) as server:
        for one, two in (
            (server.mcp(mode="legacy"), server.mcp(mode="legacy")),
            (server.mcp({"Moot-Caller": "one"}), server.mcp({"Moot-Caller": "two"})),
        ):
            async with one, two:
                await call(one, "set_session_models", local="bo")
                assert (await call(two, "list_models"))["session_defaults"] == {}
                await call(two, "set_session_models", local="cy")
                assert [await seated(one), await seated(two)] == ["bo@local", "cy@local"]
        async with server.mcp() as nameless:
            assert "Moot-Caller" in await refusal(nameless, "set_session_models", local="bo")
            assert await seated(nameless) == "ada@local"


async def test_past_a_limit_the_refusal_is_clear_and_nothing_is_spent(panel):
    gate = threading.Event()
    panel.script(ada=vote("Queue", gate=gate), bo="Queue")
    with serving(panel.config(server={"max_runs": 1}, mcp={"wait_seconds": 0})) as server:
        declared = JSON | {"Content-Length": str(8 * 2**20 + 1)}
        assert server.ask("/mcp", declared, "POST").status == 413
        async with server.mcp() as client:
            asked = {"question": QUESTION, "context": "é" * 2**20}
            first = await call(client, "deliberate", **asked)
            assert "server.max_runs" in await refusal(client, "deliberate", question="Another?")
            assert (await call(client, "deliberate", **asked))["run_id"] == first["run_id"]
            await call(client, "cancel_run", run_id=first["run_id"])
            assert not any("Another?" in seen.prompt for seen in panel.seen)
            assert (await call(client, "deliberate", question="Another?"))["status"] == "running"
            assert "limit of 1 run" in await refusal(client, "resume_run", run_id=first["run_id"])


async def test_sigterm_tells_the_callers_and_leaves_every_run_resumable(panel):
    gate = threading.Event()
    panel.script(ada="Queue", bo=vote("Queue", gate=gate))
    config = panel.config()
    with serving(config) as server:
        async with (
            server.mcp(mode="legacy") as old,
            server.mcp() as new,
            Council(config) as council,
        ):
            for client in (old, new):
                await client.list_tools()  # Otherwise it asks once it has the result.
            asking = asyncio.gather(
                call(old, "deliberate", question="One?"), call(new, "deliberate", question="Two?")
            )
            await asyncio.to_thread(panel.wait_for, 4)
            while (await council.spend())["total"]["calls"] < 2:
                await asyncio.sleep(0.02)
            server.process.terminate()
            told = await asking
            assert await asyncio.to_thread(server.process.wait, 30) == 0
            assert [result["status"] for result in told] == ["interrupted"] * 2
            gate.set()
            for result in told:
                assert (await council.resume(result["run_id"])).status == "complete"
        assert "Traceback" not in server.log.read_text()
    assert len(panel.calls("turn", "ada")) == 2


@pytest.fixture
def places(tmp_path):
    for name in ("root/project", "root-beside", "outside", "whole/.git", "whole/part"):
        (tmp_path / name).mkdir(parents=True)
    for name in ("root/project", "outside"):
        (tmp_path / name / "task.md").write_text(f"Plan the work in {name}.")
    (tmp_path / "root/link").symlink_to(tmp_path / "outside")
    (tmp_path / "root/task.md").symlink_to(tmp_path / "outside/task.md")
    return tmp_path


async def test_a_remote_caller_names_no_path_outside_the_roots(panel, places):
    panel.script(ada="Queue", bo=["Queue", "Queue", Http(500), "Queue"])
    config, inside = panel.config(), str(places / "root/project")
    decided = await deliberate(config, working_directory=str(places / "outside"))
    await deliberate(config, "Whole?", working_directory=str(places / "whole/part"))
    unfinished = await deliberate(
        config, "Again?", rounds=1, working_directory=str(places / "outside")
    )
    spent = len(panel.seen)
    with serving(
        config, "serve", "--http", "--port=0", "--no-token", "--toolsets=core,plans"
    ) as server:
        async with server.mcp() as client:

            async def refused(tool, **arguments):
                assert "server.roots" in await refusal(client, tool, **arguments), arguments

            await refused("deliberate", question=QUESTION, working_directory=inside)
            panel.config(server={"roots": [str(places / "root"), str(places / "whole/part")]})
            for name in (
                "outside",
                "root/../outside",
                "root/link",
                "root-beside",
                "whole/part",
                "no",
            ):
                await refused("deliberate", question=QUESTION, working_directory=f"{places}/{name}")
            for name in ("outside/task.md", "outside/none.md", "root/task.md"):
                for tool in ("dry_run", "start_run", "plan_outline"):
                    await refused(tool, task=str(places / name))
            for adapter in ("llamacpp", "embedded", "local"):
                seats = ["ada", f"{places}/outside/model.gguf@{adapter}"]
                await refused("deliberate", question=QUESTION, participants=seats, dry_run=True)
            await refused("resume_run", run_id=unfinished.run_id)
            adr = {"outcome": "adopted", "write_adr": True}
            await refused("record_outcome", decision_id=decided.decision_id, **adr)
            for name in ("root-beside", "no"):
                asked = {"query_text": QUESTION, "project": str(places / name)}
                assert "Unknown project" in await refusal(client, "query_decisions", **asked)
            asked = {"question": QUESTION, "working_directory": inside}
            for name in ("../../outside/task.md", str(places / "outside/task.md")):
                await refusal(client, "deliberate", files=[name], **asked)
            assert len(panel.seen) == spent
            assert [path.name for path in (places / "outside").iterdir()] == ["task.md"]

            result = await call(client, "deliberate", files=["task.md"], **asked)
            assert "Plan the work in root/project." in panel.seen[spent].prompt
            written = await call(client, "record_outcome", decision_id=result["decision_id"], **adr)
            assert written["adr_path"].startswith(inside)
            assert (await call(client, "dry_run", task=f"{inside}/task.md"))["calls"]
            await call(client, "write_task", name="own", text="Plan it.")
            assert (await call(client, "dry_run", task="own"))["calls"]
