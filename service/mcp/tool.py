"""How a method of the Council becomes an MCP tool.

A `Spec` names the tool, the model of its arguments and the method. The model gives the schema.
A call's arguments go to the method by name, and the method validates them, so every door refuses
alike. A method that drives a run, or that names `wait` or `on_progress`, is also given the server's
wait and a reporter.
"""

from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import dataclass
from inspect import signature
from itertools import count
from typing import TYPE_CHECKING, Any, Literal

from fastmcp.exceptions import ToolError
from fastmcp.server.dependencies import get_context
from fastmcp.tools import Tool, ToolResult
from mcp_types import ToolAnnotations
from pydantic import PrivateAttr

from ...models.api.requests import parse
from ...models.config import Section
from ...models.errors import MootError
from ..config.settings import Settings
from ..runs.callers import calling
from .replies import Returned, reply_of
from .schema import flat_schema
from .shorten import Json

if TYPE_CHECKING:
    from ..council import Council

_HOST_ARGUMENTS = {"wait_for_previous"}
"""Gemini CLI adds this to every schema."""

Effect = Literal["reads", "asks", "records", "replaces", "spends"]
# A hint that is left out counts as true, except the first. Hosts decide by them whether to ask.
_HINTS: dict[Effect, ToolAnnotations] = {
    "reads": ToolAnnotations(read_only_hint=True, open_world_hint=False),
    "asks": ToolAnnotations(read_only_hint=True),
    "records": ToolAnnotations(destructive_hint=False, open_world_hint=False),
    "replaces": ToolAnnotations(destructive_hint=True, open_world_hint=False),
    "spends": ToolAnnotations(destructive_hint=False),
}


@dataclass(frozen=True)
class Spec:
    name: str
    description: str
    arguments: type[Section]
    method: Callable[["Council"], Callable[..., Awaitable[Returned]]]
    """Picks it out of the Council, which is not loaded until a tool is called."""
    effect: Effect = "spends"
    whole: bool = False
    """Its result is never shortened: it is a page or a listing, whose size the caller chose."""
    output: Json | None = None
    """The JSON Schema of its result, where one is published."""


class MootTool(Tool):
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
            annotations=_HINTS[spec.effect],
        )
        tool._spec, tool._council, tool._settings = spec, council, settings
        return tool

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        context, steps = get_context(), count(1)

        async def report(line: str) -> None:
            await context.report_progress(next(steps), None, line)

        given = {name: value for name, value in arguments.items() if name not in _HOST_ARGUMENTS}
        wait = self._settings.config.mcp.wait_seconds
        offered = {"wait": wait, "on_progress": report}
        stale, spends = self._settings.stale, self._spec.effect == "spends"
        try:
            given = _rightly_named(self._spec.arguments, given)
            # A call that only looks at a run, as run_status does, never cancels it.
            with calling(wait) if spends else nullcontext():
                method = self._spec.method(self._council())
                taken = offered if spends else offered.keys() & signature(method).parameters
                result = await method(**given, **{name: offered[name] for name in taken})
        except MootError as error:
            message = self._settings.texts.refusal(error)
            raise ToolError(f"{message}\n{stale}" if stale else message) from None
        return reply_of(result, stale, whole=self._spec.whole)


def _rightly_named(model: type[Section], given: Json) -> Json:
    """So that no argument poses as `wait`, or as one that only another tool offers."""
    fields = model.model_fields
    missing = any(field.is_required() and given.get(name) is None for name, field in fields.items())
    if not missing and given.keys() <= fields.keys():
        return given
    # This refuses the call with the usual hints, unless the odd name is an alias.
    request = parse(model, given)
    return {name: getattr(request, name) for name in request.model_fields_set}
