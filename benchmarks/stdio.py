"""A bare MCP client over stdio, which adds no time of its own to a server's."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

MOOT = str(Path(sys.executable).with_name("moot"))


@contextmanager
def serving(command, **options):
    """Yields the process, and a function that sends it a request and returns the result."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes, **options) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def request(method, **params):
            send(id=method, method=method, params=params)
            replies = (json.loads(line) for line in server.stdout)
            return next(reply for reply in replies if reply.get("id") == method)["result"]

        try:
            client = {"name": "benchmark", "version": "1"}
            request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            send(method="notifications/initialized")
            yield server, request
        finally:
            server.kill()


def seconds_to_tools(command, **options):
    began = time.perf_counter()
    with serving(command, **options) as (_, request):
        assert request("tools/list")["tools"]
        return time.perf_counter() - began


def resident_mb(pid):
    process = psutil.Process(pid)
    return sum(p.memory_info().rss for p in (process, *process.children(recursive=True))) / 1e6
