"""Reads the TOOL_REQUEST lines of a reply."""

import json
import re
from typing import Any

from ...models.base import storable
from ...models.evidence import ToolRequest
from .echo import without_material
from .json_reply import literal
from .loose_json import read_object
from .thinking import without_thinking

UNREADABLE = "(unreadable)"
"""The name of a request that could not be read."""
_MAX_CHARS = 2_000
_MAX_MARKERS = 100
_ARGUMENTS = ("arguments", "parameters", "input", "args")
# Not in a quotation, and not a mere mention of the word.
_MARKER = re.compile(
    r"^(?![ \t]*>)(?P<before>[^\n]*?)[*`]*+TOOL_REQUEST[*`]*+ ?:"
    r"[\s*`]{0,20}+(?:json\s{0,9}+)?(?=\{)",
    re.MULTILINE,
)


def split_requests(reply: str) -> tuple[list[ToolRequest], str]:
    """The seat's own requests, each once, and the text without them."""
    if "TOOL_REQUEST" not in reply:
        return [], reply
    text = without_material(without_thinking(reply))
    requests: list[ToolRequest] = []
    kept: list[str] = []
    for _ in range(_MAX_MARKERS):
        if not (marker := _MARKER.search(text)):
            break
        fields, length = _object(text[marker.end() : marker.end() + _MAX_CHARS])
        request = _request(fields)
        if request not in requests and not request.name.startswith("<"):  # The prompt's example.
            requests.append(request)
        kept.append(text[: marker.end("before")])
        text = text[marker.end() + length :]
    return requests, "".join([*kept, text]).strip()


def _object(text: str) -> tuple[dict[str, Any], int]:
    try:
        return json.JSONDecoder(strict=False).raw_decode(text)
    except (ValueError, RecursionError):
        line = text.partition("\n")[0]
        found = read_object(line, 0, len(line), literal)
        return found.fields if found.closed else {}, len(line)


def _request(fields: dict[str, Any]) -> ToolRequest:
    """Models fall back on the shapes of their own vendors' tool calls."""
    name = fields.pop("name", None) or fields.pop("tool", None)
    nested = [key for key in _ARGUMENTS if key in fields and "command" not in fields]
    arguments: Any = (fields[nested[0]] or {}) if nested else fields
    try:
        arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
        text = json.dumps({"name": name, "arguments": arguments}, ensure_ascii=False)
        # JSON escapes can spell what no store takes.
        return ToolRequest.model_validate_json(storable(text).replace(r"\u0000", "?"))
    except (ValueError, RecursionError):
        return ToolRequest(name=UNREADABLE)
