"""The agents that take a seat by name, each stripped of the tools that moot cannot guard."""

import json
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...models.call import Prompt
from ...models.seat import Billing
from ..cli.dialect import option
from ..cli.environment import with_dotenv
from ..cli.program import LONGEST_REPLY
from ..document import Document


@dataclass(frozen=True)
class Start:
    args: list[str]
    env: Mapping[str, str] = field(default_factory=dict[str, str])


@dataclass(frozen=True)
class Agent:
    command: str
    start: Callable[[Prompt, Mapping[str, str], Path], Start]
    env: tuple[str, ...] = ()
    """Variables by which it finds its login and settings."""
    flags: tuple[str, ...] = ()
    """Which of `model` and `thought_level` its command line sets. The rest go by the protocol."""
    needs_model: bool = False
    billing: Billing = "subscription"
    """When it is passed no key."""
    longest_reply: int = LONGEST_REPLY
    """In tokens."""
    reads: bool = True
    """It asks before it reads a file, so `own_tools` may leave it that tool."""
    counts_last_call: bool = False
    """Its usage is that of its last model call, and so is not the whole once it uses a tool."""
    notice: str | None = None
    """A pattern for its own remarks, which it sends as if the model had written them."""
    failure: str | None = None
    """The same for its errors."""


def _opencode(prompt: Prompt, env: Mapping[str, str], scratch: Path) -> Start:
    # An agent's own rules come after the user's, so no rule of theirs allows more.
    reading = {"read": "ask", "external_directory": "allow"} if prompt.read else {}
    config = {
        "default_agent": "moot",
        "agent": {
            "moot": {"mode": "primary", "permission": {"*": "deny", **reading}},
            "title": {"disable": True},  # It would cost a second call.
        },
        "share": "disabled",
        **dict.fromkeys(("snapshot", "lsp", "formatter", "autoupdate"), False),
    }
    return Start(
        ["acp"],
        {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
            "OPENCODE_PURE": "1",
            # It also listens on a loopback port, which any user of the machine could drive.
            "OPENCODE_SERVER_PASSWORD": secrets.token_urlsafe(),
        },
    )


# Safe mode ignores a list of the tools to keep, so this is tied to its version.
_QWEN_TOOLS = (
    *("agent", "list_agents", "ask_user_question", "skill", "tool_call", "tool_search"),
    *("edit", "notebook_edit", "write_file", "run_shell_command", "monitor", "web_fetch"),
    *("cron_create", "cron_delete", "cron_list", "loop_wakeup", "send_message", "task_stop"),
    *("enter_worktree", "exit_worktree", "read_mcp_resource", "record_artifact", "report_findings"),
    *("glob", "grep_search", "list_directory", "zoom_image"),
    *("enter_plan_mode", "exit_plan_mode", "get_goal", "update_goal"),
)


def _qwen(prompt: Prompt, env: Mapping[str, str], scratch: Path) -> Start:
    excluded = [*_QWEN_TOOLS, *([] if prompt.read else ["read_file"])]
    # After each answer it would pay for a guess at the next question.
    (own := scratch / "empty" / ".qwen").mkdir()
    (own / "settings.json").write_text(json.dumps({"ui": {"enableFollowupSuggestions": False}}))
    # It loads the nearest .env above its folder, and anyone can put one in /tmp.
    # This one ends the search, so its own goes by the environment.
    (scratch / ".env").touch()
    given = with_dotenv(env, Path(env.get("QWEN_HOME") or Path.home() / ".qwen") / ".env")
    if prompt.model and "OPENAI_API_KEY" in given:
        given["OPENAI_MODEL"] = prompt.model  # Without this, it takes the key for no login.
    return Start(
        [
            *("--acp", "--safe-mode", "--approval-mode", "default", "--chat-recording=false"),
            f"--exclude-tools={','.join(excluded)}",
            *option("--model", prompt.model),
        ],
        given,
    )


def _copilot(prompt: Prompt, env: Mapping[str, str], scratch: Path) -> Start:
    servers = Path(env.get("COPILOT_HOME") or Path.home() / ".copilot") / "mcp-config.json"
    listed = Document.parse(servers.read_bytes() if servers.is_file() else b"")["mcpServers"]
    return Start(
        [
            # It reads files without asking, so it gets no tool. An empty list would mean all.
            *("--acp", "--available-tools=moot-none", "--disable-builtin-mcps"),
            *(f"--disable-mcp-server={name}" for name in listed.keys),
            *("--no-custom-instructions", "--no-auto-update", "--no-remote-export"),
            *option("--model", prompt.model),
            *option("--reasoning-effort", prompt.reasoning_effort),
        ]
    )


AGENTS = {
    # Left to choose, it sends the prompt to a free model on its maker's own service.
    "opencode": Agent(
        "opencode",
        _opencode,
        ("OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"),
        needs_model=True,
        billing="reported",
        longest_reply=32_000,
        counts_last_call=True,
    ),
    "qwen": Agent("qwen", _qwen, ("QWEN_HOME",), flags=("model",)),
    "copilot": Agent(
        "copilot",
        _copilot,
        ("COPILOT_HOME", "COPILOT_GITHUB_TOKEN", "COPILOT_GH_HOST", "GH_HOST"),
        flags=("model", "thought_level"),
        reads=False,
        notice=r"Info: (Disabled tools|Unknown tool)",
        failure=r"Error: ",
    ),
}
