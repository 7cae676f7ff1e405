"""How a function over the Council becomes an MCP tool."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any

from fastmcp.exceptions import ToolError
from fastmcp.server.dependencies import get_context
from fastmcp.tools import Tool, ToolResult
from mcp_types import ToolAnnotations
from pydantic import BaseModel, PrivateAttr

from ...models.errors import MootError
from .fit import Json, compact
from .schema import flat_schema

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
class Spec:
    name: str
    description: str
    arguments: type[BaseModel]
    answer: Callable[[Request], Awaitable[Json]]
    read_only: bool = False


class MootTool(Tool):
    """The Council checks the arguments, so every door refuses a bad call in the same words."""

    _spec: Spec = PrivateAttr()
    _council: Callable[[], "Council"] = PrivateAttr()
    _wait: float = PrivateAttr()

    @classmethod
    def of(cls, spec: Spec, council: Callable[[], "Council"], wait: float) -> "MootTool":
        tool = cls(
            name=spec.name,
            description=spec.description,
            parameters=flat_schema(spec.arguments),
            annotations=ToolAnnotations(read_only_hint=True) if spec.read_only else None,
        )
        tool._spec, tool._council, tool._wait = spec, council, wait
        return tool

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        context, steps = get_context(), count(1)

        async def report(line: str) -> None:
            await context.report_progress(next(steps), None, line)

        given = {name: value for name, value in arguments.items() if name not in _HOST_ARGUMENTS}
        try:
            answer = await self._spec.answer(Request(self._council(), given, self._wait, report))
        except MootError as error:
            raise ToolError(str(error)) from None
        # Some hosts show their model only the text, and others only the structure.
        return ToolResult(content=compact(answer), structured_content=answer)
