"""How a function over the Council becomes an MCP tool."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any

from fastmcp.exceptions import ToolError
from fastmcp.server.dependencies import get_context
from fastmcp.tools import Tool, ToolResult
from mcp_types import TextContent, ToolAnnotations
from pydantic import PrivateAttr

from ...models.api.requests import parse
from ...models.config import Section
from ...models.errors import MootError
from ..config.settings import Settings
from .schema import flat_schema
from .shorten import LIMIT, Json, compact, fit, prose_cuts, size

if TYPE_CHECKING:
    from ..council import Council

_HOST_ARGUMENTS = {"wait_for_previous"}
"""Gemini CLI adds this to every schema."""


@dataclass(frozen=True)
class Request:
    council: "Council"
    arguments: Json
    wait: float
    report: Callable[[str], Awaitable[None]]


@dataclass(frozen=True)
class ToolReply:
    """A result whose text is something other than its JSON."""

    structure: Json
    texts: Sequence[str]
    failed: bool = False


@dataclass(frozen=True)
class Spec:
    name: str
    description: str
    arguments: type[Section]
    answer: Callable[[Request], Awaitable[Json | ToolReply]]
    read_only: bool = False
    output: Json | None = None
    """The JSON Schema of its result, where one is published."""


class MootTool(Tool):
    """Arguments are checked by the Council's own models, so every door refuses alike."""

    _spec: Spec = PrivateAttr()
    _council: Callable[[], "Council"] = PrivateAttr()
    _settings: Settings = PrivateAttr()

    @classmethod
    def of(cls, spec: Spec, council: Callable[[], "Council"], settings: Settings) -> "MootTool":
        texts, parameters = settings.texts, flat_schema(spec.arguments)
        for name, field in parameters["properties"].items():
            if text := texts.argument(spec.name, name, field.get("description", "")):
                field["description"] = text
        tool = cls(
            name=spec.name,
            description=texts.tool(spec.name, spec.description),
            parameters=parameters,
            output_schema=spec.output,
            annotations=ToolAnnotations(read_only_hint=True) if spec.read_only else None,
        )
        tool._spec, tool._council, tool._settings = spec, council, settings
        return tool

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        context, steps = get_context(), count(1)

        async def report(line: str) -> None:
            await context.report_progress(next(steps), None, line)

        given = {name: value for name, value in arguments.items() if name not in _HOST_ARGUMENTS}
        wait, stale = self._settings.config.mcp.wait_seconds, self._settings.stale
        try:
            # Before they are passed on by name, so that none can pose as `wait` or the like.
            parse(self._spec.arguments, given)
            answer = await self._spec.answer(Request(self._council(), given, wait, report))
        except MootError as error:
            message = self._settings.texts.refusal(error)
            raise ToolError(f"{message}\n{stale}" if stale else message) from None
        if isinstance(answer, ToolReply):
            texts = [*answer.texts, *([f"[moot] {stale}"] if stale else [])]
            return ToolResult(
                content=[TextContent(type="text", text=text) for text in texts],
                structured_content=_warned(answer.structure, stale),
                is_error=answer.failed,
            )
        answer = _warned(answer, stale)
        # Some hosts show their model only the text, and others only the structure.
        return ToolResult(content=compact(answer), structured_content=answer)


def _warned(answer: Json, warning: str | None) -> Json:
    warnings: list[str] = answer.get("warnings", [])
    # A run that began under the same fault already tells of it, perhaps clipped.
    if not warning or any(warning.startswith(told.rstrip("…")) for told in warnings):
        return answer
    warned = answer | {"warnings": [warning, *warnings]}
    return fit(warned, prose_cuts) if size(answer) <= LIMIT else warned
