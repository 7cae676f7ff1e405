"""One seat, one tool."""

import json
import subprocess
import sys
import threading

import pytest

from moot.service import ConfigError, Council
from moot.service.config.tool_names import MOOT_TOOLS
from moot.service.mcp.server import TOOLSETS
from support.doors import call, moot, moot_json, refusal, served, texts
from support.panel import Http, Say

PRICED = {"price": {"input": 1000, "output": 1000}}


async def test_a_seat_is_a_tool_that_returns_the_answer_alone(panel):
    panel.script(four=Say("It is 4."))
    seat = {"adapter": "local", "model": "four", "description": "Good at sums."}
    config = panel.config(seats={"GPT 4o": seat, "off": seat | {"enabled": False}})
    async with served(config) as client:
        tools = {tool.name: tool for tool in await client.list_tools()}
        result = await client.call_tool("gpt_4o", {"prompt": "What is 2 + 2?"})
        again = await client.call_tool("run_status", {"run_id": result.data["run_id"]})
    assert tools["gpt_4o"].description == "Good at sums."
    assert "off" not in tools
    assert texts(result) == texts(again) == ["It is 4."]
    assert again.structured_content == result.structured_content
    assert result.structured_content.items() >= {
        ("text", "It is 4."),
        ("tool", "gpt_4o"),
        ("modelName", "GPT 4o"),
        ("modelId", "four"),
        ("status", "ok"),
    }
    assert result.data["usage"] == {"inputTokens": 100, "outputTokens": 20, "totalTokens": 120}
    assert [seen.prompt for seen in panel.calls()] == ["What is 2 + 2?"]


async def test_the_seats_system_the_calls_and_the_role_all_apply(panel):
    panel.script(ada=Say("Yes."))
    config = panel.config(seat={"system": "From the seat.", "temperature": 1})
    arguments = {"system": "From the call.", "role": "short", "temperature": 0, "maxTokens": 50}
    async with served(config) as client:
        answer = await call(client, "ada", prompt="Well?", context="x = 1", **arguments)
    (seen,) = panel.calls()
    assert seen.body["messages"][0]["content"].startswith(
        "From the seat.\n\nFrom the call.\n\nBe brief"
    )
    assert (seen.body["temperature"], seen.body["max_tokens"]) == (0, 50)
    assert seen.prompt == 'Well?\n\n<material name="context">\nx = 1\n</material>'
    assert answer["role"] == "short"


async def test_a_seat_with_a_colon_in_its_name_takes_a_role(panel):
    async with served(panel.config(seats={"llama3:8b": {"adapter": "mock"}})) as client:
        answer = await call(client, "llama3_8b", prompt="Well?", role="judge")
    assert (answer["modelName"], answer["role"]) == ("llama3:8b", "judge")


async def test_a_failure_is_an_error_with_its_reason_and_can_be_resumed(panel):
    panel.script(ada=[Http(402, "Out of credit."), Say("Paid.")])
    async with served(panel.config()) as client:
        failed = await client.call_tool("ada", {"prompt": "Well?"}, raise_on_error=False)
        resumed = await call(client, "resume_run", run_id=failed.structured_content["run_id"])
    assert failed.is_error
    assert "(credit)" in texts(failed)[0] and "Out of credit." in texts(failed)[0]
    assert (resumed["text"], resumed["status"]) == ("Paid.", "ok")


async def test_a_truncated_answer_keeps_its_text(panel):
    panel.script(ada=Say("It begins", finish="length"))
    async with served(panel.config()) as client:
        result = await client.call_tool("ada", {"prompt": "Well?"})
    assert (texts(result), result.data["status"]) == (["It begins"], "truncated")
    assert "cut short" in result.data["warnings"][0]


async def test_a_slow_answer_is_collected_later(panel):
    gate = threading.Event()
    panel.script(ada=Say("At last.", gate=gate))
    async with served(panel.config(mcp={"wait_seconds": 0})) as client:
        begun = await client.call_tool("ada", {"prompt": "Well?"})
        assert begun.data["status"] == "running" and begun.data["run_id"] in texts(begun)[0]
        gate.set()
        panel.config()
        done = await client.call_tool("run_status", {"run_id": begun.data["run_id"]})
    assert texts(done) == ["At last."]
    assert len(panel.calls()) == 1


async def test_the_cap_and_an_unknown_role_stop_a_call_before_it_is_made(panel):
    panel.script(ada=Say("Yes."))
    async with served(panel.config(seat=PRICED)) as client:
        assert "$1.00 cap" in await refusal(client, "ada", prompt="Well?", max_usd=1)
        assert "builder, judge, short" in await refusal(client, "ada", prompt="Hm?", role="poet")
        assert "prompt is empty" in await refusal(client, "ada", prompt=" ")
        assert "argument seat" in await refusal(client, "ada", prompt="Well?", seat="bo")
        estimate = await call(client, "ada", prompt="Well?", maxTokens=100, dry_run=True)
    assert estimate["stages"][0] == {"name": "the answer", "calls": 1, "worst_case_usd": 0.137}
    assert not panel.calls()


@pytest.mark.parametrize(
    ("names", "cause"),
    [(["GPT 4o", "gpt-4o"], "both be the tool gpt_4o"), (["Run Status"], "tool run_status")],
)
def test_a_slug_that_is_taken_is_a_config_error(panel, names, cause):
    with pytest.raises(ConfigError, match=cause):
        Council(panel.config(seats={name: {"adapter": "mock"} for name in names}))


def test_no_seat_can_hide_any_tool_that_is_served():
    assert {spec.name for toolset in TOOLSETS.values() for spec in toolset} <= MOOT_TOOLS


async def test_the_tool_list_stays_small(panel):
    panel.script(**{name: Say("Yes.") for name in ("claude", "codex", "gemini", "qwen", "llama")})
    for toolsets, limit in ((["core"], 12_000), (list(TOOLSETS), 28_000)):
        async with served(panel.config(), toolsets) as client:
            tools = await client.list_tools()
        listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
        assert len(json.dumps(listed, separators=(",", ":"))) < limit
        assert ("qwen" in {tool.name for tool in tools}) == ("panels" in toolsets)


def test_listing_the_tools_loads_no_engine(panel):
    panel.script(ada=Say("Yes."))
    program = """
import asyncio, sys
from moot.service.cli.main import settings_of
from moot.service.mcp.server import TOOLSETS, Server
tools = asyncio.run(Server(settings_of(sys.argv[1]), list(TOOLSETS)).mcp.list_tools())
assert "ada" in [tool.name for tool in tools]
heavy = ("aiohttp", "sqlalchemy", "numpy", "moot.deliberation.runtime.run")
print([m for m in heavy if m in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", program, panel.config()]).strip() == b"[]"


def test_the_command_prints_the_answer_alone(panel):
    panel.script(ada=Say("all:\n\tmake \x1b[31mit"), bo=Http(401))
    config = ("--config", panel.config())
    done = moot("ask", "ada", "Well?", "--context", "-", *config, input="Piped in.")
    assert (done.returncode, done.stdout) == (0, "all:\n\tmake [31mit\n")
    assert "Piped in." in panel.calls()[0].prompt
    assert moot_json("ask", "bo", "Well?", *config, code=1)["status"].startswith("error: auth")
