"""The server, driven by a real client: over stdio, or in this process where no pipe matters."""

import asyncio
import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from fastmcp import Client
from fastmcp.client.transports import StdioTransport

from support.doors import QUESTION, call, here, mcp, refusal, served
from support.panel import Http, vote
from support.places import ROOT


def size(value):
    return len(json.dumps(value, separators=(",", ":")))


async def listed(client):
    return [tool.model_dump(exclude_none=True) for tool in await client.list_tools()]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_debate_with_progress_then_search_and_the_transcript(panel, mode):
    panel.script(ada=vote("Queue", "word " * 5000), bo="Queue")
    progress = []

    async def heard(done, total, message):
        progress.append((done, message))

    async with mcp(panel.config(), mode=mode, progress_handler=heard) as client:
        # As hosts really send them: lists as JSON text, nulls, and an argument of their own.
        sent = {"participants": '["ada", {"cli": "bo", "model": null}]', "rounds": "2"}
        sent |= {"options": '["Queue", "Poll"]', "context": None, "wait_for_previous": True}
        reply = await client.call_tool("deliberate", {"question": QUESTION, **sent})
        result = reply.structured_content
        assert json.loads(reply.content[0].text) == result
        assert result["verdict"]["option"] == "Queue"
        assert (result["full_debate_truncated"], result["omitted"]) == (True, ["full_debate"])

        found = await call(client, "query_decisions", query=QUESTION)
        assert [row["run_id"] for row in found["results"]] == [result["run_id"]]

        text, offset = "", 0
        while offset is not None:
            page = await call(client, "read_run_file", run_id=result["run_id"], offset=offset)
            text, offset = text + page["text"], page["next_offset"]
        assert text == Path(result["transcript_path"]).read_text()
        assert "Unknown file" in await refusal(
            client, "read_run_file", run_id=result["run_id"], file="../decision_graph.db"
        )
    assert 'Round 1: bo votes "Queue"' in [message for _, message in progress]
    assert [done for done, _ in progress] == list(range(1, len(progress) + 1))


async def test_six_runs_at_once_do_not_mix(panel):
    def reply(seen):
        (number,) = set(re.findall(r"topic(\d)", seen.prompt))
        return vote(f"Plan {number}", f"On topic{number}.", delay=(6 - int(number)) / 30)

    panel.script(ada=reply, bo=reply, cy=reply)
    async with served(panel.config(), None) as client:
        results = await asyncio.gather(
            *(
                call(client, "deliberate", question=f"topic{n}?", min_rounds=2, use_memory=False)
                for n in range(6)
            )
        )
    for n, result in enumerate(results):
        assert result["voting_result"]["final_tally"] == {f"Plan {n}": 3}
        assert result["usage"]["calls"] == 7
        page = Path(result["transcript_path"]).read_text()
        assert set(re.findall(r"topic(\d)", page)) == {str(n)}


async def test_the_tool_list_is_small_flat_and_does_not_grow(panel):
    panel.script(ada="x", bo="x")
    async with served(panel.config(), None) as client:
        few = await listed(client)
    panel.script(**{f"seat{n}": "x" for n in range(30)})
    registry = {"local": [{"id": f"model{n}"} for n in range(200)]}
    async with served(panel.config(model_registry=registry), None) as client:
        assert await listed(client) == few
    assert size(few) < 12_000
    assert not re.search(r'\$ref|"null"', json.dumps(few))


async def test_a_huge_result_keeps_the_outcome_the_blockers_and_the_dissenters(panel):
    def seat(n):
        conditions = [{"text": f"Condition {n} " + "é" * 400, "blocking": n % 4 == 0}]
        option = "Queue" if n < 17 else f"Plan {n} " + "long " * 60
        return vote(option, "word " * 300, rationale="why " * 300, conditions=conditions)

    panel.script(
        **{f"seat{n}": seat(n) for n in range(28)},
        **{f"down{n}": Http(500, "no " * 200) for n in range(4)},
    )
    async with served(panel.config(), None) as client:
        result = await call(client, "deliberate", question=QUESTION, rounds=2)
        found = await call(client, "query_decisions", query_text=QUESTION, format="detailed")
    assert size(result) <= 8000 and size(found) <= 8000 and found["count"] == 1
    verdict = result["verdict"]
    assert (verdict["outcome"], verdict["option"]) == ("majority", "Queue")
    assert [d["participant"] for d in verdict["dissent"]] == [f"seat{n}" for n in range(17, 28)]
    dissenting = [each for vote in verdict["dissent"] for each in vote.get("conditions", [])]
    assert sum(condition["blocking"] for condition in verdict["conditions"]) == 5
    assert sum(condition["blocking"] for condition in dissenting) == 2
    assert {row["participant"] for row in result["absent"]} == {f"down{n}" for n in range(4)}
    assert {"full_debate", "voting_result"} <= set(result["omitted"])


async def test_models_session_defaults_and_the_registry(panel):
    panel.script(small="x", large="x", retired="x")
    registry = [
        {"id": "retired", "enabled": False},
        {"id": "small"},
        {"id": "large", "default": True},
    ]
    config = panel.config(seats={}, model_registry={"local": registry})
    pair = {"question": QUESTION, "participants": [{"cli": "local"}, "local:judge"]}
    async with served(config, None) as client:
        models = await call(client, "list_models", live=True)
        assert [model["id"] for model in models["models"]["local"]] == ["small", "large"]
        assert models["recommended_defaults"] == {"local": "large"}
        assert models["providers"] == [
            {"provider": "local", "models": ["small", "large"], "error": None}
        ]
        first = await call(client, "deliberate", **pair)
        assert first["participants"] == ["large@local", "large@local#2"]

        assert "disabled" in await refusal(client, "set_session_models", local="retired")
        await call(client, "set_session_models", local="small")
        assert (await call(client, "list_models", adapter="local"))["session_default"] == "small"
        assert (await call(client, "deliberate", **pair))["participants"][0] == "small@local"
        cleared = await call(client, "set_session_models", models='{"local": null}')
        assert cleared["session_defaults"] == {}

        assert "two participants" in await refusal(client, "deliberate", question=QUESTION)
        assert "question is required" in await refusal(client, "deliberate")
        assert "calls" in await call(client, "deliberate", **pair, dry_run=True)


async def test_server_py_reads_the_config_beside_it_and_not_the_current_folders(panel, tmp_path):
    panel.script(ada="x", bo="x")
    panel.config(storage={"transcripts_dir": "transcripts"})
    script = shutil.copy(ROOT / "server.py", panel.folder)
    (tmp_path / "config.yaml").write_text("not: valid")
    (tmp_path / ".env").write_text("FASTMCP_LOG_LEVEL=nonsense\nMAX_ROUNDS=nonsense")
    transport = StdioTransport(
        sys.executable, [script], env=dict(os.environ), cwd=str(tmp_path), keep_alive=False
    )
    async with Client(transport) as client:
        result = await call(client, "deliberate", question=QUESTION)
    assert Path(result["transcript_path"]).parent == panel.folder / "transcripts"
    assert {path.name for path in tmp_path.iterdir()} == {"config.yaml", ".env"}


async def test_each_tool_that_the_skill_names_has_a_command(panel):
    skill = (ROOT / "plugin/skills/moot/SKILL.md").read_text(encoding="utf-8")
    commands = dict(re.findall(r"(?m)^\| `(\w+)` \| `moot (\w+)", skill))
    panel.script(ada="x", bo="x")
    async with served(panel.config(), None) as client:
        tools = {tool.name for tool in await client.list_tools()}
    assert tools & set(re.findall(r"`(\w+)`", skill)) == set(commands)
    assert all("--json" in here(command, "--help").stdout for command in commands.values())
