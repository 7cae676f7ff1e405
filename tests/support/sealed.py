"""The real CLIs, with a dummy key, a fresh home, and no network but a mock on loopback."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

from . import vendor_mock
from .needs import require
from .vendor_mock import URL

# The new process namespace ends whatever a CLI leaves running.
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
# Without ps and sleep, droid's watchdog takes it for dead, and kills the command that it runs.
TOOLS = ("sh", "bash", "env", "cat", "touch", "git", "uname", "ps", "sleep")

CODEX_PROVIDER = (
    f'model_providers.mock={{name="mock",base_url="{URL}/v1",env_key="MOCK_KEY",'
    'wire_api="responses",request_max_retries=0,stream_max_retries=0}'
)
ENV = {
    "claude": {
        "ANTHROPIC_BASE_URL": URL,
        "ANTHROPIC_API_KEY": "dummy-key-1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    },
    "codex": {"MOCK_KEY": "dummy-key-2"},
    "gemini": {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": "dummy-key-3"},
    "droid": {},
    "opencode": {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"},
    "qwen": {"OPENAI_BASE_URL": f"{URL}/v1", "OPENAI_API_KEY": "dummy-key-5"},
    "copilot": {"COPILOT_PROVIDER_BASE_URL": f"{URL}/v1", "COPILOT_OFFLINE": "true"},
}
ADAPTERS = {name: {"pass_env": list(env)} for name, env in ENV.items()}
ADAPTERS["codex"]["extra_args"] = ["-c", 'model_provider="mock"', "-c", CODEX_PROVIDER]
MODELS = {
    "claude": "claude-sonnet-4-6",
    "codex": "mock-model",
    "gemini": "gemini-2.5-pro",
    "droid": "custom:mock-0",
}
AGENT_MODELS = {"opencode": "mock/m2", "qwen": "m2", "copilot": "m2"}

ASK = """
import asyncio, json, os, sys
from pathlib import Path
from moot.adapters.registry import Adapters
from moot.adapters.workspace.workspace import LocalWorkspace
from moot.models.call import CallFailed, Prompt
from moot.models.config import AdapterConfig
from moot.models.evidence import ReadLimits

name, config, prompt = json.load(sys.stdin)
adapter = Adapters({name: AdapterConfig(**config)}, os.environ, Path.home()).get(name)
if root := prompt.get("working_directory"):
    prompt["read"] = LocalWorkspace(root, ReadLimits(), str).read
try:
    print(asyncio.run(adapter.complete(Prompt(**prompt))).model_dump_json())
except CallFailed as failure:
    print(failure.fault.model_dump_json())
"""


def merge_json(path, settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | settings))


class Sealed:
    def __init__(self, folder, installed_at="MOOT_TEST_CLIS"):
        installed = os.environ.get(installed_at)
        require(installed, f"{installed_at}, the folder that its script in .ci/ filled")
        works = shutil.which("unshare") and subprocess.call([*UNSHARE, "true"]) == 0
        require(works, "unshare, and the right to make namespaces")

        self.folder = folder
        self.home, self.project, tools = folder / "home", folder / "a project, v2", folder / "tools"
        for made in (self.home, self.project, tools):
            made.mkdir()
        # No system folder is on PATH, so no other copy of a CLI can be found.
        for tool in TOOLS:
            (tools / tool).symlink_to(shutil.which(tool))
        self.env = {"HOME": str(self.home), "PATH": f"{Path(installed) / 'bin'}:{tools}"}
        for env in ENV.values():
            self.env |= env

        auth = {"auth": {"selectedType": "gemini-api-key"}}
        merge_json(
            self.home / ".gemini/settings.json",
            {"security": auth, "privacy": {"usageStatisticsEnabled": False}},
        )
        model = {"model": "mock", "displayName": "mock", "baseUrl": f"{URL}/v1"}
        model |= {"apiKey": "dummy-key-4", "provider": "generic-chat-completion-api"}
        merge_json(self.home / ".factory/settings.json", {"customModels": [model]})
        sees = {"modalities": {"input": ["text", "image"], "output": ["text"]}}
        provider = {"npm": "@ai-sdk/openai-compatible", "models": {"m1": sees, "m2": sees}}
        provider["options"] = {"baseURL": f"{URL}/v1", "apiKey": "dummy-key-6"}
        merge_json(self.home / ".config/opencode/opencode.json", {"provider": {"mock": provider}})

    def run(self, command, script, stdin=""):
        """Run a command in the project. The result's `requests` are what the mock was sent."""
        turns, log = self.folder / "script.json", self.folder / "requests.jsonl"
        turns.write_text(json.dumps(script))
        log.write_text("")
        mock = [sys.executable, "-P", vendor_mock.__file__, turns, log]
        done = subprocess.run(
            [shutil.which("unshare"), *UNSHARE[1:], *mock, *command],
            input=stdin,
            env=self.env,
            cwd=self.project,
            capture_output=True,
            encoding="utf-8",
            timeout=150,
        )
        done.requests = [json.loads(line) for line in log.read_text().splitlines()]
        done.sent = json.dumps(done.requests, ensure_ascii=False)
        return done

    def ask(self, name, script, config=None, **prompt):
        """Call an adapter. The result has the fields of its Completion or of its Fault."""
        order = [
            name,
            ADAPTERS.get(name, {}) | (config or {}),
            {"model": (MODELS | AGENT_MODELS).get(name)} | prompt,
        ]
        done = self.run([sys.executable, "-P", "-c", ASK], script, json.dumps(order))
        assert done.returncode == 0, done.stderr
        return SimpleNamespace(**json.loads(done.stdout), requests=done.requests, sent=done.sent)
