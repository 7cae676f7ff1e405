"""Runs an application on a port until a signal comes."""

import asyncio
import gc
import logging
import socket
from collections.abc import Awaitable, Callable, Generator, Sequence
from contextlib import contextmanager, suppress

import uvicorn
from starlette.applications import Starlette
from starlette.routing import BaseRoute
from starlette.types import Lifespan

from ...models.errors import ConfigError, MootError
from ..signals import until_signalled
from .access import Access
from .guard import RequestGuard
from .viewer import explain

_BACKLOG = 2048
_PARTING_SECONDS = 2
"""For the last answers to reach their callers."""
_OPEN_FILES = 10_240


class _Server(uvicorn.Server):
    async def main_loop(self) -> None:
        # Each full collection would stop the server for 0.2 s, to walk what it had imported.
        gc.freeze()
        # Walking a few hundred live runs takes as long, and frees little, so it is done seldom.
        # The young are collected often, which keeps each pause short.
        gc.set_threshold(700, 10, 100)
        await super().main_loop()

    @contextmanager
    def capture_signals(self) -> Generator[None]:
        """uvicorn's own handler would cut off callers before their runs had been left in order."""
        yield


def bind(access: Access) -> tuple[socket.socket, str]:
    """The listening socket, and its address as a URL."""
    six = ":" in access.host
    try:
        listener = socket.create_server(
            (access.host, access.port),
            family=socket.AF_INET6 if six else socket.AF_INET,
            backlog=_BACKLOG,
        )
    except (OSError, TypeError) as error:
        raise ConfigError(
            f"Cannot listen on {access.host}, port {access.port}: {error}. "
            "Choose another --host or --port."
        ) from None
    # Accepted sockets inherit this. Without it, each answer's body waits 40 ms behind its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    host = f"[{access.host}]" if six else access.host
    return listener, f"http://{host}:{listener.getsockname()[1]}"


async def listen(
    listener: socket.socket,
    access: Access,
    routes: Sequence[BaseRoute],
    close: Callable[[], Awaitable[None]],
    lifespan: Lifespan[Starlette] | None = None,
) -> None:
    """`close` is awaited while callers are still connected."""
    _allow_many_files()
    handlers = {MootError: explain, 404: explain}
    app = Starlette(routes=routes, lifespan=lifespan, exception_handlers=handlers)
    config = uvicorn.Config(
        RequestGuard(app, access),
        backlog=_BACKLOG,
        ws="none",
        log_config=None,
        # An address may hold a search, or a token that someone put there by mistake.
        access_log=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_PARTING_SECONDS,
    )
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        await until_signalled(serving)
    finally:
        await close()
    # A client's stream of notices never ends by itself, and cutting it off is no error.
    logging.getLogger("uvicorn.error").disabled = True
    server.should_exit = True
    await serving


def _allow_many_files() -> None:
    """Each run holds a lock and a connection for each seat, and many systems start at 256."""
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limit.
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            wanted = _OPEN_FILES if hard < 0 else min(hard, _OPEN_FILES)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
