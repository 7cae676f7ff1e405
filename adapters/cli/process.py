"""One run of a program, from moot's side. supervisor.py is the other side."""

import asyncio
import marshal
import sys
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import asynccontextmanager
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
    dismissed: bool = False
    """It was moot that ended it, after a conversation, so it has no code of its own."""


class Running(asyncio.SubprocessProtocol):
    def __init__(self, name: str) -> None:
        self._name = name
        self._stdout, self._stderr = bytearray(), bytearray()
        self._news = asyncio.Event()
        self.enough, self.closed = asyncio.Event(), asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        self.stdin = cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0))

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self._stderr += data
            del self._stderr[:-STDERR_BYTES]
        elif not self._flooded:
            self._stdout += data
            self._news.set()
        if self._flooded:
            self.enough.set()

    def process_exited(self) -> None:
        self.enough.set()
        # Outside Linux, a process that got away may hold the pipes open for ever.
        asyncio.get_running_loop().call_later(1, self._transport.close)

    def connection_lost(self, exc: Exception | None) -> None:
        self._transport.close()
        self.closed.set()
        self._news.set()

    @property
    def _flooded(self) -> bool:
        return len(self._stdout) > MAX_REPLY_BYTES

    async def line(self) -> bytes | None:
        """Take the next line of stdout. None once there will be no more."""
        while not self._flooded:
            if end := self._stdout.find(b"\n") + 1:
                line = bytes(self._stdout[:end])
                del self._stdout[:end]
                return line
            if self.closed.is_set():
                break
            self._news.clear()
            await self._news.wait()
        return None

    def exit(self) -> Exit:
        """How it ended, with what `line` has not taken."""
        if self._flooded:
            raise too_much(self._name)
        return Exit(
            code=self._transport.get_returncode() or 0,
            stdout=self._stdout.decode("utf-8-sig", "replace"),
            stderr=self._stderr.decode("utf-8", "replace"),
        )


def too_much(name: str) -> CallFailed:
    limit = MAX_REPLY_BYTES // 1_000_000
    return CallFailed("truncated", f"{name} was stopped after {limit} MB of output.")


@asynccontextmanager
async def started(
    argv: Sequence[str], stdin: str | None, env: Mapping[str, str], cwd: Path
) -> AsyncGenerator[Running]:
    """However the block ends, nothing that the program started is left.

    With no `stdin`, the program's input stays open for what is written to `Running.stdin`.
    """
    # The supervisor skips `site` to start quickly, and is told where moot's packages are instead.
    packages = [entry for entry in map(str, sys.path) if Path(entry).is_absolute()]
    text = None if stdin is None else stdin.encode()
    order = marshal.dumps((list(argv), dict(env), str(cwd), text, packages))
    _, running = await asyncio.get_running_loop().subprocess_exec(
        lambda: Running(Path(argv[0]).name),
        *(sys.executable, "-I", "-S", SUPERVISOR),
        start_new_session=True,
    )
    try:
        running.stdin.write(order)
        yield running
    finally:
        # Closing the transport instead would kill the supervisor before it had done its work.
        running.stdin.close()
        await running.closed.wait()


async def run(argv: Sequence[str], stdin: str, env: Mapping[str, str], cwd: Path) -> Exit:
    """Run to the end."""
    async with started(argv, stdin, env, cwd) as running:
        await running.enough.wait()
    return running.exit()
