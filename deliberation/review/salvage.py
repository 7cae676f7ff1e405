"""Finds the findings in a text that is not valid JSON, by their keys alone.

A value runs up to the next key, so a stray quotation mark cannot cut off any part of a finding.
"""

import json
import re
from collections.abc import Iterator

from ..replies.echo import Echo
from .exact_json import Fields

_WORDS = ("text", "description", "failure", "fix")
_KEY = re.compile(
    r"""(?P<opens>\{\s*+)?["'\u201c]"""
    rf"""(?P<name>{"|".join(_WORDS)}|severity|blocking|upheld)["'\u201d]\s*+:""",
    re.IGNORECASE,
)
_STRING = re.compile(r"""\s*+["'\u201c]?(?:(.*)["'\u201d]\s*+[,}]|(.*))""", re.DOTALL)
_WORD = re.compile(r"[^\w<]*+(\w*+)")


def findings_by_keys(text: str, echo: Echo) -> Iterator[Fields]:
    """The fields of each finding in the text, except those that only repeat the prompt."""
    for values, written in _objects(text):
        if values.keys() & {*_WORDS} and not echo.holds(written):
            yield {name: _value(name, value) for name, value in values.items()}


def _objects(text: str) -> Iterator[tuple[dict[str, str], str]]:
    """What follows each key of an object, and the object as it was written."""
    keys = list(_KEY.finditer(text))
    values: dict[str, str] = {}
    start = 0
    for key, following in zip(keys, [*keys[1:], None], strict=False):
        start = start if values else key.start()
        value = text[key.end() : following.start() if following else None]
        values[key["name"].lower()] = value
        if not following or following["opens"] or following["name"].lower() in {*values, "upheld"}:
            yield values, text[start : key.end()] + value.partition("}")[0]
            values = {}


def _value(name: str, written: str) -> str:
    found = (_STRING if name in _WORDS else _WORD).match(written)
    value = found[found.lastindex or 0] if found else ""
    try:
        return json.loads('"' + re.sub(r'(\\.)|"', lambda m: m[1] or '\\"', value) + '"')
    except ValueError:
        return value
