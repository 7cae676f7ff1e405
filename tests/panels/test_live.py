"""Edits to the config and the files beside it, while moot runs."""

import asyncio
import os
import re
import subprocess
import threading

import pytest
from fastmcp.client.messages import MessageHandler

from moot.service import ConfigError, Council
from moot.service.config.settings import user_config
from support.doors import MOOT, QUESTION, call, mcp, moot, refusal, served, texts
from support.panel import Say


def write(panel, name, text):
    path = panel.folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    return path


class Changes(MessageHandler):
    def __init__(self):
        self.told = asyncio.Event()

    async def on_tool_list_changed(self, message):
        self.told.set()


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_seat_added_to_the_config_appears_with_no_restart(panel, mode):
    panel.script(ada=Say("Here."))
    changes = Changes()
    config = panel.config()
    async with mcp(config, "--toolsets", "panels", mode=mode, message_handler=changes) as client:
        assert "bo" not in {tool.name for tool in await client.list_tools()}
        panel.script(bo=Say("New here."))
        panel.config()
        if mode == "auto":  # With no handshake and no subscription, only a call can carry it.
            await call(client, "list_runs")
        await asyncio.wait_for(changes.told.wait(), 30)
        assert "bo" in {tool.name for tool in await client.list_tools()}
        assert (await call(client, "bo", prompt="Hello?"))["text"] == "New here."


async def test_roles_templates_keys_and_toolsets_take_effect_on_the_next_call(panel):
    panel.script(ada=Say("Yes."))
    sections = {"adapter": {"api_key": "${LOCAL_KEY}"}}
    async with served(panel.config(**sections), None) as client:
        assert "ada" not in {tool.name for tool in await client.list_tools()}
        panel.config(**sections, mcp={"toolsets": ["panels"]})
        write(panel, ".env", "LOCAL_KEY=first-key-1234")
        for word in ("one", "two"):
            write(panel, "roles/Poet.md", f"\ufeffRole {word}.\r\n")
            write(panel, "prompts/ask.md", f"Template {word}: {{prompt}}")
            await call(client, "ada", prompt="Well?", role="poet")
    assert [[m["content"] for m in seen.body["messages"]] for seen in panel.calls()] == [
        ["Role one.", "Template one: Well?"],
        ["Role two.", "Template two: Well?"],
    ]
    assert "first-key-1234" in str(panel.calls()[0].headers)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("config.yaml", "seats: [", "not valid YAML"),
        ("config.yaml", "adapters: {x: {timeout: 5}}", "needs a `type`"),
        ("config.yaml", "seats: {ada: {adapter: mok}}", "Did you mean 'mock'"),
        ("config.yaml", "seats: {ada: {adapter: mock, role: bard}}", "seats.ada.role"),
        ("config.yaml", "seats: {quorum: {adapter: mock}}", "tool quorum"),
        ("config.yaml", "seats: {模型: {adapter: mock}}", "cannot be a tool"),
        ("prompts/ask.md", "{Prompt}", "ask.md: Unknown placeholder 'Prompt'"),
        ("roles/poet.md", " ", "poet.md is empty"),
        ("texts.yaml", "tools: {quorom: Talk.}", "texts.yaml: tools: Unknown tool 'quorom'"),
        ("texts.yaml", "arguments: {quorum.topic: A.}", "Unknown argument 'topic'"),
        ("texts.yaml", "refusals: {unknown_role: 'No {role}.'}", "Unknown placeholder 'role'"),
    ],
)
async def test_a_broken_edit_keeps_the_last_good_config_and_warns(panel, name, text, cause):
    panel.script(ada=Say("Yes."))
    async with served(panel.config()) as client:
        path = write(panel, name, text)
        result = await client.call_tool("ada", {"prompt": "Well?"})
        (warning,) = result.data["warnings"]
        assert "last good config" in warning and cause in warning
        assert texts(result) == ["Yes.", f"[moot] {warning}"]
        assert (await call(client, "list_runs"))["warnings"] == [warning]
        assert cause in await refusal(client, "ada", prompt="")
        path.unlink()
        panel.config()
        assert (await call(client, "ada", prompt="Well?"))["warnings"] == []


async def test_a_run_under_way_keeps_the_config_that_it_began_with(panel):
    gate = threading.Event()
    panel.script(ada=Say("ada-1", gate=gate), bo=Say("bo-1"))
    async with Council(panel.config(adapter={"api_key": "the-old-key"})) as council:
        begun = await council.quorum("Name it.", models=["ada", "bo"], wait=0)
        await asyncio.to_thread(panel.wait_for, 1)
        write(panel, "prompts/talk.md", "Changed: {prompt}")
        write(panel, "config.yaml", "seats: {cy: {adapter: mock}}")
        assert (await council.ask("cy", "Hello?")).status == "ok"
        gate.set()
        assert (await council.status(begun.run_id, wait=None)).answers == ["ada-1", "bo-1"]
    last = panel.calls()[-1]
    assert "Changed" not in last.prompt and "the-old-key" in str(last.headers)


async def test_the_session_the_store_and_the_embedder_outlast_an_edit(panel):
    panel.script(ada="Queue", bo="Queue")
    async with Council(panel.config()) as council:
        await council.set_models({"local": "bo", "mock": "old"})
        await council.deliberate(QUESTION)
        embedder = council._parts.embedder()
        panel.config(model_registry={"mock": [{"id": "new"}]})
        assert (await council.models())["session_defaults"] == {"local": "bo"}
        assert (await council.search(QUESTION))["count"] == 1
        assert council._parts.embedder() is embedder
        panel.config(decision_graph={"db_path": "other.db"})
        assert (await council.runs())["runs"] == []


async def test_a_config_written_after_the_start_is_found():
    async with Council() as council:
        user_config().parent.mkdir(parents=True)
        user_config().write_text("seats: {ada: {adapter: mock}}")
        assert [p["id"] for p in (await council.participants())["participants"]] == ["ada"]


OVERRIDES = """
instructions: "{default} Ask Ada first."
tools: {quorum: Hear the room.}
arguments: {prompt: In English., quorum.prompt: For the room., context: "{default} No secrets."}
refusals:
  unknown_role: "There is no {name} here. Try: {known}."
  other: "{default} See the wiki."
"""


async def test_what_callers_read_can_be_overridden(panel):
    panel.script(ada=Say("Yes."))
    config = panel.config()
    write(panel, "texts.yaml", OVERRIDES)
    async with served(config) as client:
        tools = {tool.name: tool for tool in await client.list_tools()}
        assert client.instructions.startswith("moot puts")
        assert client.instructions.endswith(" Ask Ada first.")
        role = await refusal(client, "ada", prompt="Well?", role="{bard}")
        other = await refusal(client, "run_status", run_id="nope")

    def described(tool, argument):
        return tools[tool].input_schema["properties"][argument]["description"]

    assert tools["quorum"].description == "Hear the room."
    assert (described("ada", "prompt"), described("quorum", "prompt")) == (
        "In English.",
        "For the room.",
    )
    assert described("deliberate", "context").endswith("2 MB. No secrets.")
    assert role == "There is no {bard} here. Try: builder, judge, short, skeptic."
    assert other.startswith("No run has the id") and other.endswith("See the wiki.")
    assert "There is no bard here." in moot("ask", "ada:bard", "Well?", "--config", config).stderr


def test_an_unknown_placeholder_at_the_start_is_an_error_that_names_the_file(panel):
    path = write(panel, "prompts/talk.md", "{promt}")
    with pytest.raises(ConfigError, match=f"{re.escape(str(path))}.*Did you mean 'prompt'"):
        Council(panel.config())


def test_at_info_a_call_is_one_plain_line_with_no_content(panel):
    panel.script(ada=Say("The answer."))
    done = moot(
        "ask", "ada:short", "The prompt.", "--config", panel.config(), env={"LOG_LEVEL": "info"}
    )
    (line,) = [line for line in done.stderr.splitlines() if " INFO " in line]
    assert re.search(r"seat=ada role=short latency=\d+ms tokens=100\+20", line)
    assert not re.search(r"The answer\.|The prompt\.|\x1b", done.stderr)


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")
def test_at_debug_on_a_terminal_the_log_is_coloured_and_has_content_but_no_key(panel):
    key = "made-up-key-123456"
    panel.script(ada=Say(f"The answer, \x1b[2J{key}."))
    config = panel.config(adapter={"api_key": key})
    screen, terminal = os.openpty()
    subprocess.run(
        [MOOT, "ask", "ada", f"The prompt, {key}.", "--config", config],
        env={**os.environ, "LOG_LEVEL": "debug"},
        stdout=subprocess.DEVNULL,
        stderr=terminal,
        check=True,
    )
    log = os.read(screen, 100_000).decode()
    os.close(screen)
    os.close(terminal)
    assert "\x1b[36mINFO\x1b[0m" in log
    assert "The prompt, [key removed]." in log and "The answer, [2J[key removed]." in log
