"""Read a reply that was asked for as JSON."""

import json
import re
from collections.abc import Iterator
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from ...models.base import clip, storable
from .loose_json import LooseObject, read_object
from .thinking import without_thinking

MAX_REPLY_CHARS = 200_000

M = TypeVar("M", bound=BaseModel)

_OPENING = re.compile(r"\{(?=\s*+(?:[\"'\u201c\u2018}]|//|\w++\s*+:|\Z))")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_LITERALS = {"true": True, "false": False, "null": None, "none": None}


class Unreadable(ValueError):
    """The message is short, and fit to show to the model when it is asked again."""


def read_json(text: str, kind: type[M]) -> M:
    """The last JSON object in `text`, outside think blocks, that is a valid `kind`."""
    text = without_thinking(storable(text)).strip()
    if len(text) > MAX_REPLY_CHARS:
        raise Unreadable(f"the reply is longer than {MAX_REPLY_CHARS:,} characters")
    found = list(_objects(text))
    names = {field.alias or name for name, field in kind.model_fields.items()}
    # Other braces, such as a line of code in the prose, would pass as a record of defaults.
    meant = [
        one
        for one in found
        if names & one.fields.keys() or (not one.closed and not one.fields and one is found[-1])
    ]
    if not meant and any(one.fields for one in found):
        raise Unreadable(f"the JSON object has none of the keys {', '.join(sorted(names))}")
    reasons: list[str] = []
    for one in reversed(meant or found):
        if not one.closed:
            # What came before it is a draft or an example.
            reasons.append("the JSON object is cut off or malformed")
            break
        try:
            return kind.model_validate(one.fields)
        except ValidationError as error:
            reasons.append(_reason(error))
    raise Unreadable(reasons[0] if reasons else "the reply holds no JSON object")


def _objects(text: str) -> Iterator[LooseObject]:
    at = 0
    while opening := _OPENING.search(text, at):
        found = read_object(text, opening.start(), len(text), literal)
        yield found
        at = found.end


def literal(word: str) -> object:
    return json.loads(word) if _NUMBER.fullmatch(word) else _LITERALS.get(word.lower(), word)


def _reason(error: ValidationError) -> str:
    faults = (
        f"{'.'.join(map(str, fault['loc'])) or 'the object'}: {fault['msg']}"
        for fault in error.errors()[:3]
    )
    return clip(storable("; ".join(faults)), 300)
