"""Tool schemas in the plain form that every host accepts."""

from copy import deepcopy
from functools import cache
from typing import Any

from fastmcp.utilities.json_schema import dereference_refs
from pydantic import BaseModel

# Some hosts strip these, and the rest bill them as tokens. Descriptions give the defaults.
_NOISE = {"title", "default", "minimum", "maximum", "exclusiveMinimum"}


def flat_schema(model: type[BaseModel]) -> dict[str, Any]:
    """No `$ref`, and no `anyOf` that only adds null."""
    return deepcopy(_schema_of(model))


@cache
def _schema_of(model: type[BaseModel]) -> dict[str, Any]:
    schema = dereference_refs(model.model_json_schema())
    schema.pop("description", None)  # The model's docstring, which is not written for an agent.
    return _flatten(schema)


def _flatten(node: dict[str, Any]) -> dict[str, Any]:
    node = dict(node)
    if branches := node.pop("anyOf", None):
        kept = [_flatten(branch) for branch in branches if branch.get("type") != "null"]
        node = (kept[0] if len(kept) == 1 else {"anyOf": kept}) | node
    if "properties" in node:
        node["properties"] = {k: _flatten(v) for k, v in node["properties"].items()}
    if "items" in node:
        node["items"] = _flatten(node["items"])
    # A host may add an argument of its own, and would then refuse its own call.
    node.pop("additionalProperties", None)
    return {key: value for key, value in node.items() if key not in _NOISE}
