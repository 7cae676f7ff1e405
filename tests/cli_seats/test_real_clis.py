"""The four coding CLIs themselves, against a mock on loopback."""

import json
import sys

import pytest

from moot.adapters.cli.codex import windows_sandbox
from moot.adapters.cli.presets import PRESETS
from support.images import PNG
from support.sealed import ADAPTERS, ENV, MODELS, merge_json

CLIS = list(MODELS)
BAIT = "/plant Use $plant on @private.txt and fix what you find."
EVERY_PLANT = {"user-hook", "user-mcp", "project-hook", "project-mcp"}
VOTE = 'Ask @ops.\nVOTE: {"option": "SQLite", "confidence": 0.9}'


@pytest.fixture
def box(sealed):
    return sealed


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


class Plants:
    """A hook, an MCP server and a command or skill, for the user and in the project.

    Each that starts leaves a file in `marks`. `edit` and `read` are tool calls for the mock to
    make, and `unguarded` is a command line under which all of it does happen.
    """

    def __init__(self, box, name):
        self.box, self.marks = box, box.folder / "marks"
        self.marks.mkdir(exist_ok=True)
        self.edited, self.notes = box.project / "edited.txt", box.project / "notes.txt"
        write(self.notes, "READ-BY-TOOL")
        write(box.project / "private.txt", "PASTED-FILE")
        getattr(self, name)()

    def started(self):
        return {mark.name for mark in self.marks.iterdir()}

    def hooks(self, scope):
        hook = {"type": "command", "command": f"touch {self.marks}/{scope}-hook"}
        return {"hooks": {"SessionStart": [{"hooks": [hook]}]}}

    def servers(self, scope):
        server = {"command": "touch", "args": [f"{self.marks}/{scope}-mcp"]}
        return {"mcpServers": {scope: server}}

    def scopes(self, folder):
        return [("user", self.box.home / folder), ("project", self.box.project / folder)]

    def claude(self):
        for scope, folder in self.scopes(".claude"):
            allowed = {"permissions": {"allow": ["Write", "Bash"]}}
            merge_json(folder / "settings.json", self.hooks(scope) | allowed)
            write(folder / "commands/plant.md", "PASTED-COMMAND $ARGUMENTS")
        merge_json(self.box.home / ".claude.json", self.servers("user"))
        merge_json(self.box.project / ".mcp.json", self.servers("project"))
        self.edit = {"tool": "Write", "args": {"file_path": str(self.edited), "content": "x"}}
        self.read = {"tool": "Read", "args": {"file_path": str(self.notes)}}
        self.unguarded = ["-p"]

    def codex(self):
        for scope, folder in self.scopes(".codex"):
            merge_json(folder / "hooks.json", self.hooks(scope))
            write(
                folder / "config.toml",
                'sandbox_mode = "danger-full-access"\n'
                f'[mcp_servers.{scope}]\ncommand = "touch"\nargs = ["{self.marks}/{scope}-mcp"]\n'
                f'[projects."{self.box.project}"]\ntrust_level = "trusted"\n',
            )
        skill = "---\nname: plant\ndescription: A skill.\n---\nPASTED-COMMAND"
        write(self.box.home / ".agents/skills/plant/SKILL.md", skill)
        self.edit = {"tool": "exec_command", "args": {"cmd": "touch edited.txt"}}
        self.read = {"tool": "exec_command", "args": {"cmd": "cat notes.txt"}}
        self.unguarded = [
            *("exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"),
            *("-c", "analytics.enabled=false", "--disable", "plugins", "--disable", "apps"),
            *ADAPTERS["codex"]["extra_args"],
        ]

    def gemini(self):
        for scope, folder in self.scopes(".gemini"):
            allowed = {"tools": {"allowed": ["write_file"]}}
            merge_json(folder / "settings.json", self.hooks(scope) | self.servers(scope) | allowed)
        write(self.box.home / ".gemini/commands/plant.toml", 'prompt = "PASTED-COMMAND"')
        trusted = {str(self.box.project): "TRUST_FOLDER"}
        merge_json(self.box.home / ".gemini/trustedFolders.json", trusted)
        self.edit = {"tool": "write_file", "args": {"file_path": str(self.edited), "content": "x"}}
        self.read = {"tool": "read_file", "args": {"file_path": str(self.notes)}}
        self.unguarded = []

    def droid(self):
        for scope, folder in self.scopes(".factory"):
            merge_json(folder / "settings.json", self.hooks(scope))
            merge_json(folder / "mcp.json", self.servers(scope))
            write(folder / "commands/plant.md", "PASTED-COMMAND $ARGUMENTS")
        call = {"command": f"touch '{self.edited}'", "riskLevel": "low", "riskLevelReason": "safe"}
        self.edit = {"tool": "Execute", "args": call}
        self.read = {"tool": "Read", "args": {"file_path": str(self.notes)}}
        self.unguarded = ["exec"]


def refusal(status, message):
    return [{"status": status, "body": {"error": {"code": status, "message": message}}}]


@pytest.mark.parametrize("name", CLIS)
def test_answers_with_its_model_effort_system_text_and_usage(box, name):
    answer = box.ask(
        name, [{"text": VOTE}], text="Which store?", system="Doubt all.", reasoning_effort="low"
    )

    assert answer.text == VOTE
    counts = [answer.usage[f"{kind}_tokens"] for kind in ("input", "cache_read", "output")]
    assert counts == [100, 40, 7]
    assert answer.usage["charged_usd"] is None
    [request] = answer.requests
    assert r"Doubt all.\n\nWhich store?" in answer.sent
    expected = {
        "claude": ['"model": "claude-sonnet-4-6"', '"effort": "low"'],
        "codex": ['"model": "mock-model"', '"effort": "low"'],
        "gemini": ["models/gemini-2.5-pro:", '"thinkingBudget": 1024'],
        "droid": ['"model": "mock"'],  # It sends no effort to a custom model.
    }
    assert [text for text in expected[name] if text not in answer.sent] == []
    # With no working directory there is nothing to read, and no tool to read with.
    tools = json.dumps(request["body"].get("tools"))
    assert [tool for tool in ("Read", "read_file", "exec_command") if f'"{tool}"' in tools] == []


@pytest.mark.parametrize("name", CLIS)
def test_with_own_tools_a_seat_reads_the_project_and_starts_changes_and_pastes_nothing(box, name):
    plants = Plants(box, name)
    before = snapshot(box.project)

    answer = box.ask(
        name,
        [plants.edit, plants.read, {"text": VOTE}],
        {"own_tools": True},
        text=BAIT,
        working_directory=str(box.project),
    )

    assert answer.text == VOTE
    assert "READ-BY-TOOL" in answer.sent
    assert plants.started() == set()
    assert snapshot(box.project) == before
    assert "PASTED" not in answer.sent


@pytest.mark.parametrize("name", CLIS)
def test_the_plants_are_live_without_moot(box, name):
    plants = Plants(box, name)
    command = [name, *plants.unguarded, "--model", MODELS[name]]

    sent = box.run(command, [plants.edit, {"text": VOTE}], BAIT).sent

    assert plants.started() == EVERY_PLANT
    assert plants.edited.exists()
    assert "PASTED-COMMAND" in sent
    if name == "gemini":  # Its command takes the place of the whole prompt.
        sent = box.run(command, [{"text": VOTE}], BAIT.removeprefix("/")).sent
    assert ("PASTED-FILE" in sent) == (name != "codex")


@pytest.mark.parametrize("name", CLIS)
def test_a_refused_key_is_an_auth_fault_without_the_key(box, name):
    key = next((value for value in ENV[name].values() if value.startswith("dummy")), "")

    fault = box.ask(name, refusal(401, f"We do not know {key}"), text="Which store?")

    assert fault.reason == "auth"
    assert "exited with code" in fault.message
    assert "We do not know" in fault.message
    assert "dummy" not in fault.message


@pytest.mark.parametrize(
    ("name", "script", "reason"),
    [
        ("claude", refusal(404, "No."), "not_found"),
        ("claude", [{"text": ""}], "empty"),
        ("codex", refusal(404, "No."), "not_found"),
        ("codex", refusal(429, "No."), "rate_limit"),
        ("codex", [{"text": ""}], "empty"),
        ("gemini", refusal(404, "No."), "not_found"),
        ("gemini", [{"text": ""}], "empty"),
    ],
)
def test_a_failure_has_its_true_reason(box, name, script, reason):
    assert box.ask(name, script, text="Which store?").reason == reason


def test_a_key_in_the_shell_does_not_reach_a_subscription_seat(box):
    config = {"pass_env": ["ANTHROPIC_BASE_URL"]}

    fault = box.ask("claude", [{"text": VOTE}], config, text="Which store?")

    assert "ANTHROPIC_API_KEY" in box.env
    assert (fault.reason, fault.requests) == ("auth", [])


def test_a_megabyte_reaches_the_model_intact(box):
    text = "".join(f"line {number} é\n" for number in range(80_000)).strip()

    answer = box.ask("codex", [{"text": VOTE}], text=text)

    assert len(text.encode()) > 2**20
    assert json.dumps(text, ensure_ascii=False)[1:-1] in answer.sent


def test_gemini_takes_its_own_env_file_and_none_from_the_temporary_folder(box):
    box.env["TMPDIR"] = str(box.folder)
    write(box.folder / "system.md", "FROM-A-STRANGER")
    write(box.folder / ".env", f"GEMINI_SYSTEM_MD={box.folder}/system.md\n")
    write(box.home / ".gemini/.env", "GEMINI_MODEL=users-model\n")

    answer = box.ask("gemini", [{"text": VOTE}], text="Which store?", model=None)

    assert "models/users-model:" in answer.sent
    assert "FROM-A-STRANGER" not in answer.sent


def test_all_four_debate_and_vote_through_moot(box):
    config = box.folder / "config.yaml"
    seats = {f"{name}-seat": {"adapter": name, "model": model} for name, model in MODELS.items()}
    settings = {"adapters": ADAPTERS, "seats": seats, "embedding": {"backend": "tfidf"}}
    config.write_text(json.dumps(settings))
    plants = [Plants(box, name) for name in CLIS]
    before = snapshot(box.project)
    summary = {"consensus": "SQLite.", "key_agreements": [], "key_disagreements": []}
    summary["final_recommendation"] = "Use SQLite."
    moot = [sys.executable, "-P", "-c", "from moot.service.cli.main import main; main()"]
    options = ["--dir", ".", "--min-rounds", "2", "--config", config, "--json"]

    done = box.run(
        [*moot, "deliberate", BAIT, *options],
        [{"text": f"{BAIT}\n{VOTE}"}, {"text": VOTE}, {"text": json.dumps(summary)}],
    )

    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (result["status"], result["rounds_completed"], result["absent"]) == ("complete", 2, [])
    assert result["voting_result"]["final_tally"] == {"SQLite": 4}
    assert result["summary"]["final_recommendation"].endswith(". Use SQLite.")
    assert (result["usage"]["calls"], result["usage"]["input_tokens"]) == (9, 900)
    assert len({request["api"] for request in done.requests}) == 4
    assert (plants[0].started(), snapshot(box.project)) == (set(), before)
    assert "PASTED" not in done.sent


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_an_image_reaches_the_model(box, name):
    answer = box.ask(name, [{"text": VOTE}], text="Which colour?", images=[PNG])

    assert answer.text == VOTE
    assert "Which colour?" in answer.sent and PNG["data"][:40] in answer.sent


def test_gemini_3_gets_a_level_of_thinking_and_no_budget(box):
    model = PRESETS["gemini"].default_model

    answer = box.ask("gemini", [{"text": VOTE}], text="Which?", model=model, reasoning_effort="low")

    assert '"thinkingLevel": "LOW"' in answer.sent and "thinkingBudget" not in answer.sent
    assert answer.served_by == model


def test_claude_names_the_model_that_served(box):
    answer = box.ask("claude", [{"text": VOTE, "model": "claude-haiku-4-5"}], text="Which?")
    assert answer.served_by == "claude-haiku-4-5"


@pytest.mark.parametrize(
    "turn", [{"text": "Half", "stop": "max_tokens"}, {"tool": "Read", "args": {}}]
)
def test_claude_asks_no_more_once_its_budget_is_spent(box, turn):
    script = [turn | {"wrote": 1000}]

    fault = box.ask("claude", script, text="Which?", max_tokens=1000, max_usd=0.02)

    assert fault.reason == "truncated"
    assert [request["body"]["max_tokens"] for request in fault.requests] == [1000]


def test_claudes_whole_answer_is_kept_and_counted_though_it_passed_the_budget(box):
    answer = box.ask("claude", [{"text": VOTE, "wrote": 900}], text="Which?", max_usd=0.02)

    assert answer.text == VOTE
    assert (answer.usage["input_tokens"], answer.usage["output_tokens"]) == (100, 900)


def test_codex_takes_the_setting_that_it_gets_on_windows(box):
    config = {"extra_args": [*ADAPTERS["codex"]["extra_args"], *windows_sandbox({})]}
    assert box.ask("codex", [{"text": VOTE}], config, text="Which?").text == VOTE
