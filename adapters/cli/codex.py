"""OpenAI's Codex CLI."""

import base64
import json
import re
import sys
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ...models.call import Usage
from ..document import Document
from .dialect import CliReply, Job, Launch, joined, last, objects, option
from .process import Exit

# Codex refuses a name that it does not know, so this list is tied to its version.
DISABLED = [
    *("hooks", "apps", "plugins", "browser_use", "computer_use"),
    # These would spend or wait on their own account.
    *("multi_agent", "goals", "image_generation", "unbounded_connection_retries", "sleep_tool"),
]
READ_ONLY = [
    *("exec", "--json", "--sandbox", "read-only", "--skip-git-repo-check", "--ephemeral"),
    # Nothing less removes the user's MCP servers. The login is read all the same.
    *("--ignore-user-config", "--ignore-rules"),
    *(arg for feature in DISABLED for arg in ("--disable", feature)),
    *("-c", "project_doc_max_bytes=0", "-c", 'approval_policy="never"'),
    *("-c", 'web_search="disabled"', "-c", "analytics.enabled=false"),
    # The newer models start agents whatever `multi_agent` says.
    *("-c", "agents.enabled=false", "-c", "skills.include_instructions=false"),
]
NO_TOOLS = ["--disable", "shell_tool", "--disable", "view_image", "--disable", "code_mode_host"]
# No flag removes the patch tool, whose refusal tells whether a guessed line is in a file. This
# leaves Codex with no machine to work on, and so without that tool.
NO_FILES = {"CODEX_EXEC_SERVER_URL": "none"}


def launch(job: Job) -> Launch:
    prompt = job.prompt
    effort = prompt.reasoning_effort
    # Codex ignores the usual name of the key.
    key = job.env.get("CODEX_API_KEY") or job.env.get("OPENAI_API_KEY")
    address = job.env.get("OPENAI_BASE_URL")
    return Launch(
        args=[
            *READ_ONLY,
            *(windows_sandbox(job.env) if sys.platform == "win32" else []),
            *option("-c", address and f"openai_base_url={json.dumps(address)}"),
            *(f"--image={path}" for path in _saved_images(job)),
            *([] if prompt.working_directory else NO_TOOLS),
            *option("-m", prompt.model),
            *option("-c", effort and f'model_reasoning_effort="{effort}"'),
            *job.args,
            "-",
        ],
        stdin=job.text,
        env=({"CODEX_API_KEY": key} if key else {})
        | ({} if prompt.working_directory else NO_FILES),
    )


def _saved_images(job: Job) -> list[Path]:
    """The prompt's images as files, under names of moot's own."""
    paths: list[Path] = []
    for number, image in enumerate(job.prompt.images, 1):
        paths.append(job.scratch / f"image-{number}.{image.media_type.removeprefix('image/')}")
        paths[-1].write_bytes(base64.b64decode(image.data))
    return paths


def windows_sandbox(env: Mapping[str, str]) -> list[str]:
    """Without its config it has no sandbox there, so it blocks every command and answers unread."""
    path, kind = Path(env.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml", ""
    with suppress(OSError, ValueError):
        kind = Document(tomllib.loads(path.read_text("utf-8-sig")))["windows"]["sandbox"].text
    # The elevated one works only where an administrator has set it up.
    return ["-c", f'windows.sandbox="{"elevated" if kind == "elevated" else "unelevated"}"']


def read(job: Job, done: Exit) -> CliReply | None:
    # Events of type "error" come in good runs too, so only the end of the turn counts.
    events = objects(done.stdout)
    if failed := last(events, "turn.failed"):
        return CliReply(error=failed["error"]["message"].text)
    completed = last(events, "turn.completed")
    if not completed:
        return None
    items = [event["item"] for event in events if event["type"].text == "item.completed"]
    usage = completed["usage"]
    remarks = "\n".join(item["message"].text for item in items)
    rerouted = re.findall(r"model rerouted: \S+ -> (\S+)", remarks)
    return CliReply(
        joined(item["text"].text for item in items if item["type"].text == "agent_message"),
        Usage(
            input_tokens=usage["input_tokens"].count,
            output_tokens=usage["output_tokens"].count,
            cache_read_tokens=usage["cached_input_tokens"].count,
            cache_write_tokens=usage["cache_write_input_tokens"].count,
            reasoning_tokens=usage["reasoning_output_tokens"].count,
        )
        if usage
        else None,
        model=rerouted[-1] if rerouted else "",
    )
