"""Keeps a process with hundreds of runs quick to answer."""

import asyncio
import os


class Turnstile:
    """Lets tasks through one at a time, and has the event loop look at its sockets in between.

    The loop runs all that is ready before it looks again. A step takes a few milliseconds, so a
    burst of a thousand would leave the process deaf for seconds.
    """

    def __init__(self) -> None:
        self._queue = asyncio.Lock()
        self.cores = asyncio.Semaphore(max((os.cpu_count() or 1) - 1, 1))
        """Held by a thread that computes, so that one core is left for the loop."""

    async def wait(self) -> None:
        async with self._queue:
            await asyncio.sleep(0)
