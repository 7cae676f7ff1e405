"""`moot serve --http`: MCP, health and the viewer, on one port."""

import asyncio
import socket
from collections.abc import Sequence
from contextlib import suppress

from ...deliberation.runtime.turnstile import Turnstile
from ...models.api.requests import MAX_CONTEXT_BYTES
from ...models.errors import StoreError
from ..config.settings import Settings
from ..mcp.server import Server
from .access import Access
from .callers import Guest, Host
from .guard import MCP_PATH
from .health import Health
from .listening import listen
from .viewer import Viewer

# isort: split
# After ..mcp, which must set FastMCP's variables before it is imported.
from fastmcp.server.dependencies import get_http_request
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

MAX_BODY_BYTES = 4 * MAX_CONTEXT_BYTES
"""Enough for the largest context, even where JSON writes each of its letters as an escape."""


class _InTurn:
    def __init__(self, app: ASGIApp) -> None:
        # Not the runs' own: a caller who asks or cancels must not wait behind all of their steps.
        self._app, self._turnstile = app, Turnstile()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._turnstile.wait()
        await self._app(scope, receive, send)


class HttpServer(Server):
    def __init__(self, settings: Settings, toolsets: Sequence[str] | None) -> None:
        super().__init__(settings, toolsets)
        self._host = Host(self._live)

    def council(self) -> Guest:
        return Guest(self._host, get_http_request().headers)

    async def serve_http(self, listener: socket.socket, access: Access) -> None:
        """Until a signal comes. Runs under way are left resumable, and their callers are told."""
        with suppress(StoreError):  # Each call that needs the store says what is wrong with it.
            # Opening it may take a while, so not on a request.
            await asyncio.to_thread(self._host.parts().journal.runs, 1)
        # The Guard checks the Host and the Origin, for every route alike.
        mcp = self.mcp.http_app(
            MCP_PATH, host_origin_protection=False, max_request_body_size=MAX_BODY_BYTES
        )
        routes = [
            Route(MCP_PATH, _InTurn(mcp)),
            Route("/health", Health(self._host).answer),
            *Viewer(self._host.parts).routes,
        ]
        await listen(listener, access, routes, self._host.aclose, mcp.lifespan)
