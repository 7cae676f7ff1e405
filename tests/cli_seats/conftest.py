import sys

import pytest

from moot.adapters.cli.adapter import CliAdapter
from moot.models.config import AdapterConfig

PRELUDE = f"#!{sys.executable} -S\nimport json, os, subprocess, sys, time\n"
REPORT = """
print(json.dumps({"args": sys.argv[1:], "stdin": sys.stdin.read(), "env": dict(os.environ),
                  "cwd": os.getcwd(), "files": os.listdir()}))
"""


@pytest.fixture
def programs(tmp_path):
    """The only folder on a fake seat's PATH, so that no real CLI can be found."""
    (tmp_path / "bin").mkdir()
    return tmp_path / "bin"


@pytest.fixture
def fake(programs, tmp_path):
    """Make an adapter whose program is this Python. By default it reports what it was given."""

    def make(code=REPORT, *, name="script", program="script", env=None, **config):
        (programs / program).write_text(PRELUDE + code)
        (programs / program).chmod(0o755)
        if name == "script":
            config.setdefault("command", program)
        env = {"PATH": str(programs)} | (env or {})
        return CliAdapter(name, AdapterConfig(**config), env, tmp_path)

    return make
