"""A seat that answers any prompt with canned text, in the form that it asks for."""

import json
from collections.abc import Sequence
from typing import Any

from ...models.call import Completion, Fault, Prompt, Usage
from ...models.seat import Traits
from .canned_plan import canned_json, canned_page

_DEFAULT = "mock"
_TEXT = "This is a canned answer from a mock seat."


class MockAdapter:
    """It votes for its model's name. Where that cannot be chosen, it takes the first option."""

    traits = Traits(billing="free", default_model=_DEFAULT, stand_in="mock")
    secrets: Sequence[str] = ()

    def problem(self) -> Fault | None:
        return None

    async def list_models(self) -> list[str]:
        return [_DEFAULT]

    async def complete(self, prompt: Prompt) -> Completion:
        text = _reply(prompt)
        usage = Usage(input_tokens=len(prompt.text) // 4, output_tokens=len(text) // 4)
        return Completion(text=text, usage=usage)


def _reply(prompt: Prompt) -> str:
    shape = prompt.shape or {}
    match prompt.form:
        case "prose":
            return canned_page(prompt.text) or _TEXT
        case "json":
            return json.dumps(canned_json(prompt) or _least(shape, shape.get("$defs", {})))
        case "ballot":
            ballot = _choice(prompt.model or _DEFAULT, shape["properties"]) | {"rationale": _TEXT}
            return f"{_TEXT}\nVOTE: {json.dumps(ballot)}"


def _choice(wish: str, fields: dict[str, Any]) -> dict[str, object]:
    if "value" in fields:
        return dict.fromkeys(("value", "low", "high"), wish if wish[0].isdigit() else 1)
    choices: list[str] = (fields.get("option") or fields["ranking"]["items"]).get("enum", [wish])
    ordered = sorted(choices, key=lambda choice: choice.casefold() != wish.casefold())
    return {"ranking": ordered} if "ranking" in fields else {"option": ordered[0]}


def _least(shape: dict[str, Any], named: dict[str, Any]) -> object:
    """The smallest value that fits a JSON Schema."""
    if reference := shape.get("$ref"):
        shape = named[reference.rpartition("/")[2]]
    match shape.get("type"):
        case "object":
            return {
                key: _least(shape["properties"][key], named) for key in shape.get("required", [])
            }
        case "number" | "integer":
            return shape.get("minimum", 0)
        case "array":
            return []
        case _:
            return _TEXT
