"""Runs one program, and ends its whole process tree when it exits or when moot lets go.

This is a script, and imports nothing of moot's. It reads one order from stdin, and the end of
stdin then means stop. The kernel closes that pipe however moot dies, so even SIGKILL leaves no
paid program running.
"""

import ctypes
import marshal
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

CANNOT_START = 126
PR_SET_CHILD_SUBREAPER = 36


def main() -> int:
    argv, env, cwd, text, sys.path = marshal.load(sys.stdin.buffer)
    over = threading.Event()
    signal.signal(signal.SIGTERM, lambda _number, _frame: over.set())
    if sys.platform == "linux":
        # Orphans become this process's children, so that leaving the group does not hide them.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        child = subprocess.Popen(
            argv, env=env, cwd=cwd, stdin=subprocess.PIPE, start_new_session=True
        )
    except OSError as error:
        os.write(2, str(error).encode())
        return CANNOT_START

    def serve() -> None:
        child.wait()
        over.set()

    def watch() -> None:
        sys.stdin.buffer.read()
        over.set()

    for job in (lambda: _feed(child, text), serve, watch):
        threading.Thread(target=job, daemon=True).start()
    over.wait()
    code = -signal.SIGTERM if child.returncode is None else child.returncode
    _end_tree(child.pid)
    return code if code >= 0 else 128 - code


def _feed(child: "subprocess.Popen[bytes]", text: bytes) -> None:
    assert child.stdin
    with suppress(OSError), child.stdin:
        child.stdin.write(text)


def _end_tree(group: int) -> None:
    if sys.platform == "linux":
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return  # Nothing is left, as is usual, and psutil is slow to import.
    import psutil

    for _ in range(100):
        # List before killing: outside Linux, a process whose parent is gone cannot be found.
        family = psutil.Process().children(recursive=True)
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(group, signal.SIGKILL)
        if not family:
            return
        for process in family:
            with suppress(psutil.Error):
                process.kill()
                process.wait(0)
        time.sleep(0.01)


if __name__ == "__main__":
    os._exit(main())  # A normal exit would wait for the thread that is reading stdin.
