"""Keeps the tool list in step with the config, and tells clients when it changes."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

from fastmcp import FastMCP
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.server.providers import Provider
from fastmcp.tools import Tool
from mcp.server.session import ServerSession
from mcp_types import ToolListChangedNotification

from ..config.reload import Live
from ..config.settings import Settings

WATCH_SECONDS = 1
_MOST_SESSIONS = 1000


class Listing(Provider):
    def __init__(
        self,
        mcp: FastMCP,
        live: Live,
        build: Callable[[Settings], Sequence[Tool]],
        instructions: str,
    ) -> None:
        super().__init__()
        self._mcp, self._live, self._build, self._instructions = mcp, live, build, instructions
        self._adopt(live.current())
        self.audience = Audience()

    def _adopt(self, settings: Settings) -> None:
        self._settings, self._tools = settings, self._build(settings)
        self._mcp.instructions = settings.texts.instructions(self._instructions)

    async def _list_tools(self) -> Sequence[Tool]:
        """Every request for a tool, or for the list, comes through here."""
        if (settings := self._live.current()) is not self._settings:
            before = _shown(self._tools)
            self._adopt(settings)
            if _shown(self._tools) != before:
                await self._mcp.notify_tools_changed()
                await self.audience.tell()
        return self._tools

    @asynccontextmanager
    async def lifespan(self) -> AsyncGenerator[None]:
        watching = asyncio.create_task(self._watch())
        try:
            yield
        finally:
            watching.cancel()

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            await self._list_tools()


def _shown(tools: Sequence[Tool]) -> list[object]:
    return [(tool.name, tool.description, tool.parameters) for tool in tools]


class Audience(Middleware):
    """The clients that `notify_tools_changed` misses, because they have not subscribed."""

    def __init__(self) -> None:
        self._sessions: dict[str, ServerSession] = {}
        self._unlisted = False

    async def tell(self) -> None:
        """Reaches clients that began with a handshake. Others can be told only during a call."""
        self._unlisted = True
        for session in list(self._sessions.values()):
            await session.send_tool_list_changed()

    async def on_list_tools(
        self, context: MiddlewareContext[Any], call_next: CallNext[Any, Sequence[Tool]]
    ) -> Sequence[Tool]:
        tools = await call_next(context)
        if (caller := context.fastmcp_context) and caller.request_context:
            self._unlisted = False
            self._sessions[caller.session_id] = caller.session
            # Nothing says when a client has gone, so the oldest are forgotten.
            if len(self._sessions) > _MOST_SESSIONS:
                del self._sessions[next(iter(self._sessions))]
        return tools

    async def on_call_tool(
        self, context: MiddlewareContext[Any], call_next: CallNext[Any, Any]
    ) -> Any:
        try:
            return await call_next(context)
        finally:
            if self._unlisted and (caller := context.fastmcp_context):
                self._unlisted = False
                await caller.send_notification(ToolListChangedNotification())
