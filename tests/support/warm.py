"""Runs the `moot` command, or `python -c`, without paying for the imports each time.

A start spends up to five seconds on imports, and the tests make about a hundred. So one process
imports everything, and forks for each command. What a test starts is a small stand-in, which hands
over its arguments, environment, folder and standard streams, passes signals on, and ends as the
fork does. moot still runs in a process of its own, from `main()` to the interpreter's exit.

A fork cannot show a fault in the order of imports. Tests that start `MOOT` itself can, and with
MOOT_TEST_COLD set, as in `.ci/run`, every test does.
"""

import json
import os
import signal
import socket
import sys

PRELOADED = (
    "moot.service.cli.main",
    "moot.service.council",
    "moot.service.web.server",
    "moot.adapters.embedders.tfidf",
    "moot.adapters.http.adapter",
    "moot.decision_graph.migrations",
    # FastMCP and its server import these once they have started.
    "key_value.aio.adapters.pydantic",
    "key_value.aio.stores.memory",
    "anyio._backends._asyncio",
)
STREAMS = (0, 1, 2)


def stand_in(listener, arguments):
    with socket.socket(socket.AF_UNIX) as line:
        line.connect(listener)
        socket.send_fds(line, [b"."], STREAMS)
        order = [arguments, dict(os.environ), os.getcwd()]  # noqa: PTH109 (pathlib is slow to import.)
        line.sendall(json.dumps(order).encode() + b"\n")
        replies = line.makefile()
        fork = int(replies.readline())
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: os.kill(fork, number))
        code = int(replies.readline())
    if code < 0:
        if -code != signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        signal.raise_signal(-code)
    sys.exit(code)


def serve(listener):
    """Until stdin is closed. In each fork, it returns that fork's line to its stand-in."""
    import gc
    import select
    from importlib import import_module

    for name in PRELOADED:
        import_module(name)
    _build_validators(import_module("moot.models.base").Value)
    gc.freeze()
    watchers = []
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
        line, _ = listener.accept()
        if (watcher := os.fork()) == 0:
            listener.close()
            return line
        line.close()
        watchers.append(watcher)
    for watcher in watchers:
        os.waitpid(watcher, os.WNOHANG)  # So that `time` counts what the forks used.
    os._exit(0)


def _build_validators(model):
    """moot builds each on its first use, which would be in every fork."""
    for each in model.__subclasses__():
        if each.__module__ != "moot.models.api.keywords":  # Only a type checker uses those.
            each.model_rebuild()
        _build_validators(each)


def watch(fork, line):
    """Reports how the fork ends, and kills it if its stand-in is killed."""
    import select

    line.sendall(f"{fork}\n".encode())
    if line in select.select([line, os.pidfd_open(fork)], [], [])[0]:
        os.kill(fork, signal.SIGKILL)
    line.sendall(f"{os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])}\n".encode())


def _reopened(stream, mode, buffering=-1):
    return os.fdopen(
        stream.fileno(), mode, buffering, stream.encoding, stream.errors, closefd=False
    )


def run_command(line):
    streams = socket.recv_fds(line, 1, len(STREAMS))[1]
    with line.makefile() as orders:
        arguments, env, folder = json.loads(orders.readline())
    if fork := os.fork():
        try:
            watch(fork, line)
        finally:
            os._exit(0)
    line.close()
    for given, number in zip(streams, STREAMS, strict=True):
        os.dup2(given, number)
        os.close(given)
    # The old objects remember what kind of file they were opened on.
    sys.stdin = _reopened(sys.stdin, "r")
    sys.stdout, sys.stderr = _reopened(sys.stdout, "w"), _reopened(sys.stderr, "w", buffering=1)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = arguments
    if arguments[0] == "-c":
        sys.path[:0] = filter(None, env.get("PYTHONPATH", "").split(os.pathsep))
        exec(sys.argv.pop(1), {"__name__": "__main__"})
    else:
        sys.modules["moot.service.cli.main"].main()


if __name__ == "__main__":
    if sys.argv[1] == "--serve":
        run_command(serve(socket.socket(fileno=int(sys.argv[2]))))
    else:
        stand_in(sys.argv[1], sys.argv[2:])
