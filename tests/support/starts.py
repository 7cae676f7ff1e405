"""The command line that starts moot: the installed program, or a stand-in for it (see warm.py)."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from . import warm

MOOT = str(Path(sys.executable).with_name("moot"))

_listeners = []


def moot_command():
    """A fork does not inherit a namespace or a limit, so a test that sets one starts `MOOT`."""
    return [*_stand_in(), MOOT] if _listeners else [MOOT]


def python_command(code):
    """`python -c`, for code that does not care what has been imported."""
    return [*(_stand_in() if _listeners else [sys.executable]), "-c", code]


def _stand_in():
    return [sys.executable, "-I", "-S", warm.__file__, _listeners[-1]()]


@contextmanager
def warm_starts():
    """Within this, `moot_command` forks. The imports are paid for when it is first used."""
    env = dict(os.environ)
    with ExitStack() as stack:

        @cache
        def listener():
            path = f"{stack.enter_context(tempfile.TemporaryDirectory())}/socket"
            with socket.create_server(path, family=socket.AF_UNIX) as server:
                command = [sys.executable, "-P", warm.__file__, "--serve", str(server.fileno())]
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
                forker = subprocess.Popen(command, env=env, pass_fds=[server.fileno()], **pipes)
            stack.enter_context(forker)
            return path

        if sys.platform == "linux" and not env.get("MOOT_TEST_COLD"):
            _listeners.append(listener)
            stack.callback(_listeners.pop)
        yield
