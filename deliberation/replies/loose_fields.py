"""The fields of a JSON reply, taken as loosely as models write them."""

from typing import Annotated, Any, cast

from pydantic import BeforeValidator, Field

from ...models.base import Text

NOTHING = ("", "-", "none", "null", "n/a")


def listed(value: object) -> list[object]:
    """Models give a list of one without its brackets, and a blank for a list of none."""
    items = cast("list[object]", value) if isinstance(value, list) else [value]
    return [item for item in items if item and str(item).strip()]


def prose(value: object) -> str:
    """Models give a list of steps, or a number, where text was asked for."""
    if isinstance(value, dict):
        value = list(cast(dict[str, Any], value).values())
    if isinstance(value, list):
        return "\n".join(map(prose, cast(list[Any], value)))
    return "" if value is None else str(value).strip()


Prose = Annotated[Text, BeforeValidator(prose)]
Needed = Annotated[Text, Field(min_length=1), BeforeValidator(prose)]
Points = Annotated[list[Text], BeforeValidator(listed)]
