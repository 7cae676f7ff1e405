"""How to register moot with each MCP client."""

import json
import shlex
from collections.abc import Sequence


def registrations(command: Sequence[str], keys: Sequence[str]) -> dict[str, str]:
    """`keys` are variables' names. Codex and Gemini CLI pass on no key unless told to."""
    program, *args = command
    line = shlex.join(command)
    gemini_env = "".join(f"-e {shlex.quote(f'{key}=${key}')} " for key in keys)
    codex = [
        "# Add to ~/.codex/config.toml",
        "[mcp_servers.moot]",
        f"command = {json.dumps(program, ensure_ascii=False)}",
        f"args = {json.dumps(args, ensure_ascii=False)}",
        *([f"env_vars = {json.dumps(keys)}"] if keys else []),
    ]
    code = {"name": "moot", "command": program, "args": args}
    opencode = {"type": "local", "command": command}
    if keys:
        code = {**code, "env": {key: f"${{env:{key}}}" for key in keys}}
        opencode = {**opencode, "environment": {key: f"{{env:{key}}}" for key in keys}}
    return {
        "Claude Code": f"claude mcp add --scope user moot -- {line}",
        "Codex": "\n".join(codex),
        "Gemini CLI": f"gemini mcp add {gemini_env}--scope user moot "
        + shlex.join([program, "--", *args]),
        "VS Code": f"code --add-mcp {shlex.quote(json.dumps(code))}",
        "opencode": f"// Add to opencode.json\n{json.dumps({'mcp': {'moot': opencode}})}",
    }
