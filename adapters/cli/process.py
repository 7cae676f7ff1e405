"""One run of a program, from moot's side. supervisor.py is the other side."""

import asyncio
import marshal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

from ...models.base import Value
from ...models.call import MAX_REPLY_BYTES, CallFailed

SUPERVISOR = str(Path(__file__).with_name("supervisor.py"))
STDERR_BYTES = 256_000


class Exit(Value):
    code: int
    stdout: str
    stderr: str
    """Only its end, if it was long."""


class _Output(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.stdout, self.stderr = bytearray(), bytearray()
        self.enough, self.closed = asyncio.Event(), asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self.stderr += data
            del self.stderr[:-STDERR_BYTES]
        elif len(self.stdout) <= MAX_REPLY_BYTES:
            self.stdout += data
        if len(self.stdout) > MAX_REPLY_BYTES:
            self.enough.set()

    def process_exited(self) -> None:
        self.enough.set()
        # Outside Linux, a process that got away may hold the pipes open for ever.
        asyncio.get_running_loop().call_later(1, self._transport.close)

    def connection_lost(self, exc: Exception | None) -> None:
        self._transport.close()
        self.closed.set()


async def run(argv: Sequence[str], stdin: str, env: Mapping[str, str], cwd: Path) -> Exit:
    """Run to the end. However this returns, nothing that the program started is left."""
    # The supervisor skips `site` to start quickly, and is told where moot's packages are instead.
    packages = [entry for entry in map(str, sys.path) if Path(entry).is_absolute()]
    order = marshal.dumps((list(argv), dict(env), str(cwd), stdin.encode(), packages))
    transport, output = await asyncio.get_running_loop().subprocess_exec(
        _Output, sys.executable, "-I", "-S", SUPERVISOR, start_new_session=True
    )
    lifeline = cast(asyncio.WriteTransport, transport.get_pipe_transport(0))
    try:
        lifeline.write(order)
        await output.enough.wait()
    finally:
        # Closing the transport instead would kill the supervisor before it had done its work.
        lifeline.close()
        await output.closed.wait()
    if len(output.stdout) > MAX_REPLY_BYTES:
        limit = MAX_REPLY_BYTES // 1_000_000
        raise CallFailed(
            "truncated", f"{Path(argv[0]).name} was stopped after {limit} MB of output."
        )
    return Exit(
        code=transport.get_returncode() or 0,
        stdout=output.stdout.decode("utf-8-sig", "replace"),
        stderr=output.stderr.decode("utf-8", "replace"),
    )
