"""Google's Gemini CLI."""

import json
import re
from pathlib import Path
from typing import Any

from ...models.base import one_line
from ...models.call import CallFailed, Usage
from ..document import Document
from .dialect import CliReply, Job, Launch, objects, option
from .environment import with_dotenv
from .process import Exit

# Plan mode is not read-only without a terminal: the model may leave it. A policy is.
DENY_ALL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 900\n'
ALLOW_READING = """
[[rule]]
toolName = ["read_file", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 950
"""
WHERE = "\n\n(The project is the second workspace directory. Give tools its full path.)"
THINKING_BUDGETS = {"none": 0, "minimal": 512, "low": 1024, "medium": 8192, "high": 24576}
CLOSED = "no longer supported"
CLOSED_ADVICE = (
    "The Gemini CLI now serves only enterprise licences and paid keys. "
    "Set GEMINI_API_KEY, and seat the `google` adapter in its place."
)


def launch(job: Job) -> Launch:
    # No flag turns hooks off, but a trusted workspace's settings do. So the CLI starts in a
    # workspace of moot's own, and the project, whose hooks must not be trusted, is only included.
    project = job.prompt.working_directory
    own = job.scratch / "empty" / ".gemini"
    own.mkdir()
    (own / "settings.json").write_text(json.dumps(_settings(job)))
    (own / "policy.toml").write_text(DENY_ALL + (ALLOW_READING if project else ""))
    # It loads the nearest .env above its workspace, and anyone can put one in /tmp.
    # This one ends the search, so its own goes by the environment, where no tool can read it.
    # It is read after the settings. Restricted mode then keeps out the project's GEMINI.md files,
    # which can import any file.
    (own / ".env").write_text("GEMINI_RESTRICTED_MODE=true\n")
    users = Path(job.env.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini" / ".env"
    return Launch(
        args=[
            *("-o", "json", "--approval-mode", "default", "-e", "none"),
            *("--allowed-mcp-server-names", "moot-none"),
            *("--policy", ".gemini/policy.toml"),  # It would split a full path at a comma.
            *option("-m", job.prompt.model),
            *job.args,
        ],
        stdin=job.text + (WHERE if project else ""),
        env=with_dotenv(job.env, users)
        | {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "true"},
    )


def _settings(job: Job) -> dict[str, Any]:
    settings: dict[str, Any] = {
        "hooksConfig": {"enabled": False},
        "skills": {"enabled": False},
        "general": {"maxAttempts": 2},
        "security": {"folderTrust": {"enabled": False}},  # Else restricted mode refuses to start.
    }
    if project := job.prompt.working_directory:
        # The flag for this would split the path at a comma.
        settings["context"] = {"includeDirectories": [project]}
    if effort := job.prompt.reasoning_effort:
        if effort not in THINKING_BUDGETS or not job.prompt.model:
            raise CallFailed(
                "error",
                "For gemini, `reasoning_effort` needs a `model` and is one of "
                f"{', '.join(THINKING_BUDGETS)}.",
                lasting=True,
            )
        thinking = {"thinkingConfig": _thinking(job.prompt.model, effort)}
        override = {
            "match": {"model": job.prompt.model},
            "modelConfig": {"generateContentConfig": thinking},
        }
        settings["modelConfigs"] = {"customOverrides": [override]}
    return settings


def _thinking(model: str, effort: str) -> dict[str, object]:
    """From Gemini 3 the CLI sends a level, and Google refuses a budget beside one."""
    if re.search(r"gemini-[12]\b", model):
        return {"thinkingBudget": THINKING_BUDGETS[effort]}
    return {"thinkingLevel": "MINIMAL" if effort == "none" else effort.upper()}


def read(job: Job, done: Exit) -> CliReply | None:
    if done.code and CLOSED in done.stderr:
        raise CallFailed("auth", f"Google says that this client is {CLOSED}. {CLOSED_ADVICE}")
    results = [found for found in objects(done.stdout) if found["response"].value is not None]
    result = results[-1] if results else Document()
    # A failure is reported at the end of stderr, after a stack trace.
    for report in [result] if result else reversed(objects(done.stderr)):
        if said := report["error"]["message"].text:
            # Only the trace shows that the model is unknown.
            code = 404 if "ModelNotFoundError" in done.stderr else report["error"]["code"].value
            return CliReply(
                usage=_usage(report), error=one_line(f"code {code}, {said}" if code else said)
            )
    used = result["stats"]["models"]
    model = max(used.keys, key=lambda name: used[name]["tokens"]["candidates"].count, default="")
    return CliReply(result["response"].text, _usage(result), model=model) if result else None


def _usage(result: Document) -> Usage | None:
    models = result["stats"]["models"].fields
    if not models:
        return None

    def total(kind: str) -> int:
        return sum(model["tokens"][kind].count for model in models)

    return Usage(
        input_tokens=total("prompt"),
        output_tokens=total("candidates") + total("thoughts"),
        cache_read_tokens=total("cached"),
        reasoning_tokens=total("thoughts"),
    )
