"""An agent that is named by its command, as a real process."""

import asyncio
import json
import os
import sys
from pathlib import Path

import psutil
import pytest

from moot.adapters.acp.presets import AGENTS
from moot.adapters.registry import Adapters
from moot.models.call import CallFailed, Prompt
from moot.models.config import AdapterConfig
from moot.service import Council


@pytest.fixture
def entry(tmp_path):
    def make(*steps):
        (tmp_path / "steps.json").write_text(json.dumps(steps))
        args = [str(Path(__file__).with_name("agent.py")), str(tmp_path / "steps.json")]
        return {"type": "acp", "command": sys.executable, "args": args, "own_tools": True}

    return make


def ask(entry, **prompt):
    adapters = Adapters({"mine": AdapterConfig(**entry)}, os.environ, Path.home())
    return adapters.get("mine").complete(Prompt(text="Which?", **prompt))


def permission(kind, path):
    kinds = ("allow_always", "allow_once", "reject_always", "reject_once")
    options = [{"optionId": each, "name": each, "kind": each} for each in kinds]
    call = {"toolCallId": "t", "kind": kind, "locations": [{"path": str(path)}]}
    return "session/request_permission", {"toolCall": call, "options": options}


async def test_it_gets_its_model_and_its_tokens_count(entry):
    answer = await ask(entry(), model="Large")

    told = json.loads(answer.text)
    assert told["session/set_config_option"]["value"] == "large"
    assert told["session/prompt"]["prompt"][0]["text"].endswith("Which?")
    assert (answer.usage.input_tokens, answer.usage.cache_read_tokens) == (100, 40)


async def test_without_own_tools_it_starts_in_an_empty_folder_and_is_not_told_of_the_project(
    entry, tmp_path
):
    answer = await ask(entry() | {"own_tools": False}, working_directory=str(tmp_path))

    assert Path(json.loads(answer.text)["session/new"]["cwd"]).name == "empty"
    assert str(tmp_path) not in answer.text


async def test_in_a_run_reads_pass_the_configs_guard_and_all_else_is_refused(entry, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    for name in ("notes.txt", ".env", "private.txt", "../outside.txt"):
        (project / name).write_text("one\ntwo\nthree\n")
    notes, withheld = project / "notes.txt", [".env", "private.txt", "../outside.txt"]
    agent = entry(
        ("fs/read_text_file", {"path": str(notes), "line": 2, "limit": 1}),
        *(("fs/read_text_file", {"path": os.path.normpath(project / name)}) for name in withheld),
        ("fs/write_text_file", {"path": str(notes), "content": "x"}),
        ("terminal/create", {"command": "true"}),
        permission("read", notes),
        permission("read", project / ".env"),
        *(permission(kind, notes) for kind in ("edit", "execute", "search", "other")),
    )
    settings = {"adapters": {"mine": agent}, "embedding": {"backend": "tfidf"}}
    settings["deliberation"] = {"tool_security": {"exclude_patterns": ["private.txt"]}}
    (tmp_path / "config.yaml").write_text(json.dumps(settings))

    async with Council(tmp_path / "config.yaml") as council:
        result = await council.deliberate(
            "Which?", participants=["mine", "yes@mock"], rounds=1, working_directory=str(project)
        )
        page = await council.transcript(result.run_id)

    leave = [
        {"outcome": {"optionId": choice, "outcome": "selected"}}
        for choice in ["allow_once", *["reject_once"] * 5]
    ]
    replies, _ = json.JSONDecoder().raw_decode(page, page.index('[{"content"'))
    assert replies == [{"content": "two\n"}, *["refused"] * 5, *leave]
    assert notes.read_text() == "one\ntwo\nthree\n"


@pytest.mark.parametrize(("kind", "choice"), [("read", "allow_once"), ("edit", "reject_once")])
async def test_a_request_that_gives_only_an_id_is_judged_by_the_call_it_names(entry, kind, choice):
    method, request = permission(kind, "/project/notes.txt")
    announced = request["toolCall"] | {"sessionUpdate": "tool_call", "title": "Notes"}
    agent = entry(("update", announced), (method, request | {"toolCall": {"toolCallId": "t"}}))

    answer = await ask(agent, read=lambda path: "one")

    assert json.loads(answer.text)[0]["outcome"]["optionId"] == choice


@pytest.mark.parametrize(("currency", "usd"), [("USD", 0.5), ("credits", None)])
async def test_the_last_charge_that_it_reports_in_dollars_counts(entry, currency, usd):
    update = {"sessionUpdate": "usage_update", "used": 1, "size": 9}
    steps = [("update", update | {"cost": {"amount": n, "currency": currency}}) for n in (0.2, 0.5)]

    usage = (await ask(entry(*steps))).usage

    assert (usage.charged_usd, usage.input_tokens) == (usd, 100)


@pytest.mark.parametrize(
    ("steps", "prompt", "reason", "words"),
    [
        ([("stop", "max_tokens")], {}, "truncated", "cut short"),
        ([("stop", "refusal")], {}, "refused", "refused"),
        ([("stop", "nonsense")], {}, "error", "does not follow"),
        ([("exit", "Not logged in")], {}, "auth", "exited with code 1"),
        ([], {"model": "larg"}, "not_found", "Did you mean 'large'"),
        ([], {"reasoning_effort": "high"}, "error", "no choice of `reasoning_effort`"),
    ],
)
async def test_a_failure_has_its_true_reason(entry, steps, prompt, reason, words):
    with pytest.raises(CallFailed, match=words) as caught:
        await ask(entry(*steps), **prompt)
    assert caught.value.fault.reason == reason


async def test_cancelling_leaves_no_process(entry, tmp_path):
    pids = tmp_path / "pids"
    call = asyncio.create_task(ask(entry(("hang", str(pids)))))
    while not (call.done() or (pids.exists() and pids.read_text())):
        await asyncio.sleep(0.02)

    call.cancel()
    await asyncio.wait([call])

    assert [psutil.pid_exists(int(pid)) for pid in pids.read_text().split()] == [False, False]


def test_an_agents_name_with_a_command_line_of_its_own_is_a_plain_program(tmp_path):
    entry = AdapterConfig(command="opencode", args=["run", "{prompt}"])
    adapter = Adapters({"opencode": entry}, {}, tmp_path).get("opencode")
    assert type(adapter).__name__ == "CliAdapter"


def test_an_agents_own_dotenv_cannot_name_a_variable_of_moots(home, tmp_path, monkeypatch):
    monkeypatch.setenv("OTHER_API_KEY", "not passed on")
    (home / ".qwen").mkdir()
    (home / ".qwen/.env").write_text("QUOTED=${OTHER_API_KEY}\nBOTH=the file's\nBLANK=\n")
    (tmp_path / "empty").mkdir()
    start = AGENTS["qwen"].start(Prompt(text="Which?"), {"BOTH": "the config's"}, tmp_path)
    assert start.env == {"QUOTED": "${OTHER_API_KEY}", "BOTH": "the config's"}
