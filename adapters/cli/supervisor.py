"""Runs one program, and ends its whole process tree when it exits or when moot lets go.

A coding CLI starts programs of its own, and any of them may go on spending after its turn is over.
moot cannot clean up after itself when it is killed, so this process stands between the two:

    moot (process.py)  ->  supervisor  ->  the program  ->  whatever that starts

It reads one order from stdin: the command, its environment, its folder and its input. An order
with no input is for a conversation, and what follows it on stdin is passed on as it comes. The end
of stdin then means stop. The kernel closes that pipe however moot dies, so even SIGKILL leaves no
paid program running. The program writes straight to moot's pipes, and no output passes through.

Three things end a turn: the program exits, stdin ends, or SIGTERM arrives. Each writes an exit
code to one pipe, and the main thread acts on the first. It then kills the program's process group
and every descendant, until none is left. On Linux the supervisor adopts orphans, so a process
that left the group is found too. Elsewhere, one that has lost both its group and its parent
gets away.

This is a script, and imports nothing of moot's. Every seat's turn waits for it to start, and
subprocess, threading and signal take twice as long to import as Python takes to start. So it uses
the layer beneath them.
"""

import _thread
import ctypes
import marshal
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from queue import SimpleQueue
else:
    import _signal as signal
    from _queue import SimpleQueue

CANNOT_START = 126
PR_SET_CHILD_SUBREAPER = 36


def main() -> int:
    orders = open(0, "rb")  # noqa: SIM115  It is open for as long as this process lives.
    argv, env, cwd, text, sys.path = marshal.load(orders)
    # The first exit code to be written here is the one that counts.
    endings, ending = os.pipe()

    def end(code: int = -signal.SIGTERM) -> None:
        os.write(ending, b"%16d" % code)

    signal.signal(signal.SIGTERM, lambda _number, _frame: end())
    if sys.platform == "linux":
        # Orphans become this process's children, so that leaving the group does not hide them.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    stdin, feed = os.pipe()
    try:
        pid, wait = _start(argv, env, cwd, stdin)
    except OSError as error:
        os.write(2, str(error).encode())
        return CANNOT_START
    os.close(stdin)

    # Through a queue, so that a program that does not read cannot hide the end of stdin.
    unsent: SimpleQueue[bytes | None] = SimpleQueue()
    if text is not None:
        unsent.put(text)
        unsent.put(None)

    def watch() -> None:
        while more := orders.read1():
            unsent.put(more)
        end()

    def wait_for_exit() -> None:
        try:
            end(wait())
        except ChildProcessError:  # It was stopped, and reaped with the rest of its tree.
            end()

    for job in (lambda: _feed(feed, unsent), wait_for_exit, watch):
        _thread.start_new_thread(job, ())
    code = int(os.read(endings, 16))
    _end_tree(pid)
    return code if code >= 0 else 128 - code


def _start(argv: list[str], env: dict[str, str], cwd: str, stdin: int):
    """The program's pid, and a function that waits for its exit code."""
    if sys.platform == "win32":
        import subprocess

        child = subprocess.Popen(argv, env=env, cwd=cwd, stdin=stdin)
        return child.pid, child.wait
    os.chdir(cwd)
    pid = os.posix_spawn(
        argv[0],
        argv,
        env,
        file_actions=[(os.POSIX_SPAWN_DUP2, stdin, 0)],
        # Not setsid, which conda's builds of Python lack. The supervisor has no terminal.
        setpgroup=0,
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),  # Python ignores these, and a child must not.
    )
    return pid, lambda: os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _feed(pipe: int, unsent: "SimpleQueue[bytes | None]") -> None:
    try:
        with open(pipe, "wb") as stdin:
            while (data := unsent.get()) is not None:
                stdin.write(data)
                stdin.flush()
    except OSError:
        pass  # The program need not read its input.


def _end_tree(group: int) -> None:
    if sys.platform == "linux":
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return  # Nothing is left, as is usual, and psutil is slow to import.
    from contextlib import suppress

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
