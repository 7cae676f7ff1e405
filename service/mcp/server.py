"""Builds the MCP server, and serves it over stdio."""

import asyncio
import os
from collections.abc import Sequence
from importlib.metadata import version
from typing import TYPE_CHECKING

from fastmcp import FastMCP

from ...models.errors import ConfigError, unknown
from ..config.reload import Live
from ..config.settings import Settings
from ..signals import until_signalled
from .listing import Listing
from .tool import MootTool
from .toolsets.core import CORE
from .toolsets.panels import PANELS, seat_tools
from .toolsets.plans import PLANS

if TYPE_CHECKING:
    from ..council import Council

TOOLSETS = {"core": CORE, "panels": PANELS, "plans": PLANS}
INSTRUCTIONS = (
    "moot puts a hard decision to a panel of models and counts their votes in code. Model calls "
    "cost the user money. Pass on a verdict with its dissent, conditions and absences, and never "
    "call it a consensus if it has no winner."
)


class Server:
    def __init__(self, settings: Settings, toolsets: Sequence[str] | None = None) -> None:
        """Without `toolsets`, it serves those of the config."""
        self._toolsets = toolsets
        self._council: Council | None = None
        self._live = Live(settings, self._check)
        self.mcp = FastMCP("moot", version=version("moot"))
        listing = Listing(self.mcp, self._live, self._tools, INSTRUCTIONS)
        self.mcp.add_provider(listing)
        self.mcp.add_middleware(listing.audience)

    def _check(self, settings: Settings) -> None:
        # Only after an edit: listing the tools must not load the engine.
        from ..wiring import check_settings

        check_settings(settings)
        self._tools(settings)

    def _tools(self, settings: Settings) -> list[MootTool]:
        names = self._toolsets or settings.config.mcp.toolsets
        for name in names:
            if name not in TOOLSETS:
                raise ConfigError(unknown("toolset", name, TOOLSETS))
        specs = {spec.name: spec for name in names for spec in TOOLSETS[name]}
        seats = seat_tools(settings) if "panels" in names else []
        known = [*(spec for toolset in TOOLSETS.values() for spec in toolset), *seats]
        settings.texts.check_tools({spec.name: spec.arguments.model_fields for spec in known})
        specs |= {spec.name: spec for spec in seats}
        return [MootTool.of(spec, self.council, settings) for spec in specs.values()]

    def council(self) -> "Council":
        if self._council is None:
            # Most conversations list the tools and call none, so the engine loads on first use.
            from ..council import Council

            # Claude Code names its project, since it may start a plugin's server elsewhere.
            started_in = os.environ.get("CLAUDE_PROJECT_DIR") or "."
            self._council = Council(self._live, started_in=started_in)
        return self._council

    async def aclose(self) -> None:
        if self._council:
            await self._council.aclose()

    async def serve_stdio(self) -> None:
        """Until the host closes stdin or sends a signal. Runs under way are left resumable."""
        serving = asyncio.create_task(
            self.mcp.run_stdio_async(show_banner=False, log_level="WARNING")
        )
        await until_signalled(serving)
        await self.aclose()
        if not serving.done():
            # The thread that reads stdin cannot be cancelled, and a normal exit would wait for it.
            os._exit(0)
        await serving
