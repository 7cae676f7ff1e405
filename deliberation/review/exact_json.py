"""Reads a ballot only if there is just one thing that it can say.

A lenient reader must guess where a string with bare quotation marks ends, and a wrong guess can cut
off a finding's severity or a whole finding. So the only repairs made here are those that cannot
move a word from one field to another: a trailing comma, a backslash that escapes nothing, and the
quotation marks of a citation.
"""

import json
import re

from ..evidence.claims import escaped_for_json

Fields = dict[str, object]

_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*+[}\]])', re.DOTALL)
_ESCAPE = re.compile(r'(\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}))|\\')
_SWALLOWED_KEY = re.compile(r'\\"(?:text|failure|fix|severity|blocking|id|upheld|reason)\\"\s*:')


def exact_object(text: str) -> tuple[Fields, str] | None:
    """The object with which the text begins, and the text after it."""
    if found := _decoded(text):
        return found
    found = _decoded(_STRING_OR_LAST_COMMA.sub(_mended, escaped_for_json(text)))
    # A citation that was never closed takes in the fields that follow it.
    return None if found is None or _SWALLOWED_KEY.search(json.dumps(found[0])) else found


def _decoded(text: str) -> tuple[Fields, str] | None:
    try:
        fields, end = json.JSONDecoder(strict=False, object_pairs_hook=_once).raw_decode(text)
    except (ValueError, RecursionError):
        return None
    # A bare quotation mark can close the object early, and leave its true end on the line.
    return None if re.match(r'[^\n"]*+"[^\n]*[}\]]', text[end:]) else (fields, text[end:])


def _once(pairs: list[tuple[str, object]]) -> Fields:
    fields = {plain_key(key): value for key, value in pairs}
    if len(fields) < len(pairs):
        raise ValueError("Two values for one key are no value.")
    return fields


def plain_key(key: str) -> str:
    return re.sub(r"[\W_]", "", key).lower()


def _mended(found: re.Match[str]) -> str:
    return _ESCAPE.sub(lambda escape: escape[1] or "\\\\", found[1] or "")
