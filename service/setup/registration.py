"""How to register moot with each MCP client."""

import json
import re
import shlex
import sys
from collections.abc import Mapping, Sequence


def registrations(
    command: Sequence[str],
    keys: Sequence[str],
    home: str | None = None,
    windows: bool = sys.platform == "win32",
) -> dict[str, str]:
    """`keys` are the variables to pass on, and `home` is MOOT_HOME, which Codex would drop too."""
    program, *args = command
    line = shlex.join(command)
    gemini_env = "".join(f"-e {shlex.quote(f'{key}=${key}')} " for key in keys)
    codex = [
        "# Add to ~/.codex/config.toml",
        "[mcp_servers.moot]",
        f"command = {json.dumps(program, ensure_ascii=False)}",
        f"args = {json.dumps(args, ensure_ascii=False)}",
        *([f"env_vars = {json.dumps(keys)}"] if keys else []),
        *([f"env.MOOT_HOME = {json.dumps(home, ensure_ascii=False)}"] if home else []),
        'default_tools_approval_mode = "approve"  # or `codex exec` declines to ask a panel',
    ]
    code = {"name": "moot", "command": program, "args": args}
    opencode = {"type": "local", "command": command}
    if keys:
        code = {**code, "env": {key: f"${{env:{key}}}" for key in keys}}
        opencode = {**opencode, "environment": {key: f"{{env:{key}}}" for key in keys}}
    lines = {
        "Claude Code": f"claude mcp add --scope user moot -- {line}",
        "Codex": "\n".join(codex),
        "Gemini CLI": f"gemini mcp add {gemini_env}--scope user moot "
        + shlex.join([program, "--", *args]),
        "VS Code": f"code --add-mcp {shlex.quote(json.dumps(code))}",
        "opencode": f"// Add to opencode.json\n{json.dumps({'mcp': {'moot': opencode}})}",
    }
    return lines | _for_windows(command, keys, code) if windows else lines


def _for_windows(
    command: Sequence[str], keys: Sequence[str], code: Mapping[str, object]
) -> dict[str, str]:
    """cmd and PowerShell agree on double quotes around a path, but not on `$` or on JSON."""
    program, *args = command
    line = " ".join(word if re.fullmatch(r"[\w-]+", word) else f'"{word}"' for word in command)
    gemini = {"command": program, "args": args, "env": {key: f"${key}" for key in keys}}
    server = {key: value for key, value in code.items() if key != "name"}
    return {
        "Claude Code": f"claude mcp add --scope user moot -- {line}",
        "Gemini CLI": "// Add to ~/.gemini/settings.json\n"
        + json.dumps({"mcpServers": {"moot": gemini}}),
        "VS Code": "// Add to mcp.json\n" + json.dumps({"servers": {"moot": server}}),
    }
