"""The lines that `moot init` prints, given to the real clients."""

import json
from pathlib import Path

import pytest

from moot.service.setup.registration import registrations
from support.doors import MOOT
from support.places import ROOT
from support.sealed import ADAPTERS, merge_json

LINES = registrations([MOOT, "serve", "--toolsets", "core"], ["MOCK_KEY"])


@pytest.mark.parametrize(
    ("client", "program"), [("Claude Code", "claude"), ("Gemini CLI", "gemini")]
)
def test_a_client_registers_moot(sealed, client, program):
    sealed.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    trusted = {str(sealed.project): {"hasTrustDialogAccepted": True}}
    merge_json(sealed.home / ".claude.json", {"projects": trusted})
    done = sealed.run(["sh", "-c", f"{LINES[client]} && {program} mcp list"], [])
    (line,) = (line for line in (done.stdout + done.stderr).splitlines() if "moot: " in line)
    assert "serve --toolsets core" in line
    # Gemini's listing gives up after a few seconds, so on busy cores it would time the start.
    assert program == "gemini" or line.endswith(" Connected")


def test_codex_reads_its_entry(sealed):
    (sealed.home / ".codex").mkdir()
    (sealed.home / ".codex" / "config.toml").write_text(LINES["Codex"])
    (server,) = json.loads(sealed.run(["codex", "mcp", "list", "--json"], []).stdout)
    assert (server["transport"]["command"], server["transport"]["env_vars"]) == (MOOT, ["MOCK_KEY"])


@pytest.mark.parametrize("approved", [True, False])
def test_codex_exec_may_ask_a_panel_only_with_the_approval_in_its_entry(sealed, approved):
    entry = registrations([MOOT, "serve"], [], str(sealed.folder / "data"))["Codex"]
    entry = entry if approved else entry.rpartition("\n")[0]
    (sealed.home / ".codex").mkdir()
    (sealed.home / ".codex" / "config.toml").write_text(f"{entry}\nrequired = true")
    asked = {"question": "Ship it?", "participants": ["yes@mock", "no@mock"], "dry_run": True}
    script = [{"tool": "deliberate", "namespace": "mcp__moot", "args": asked}, {"text": "Done."}]
    command = ["codex", "exec", "--json", "--skip-git-repo-check", "-m", "mock-model"]
    done = sealed.run([*command, *ADAPTERS["codex"]["extra_args"], "Ask."], script)

    items = [json.loads(line).get("item", {}) for line in done.stdout.splitlines()]
    calls = [item["status"] for item in items if item.get("type") == "mcp_tool_call"]
    assert calls[-1:] == ["completed" if approved else "failed"], done.stdout + done.stderr


@pytest.mark.parametrize("folder", [ROOT, ROOT / "plugin"], ids=["marketplace", "plugin"])
def test_claude_codes_validator_accepts_the_plugin(sealed, folder):
    done = sealed.run(["claude", "plugin", "validate", str(folder)], [])
    assert done.returncode == 0 and done.stdout.endswith("Validation passed\n"), (
        done.stdout + done.stderr
    )


def test_the_installed_plugin_connects(sealed):
    trusted = {str(sealed.project): {"hasTrustDialogAccepted": True}}
    merge_json(sealed.home / ".claude.json", {"projects": trusted})
    sealed.env["PATH"] += f":{Path(MOOT).parent}"
    steps = f"claude plugin marketplace add '{ROOT}' && claude plugin install moot@moot"
    done = sealed.run(["sh", "-c", f"{steps} && claude mcp list"], [])
    (line,) = (line for line in done.stdout.splitlines() if "moot serve" in line)
    assert line.endswith(" Connected")
