"""The store blocks, so the event loop uses it only through these threads."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_READERS = 2
_BETWEEN_POLLS = 0.01


class StoreThreads:
    """A write may wait seconds for a lock, so it shares no thread with reads or with other work."""

    def __init__(self, writers: int) -> None:
        self._readers = ThreadPoolExecutor(_READERS, "moot-reader")
        self._writers = ThreadPoolExecutor(writers, "moot-writer")
        self._polling = asyncio.Lock()

    async def read(self, use: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        return await asyncio.wrap_future(self._readers.submit(use, *arguments))

    async def poll(self, use: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """A read that each run repeats. They take turns, so hundreds cost no more than dozens."""
        async with self._polling:
            await asyncio.sleep(_BETWEEN_POLLS)
            return await self.read(use, *arguments)

    async def write(self, use: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Cancelling waits for a write that has begun, so that no later one overtakes it."""
        job = self._writers.submit(use, *arguments)
        try:
            return await asyncio.wrap_future(job)
        except asyncio.CancelledError:
            if not job.cancel():
                await asyncio.gather(asyncio.wrap_future(job), return_exceptions=True)
            raise
