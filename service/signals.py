"""Signals, on the event loop."""

import asyncio
import signal
from collections.abc import Callable
from contextlib import suppress


def on_signal(number: signal.Signals, handle: Callable[[], object]) -> None:
    with suppress(NotImplementedError):  # Windows
        asyncio.get_running_loop().add_signal_handler(number, handle)


def cancel_on_sigterm() -> None:
    """Cancels the current task, as asyncio itself does for Ctrl-C."""
    if task := asyncio.current_task():
        on_signal(signal.SIGTERM, task.cancel)


async def until_signalled(serving: asyncio.Task[None]) -> None:
    """Wait until the task ends, or SIGTERM or Ctrl-C comes. The task is left as it is."""
    signalled = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        on_signal(number, signalled.set)
    stopping = asyncio.create_task(signalled.wait())
    await asyncio.wait([serving, stopping], return_when=asyncio.FIRST_COMPLETED)
    stopping.cancel()
