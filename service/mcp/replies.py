"""What a method of the Council returned, as a tool returns it."""

from collections.abc import Mapping, Sequence

from fastmcp.tools import ToolResult
from mcp_types import TextContent

from ...models.api.results import Answer, AnyResult, Estimate, Talk
from ...models.base import Value
from .lean import lean
from .shorten import Json, compact, fit

PAGE_CHARS = 16_000


Returned = AnyResult | Estimate | Mapping[str, object]


def page_of(text: str, offset: int) -> Json:
    end = offset + PAGE_CHARS
    return {"text": text[offset:end], "next_offset": end if end < len(text) else None}


def reply_of(result: Returned, stale: str | None, *, whole: bool) -> ToolResult:
    """`stale` warns of a broken edit to the config."""
    fields = result.model_dump(mode="json") if isinstance(result, Value) else dict(result)
    fields = _warned(fields, stale)
    match result:
        case Talk():
            return _spoken(fields, result.answers, result.status, (result.message, stale))
        case Answer():
            answers = [result.text] if result.text else []
            return _spoken(fields, answers, result.run_status, (result.message, stale))
        case _:
            fields = fields if whole or isinstance(result, Estimate) else fit(lean(fields))
            # Some hosts show their model only the text, and others only the structure.
            return ToolResult(content=compact(fields), structured_content=fields)


def _spoken(
    fields: Json, answers: list[str], status: str, notes: Sequence[str | None]
) -> ToolResult:
    """Answers are never clipped. A host that shows only text must still learn what is missing."""
    texts = [*answers, *(f"[moot] {note}" for note in notes if note)]
    return ToolResult(
        content=[TextContent(type="text", text=text) for text in texts],
        structured_content=fields,
        is_error=not answers and status in ("failed", "stopped"),
    )


def _warned(fields: Json, warning: str | None) -> Json:
    warnings: list[str] = fields.get("warnings", [])
    # A run that began under the same fault already tells of it, perhaps clipped.
    if not warning or any(warning.startswith(told.rstrip("…")) for told in warnings):
        return fields
    return fields | {"warnings": [warning, *warnings]}
