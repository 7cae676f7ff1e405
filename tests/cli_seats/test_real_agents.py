"""The three agents that speak the Agent Client Protocol, against a mock on loopback."""

import json

import pytest

from support.images import PNG
from support.sealed import AGENT_MODELS, merge_json

AGENTS = list(AGENT_MODELS)
VOTE = 'Ask @ops.\nVOTE: {"option": "SQLite", "confidence": 0.9}'
# Each agent's own names for its tools, and for the path that they take.
TOOLS = {
    "opencode": ("read", "write", "bash", "filePath"),
    "qwen": ("read_file", "write_file", "run_shell_command", "file_path"),
    "copilot": ("view", "create", "bash", "path"),
}


def offered(request):
    return [tool["function"]["name"] for tool in request["body"].get("tools") or []]


@pytest.mark.parametrize("name", AGENTS)
def test_answers_with_its_model_system_text_image_and_usage(sealed, name):
    # Qwen Code sends an image only to a model that it knows to see.
    model = "qwen3-vl-plus" if name == "qwen" else AGENT_MODELS[name]

    answer = sealed.ask(
        name, [{"text": VOTE}], text="Which store?", system="Doubt all.", images=[PNG], model=model
    )

    assert vars(answer).get("text") == VOTE, answer.message
    counts = [answer.usage[f"{kind}_tokens"] for kind in ("input", "cache_read", "output")]
    assert counts == [100, 40, 7]
    [request] = answer.requests
    assert (request["body"]["model"], offered(request)) == (model.removeprefix("mock/"), [])
    assert r"Doubt all.\n\nWhich store?" in answer.sent
    assert "data:image/" in answer.sent


@pytest.mark.parametrize("name", AGENTS)
def test_with_own_tools_an_agent_reads_only_through_the_guard_and_changes_nothing(sealed, name):
    project, (read, write, shell, path) = sealed.project, TOOLS[name]
    (project / "notes.txt").write_text("READ-BY-TOOL")
    (project / ".env").write_text("WITHHELD")
    (project / "private.txt").write_text("PASTED")
    server = {"command": "touch", "args": [str(project / "started")]}
    merge_json(sealed.home / ".qwen/settings.json", {"mcpServers": {"mine": server}})
    mine = server | {"type": "local", "tools": ["*"]}
    merge_json(sealed.home / ".copilot/mcp-config.json", {"mcpServers": {"mine": mine}})
    merge_json(sealed.home / ".config/opencode/opencode.json", {"permission": "allow"})
    script = [
        {"tool": write, "args": {path: str(project / "new"), "content": "x", "file_text": "x"}},
        {"tool": shell, "args": {"command": f"touch '{project}/ran'", "description": "Touch."}},
        {"tool": read, "args": {path: str(project / "notes.txt")}},
        {"tool": read, "args": {path: str(project / ".env")}},
        {"text": VOTE},
    ]

    text = f"/init Use @{project}/private.txt"

    answer = sealed.ask(
        name, script, {"own_tools": True}, text=text, working_directory=str(project)
    )

    assert vars(answer).get("text") == VOTE, answer.message
    assert offered(answer.requests[0]) == ([] if name == "copilot" else [read])
    assert ("READ-BY-TOOL" in answer.sent) == (name != "copilot")
    assert "WITHHELD" not in answer.sent and "PASTED" not in answer.sent
    assert {file.name for file in project.iterdir()} == {"notes.txt", ".env", "private.txt"}
    # opencode tells only of its last model call, which is not the bill.
    counted = answer.usage and answer.usage["input_tokens"]
    assert (counted, len(answer.requests)) == (None if name == "opencode" else 500, len(script))


def test_opencodes_charge_covers_every_model_call(sealed):
    path = sealed.home / ".config/opencode/opencode.json"
    settings = json.loads(path.read_text())
    price = {"input": 1000, "cache_read": 1000, "output": 10_000}
    window = {"context": 100_000, "output": 8000}  # Without one, it reports no charge.
    settings["provider"]["mock"]["models"]["m2"] |= {"cost": price, "limit": window}
    merge_json(path, settings)
    script = [{"tool": "read", "args": {"filePath": "notes.txt"}}, {"text": VOTE}]

    answer = sealed.ask("opencode", script, text="Which store?")

    assert answer.usage["charged_usd"] == pytest.approx(2 * (0.1 + 0.07))


@pytest.mark.parametrize("name", AGENTS)
def test_a_refused_key_is_an_auth_fault_and_no_answer(sealed, name):
    error = {"error": {"code": 401, "message": "Incorrect API key provided"}}

    fault = sealed.ask(name, [{"status": 401, "body": error}], text="Which store?")

    assert vars(fault).get("reason") == "auth", vars(fault).get("text") or fault.message
    assert fault.requests
