"""Folders and git repositories for seats to read, and the replies of seats that read them."""

import json
import os
import shutil
import subprocess

import pytest

from moot.adapters.workspace.workspace import LocalWorkspace
from moot.models.evidence import ReadLimits, Refused, ToolRequest
from moot.models.secrets import Redactor

from .needs import require
from .panel import Say

TOKEN = "made-up-7f3a9c41"
"""Only ever written into files that no seat may read."""


class Project:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return self

    def git(self, *args, **options):
        require(shutil.which("git"), "git")
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        # Each commit would otherwise start a second git, to see whether there is tidying to do.
        command = ["git", *identity, "-c", "maintenance.auto=false", *args]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, files=None, message="Change"):
        if not (self.root / ".git").exists():
            self.git("init", "-b", "main")
        self.write(files or {})
        self.git("add", "--all", "--force")
        self.git("commit", "--allow-empty", "-m", message)
        return self

    def workspace(self, keys=(), **guard):
        return LocalWorkspace(
            os.path.realpath(self.root), ReadLimits(**guard), Redactor(keys).prose
        )

    def use(self, name, /, guard=None, **arguments):
        try:
            request = ToolRequest(name=name, arguments=arguments)
            return self.workspace(**guard or {}).use(request, 24_000)
        except Refused as refusal:
            return f"Refused: {refusal}"

    def run(self, line, **guard):
        return self.use("run_command", guard, command=line)

    def attach(self, *files, diff=None, **guard):
        """All that the seats would be shown, and the warnings."""
        attached = self.workspace(**guard).attach(files, diff)
        shown = "\n".join(f"{one.name}\n{one.text}" for one in attached.attachments)
        return shown, " ".join(attached.warnings)

    def refusal(self, *files, diff=None, **guard):
        with pytest.raises(Refused) as caught:
            self.attach(*files, diff=diff, **guard)
        return str(caught.value)

    def snapshot(self):
        paths = [self.root, *self.root.rglob("*")]
        return {p: (p.lstat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in paths}


def request(name, **arguments):
    return f"TOOL_REQUEST: {json.dumps({'name': name, 'arguments': arguments})}"


def asks(*requests):
    return Say("\n".join(["Let me look.", *requests]))
