"""Reads the rows of a file of cases, which is JSON Lines or CSV. Every value stays as typed."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO
from itertools import zip_longest
from typing import Any, cast

from ...models.errors import BadRequest

Fields = dict[str, Any]

_OPTION_COLUMN = re.compile(r"option[\s_#-]*(\d*|[a-z])")
_OPTION_SEPARATORS = "\n|;,"


def rows_of(file: str, text: str) -> dict[int, Fields]:
    """Each row, under the number of its first line."""
    if file.lower().endswith(".jsonl") or text.lstrip().startswith("{"):
        return dict(_json_rows(file, text))
    return dict(_csv_rows(file, text))


def _json(text: str) -> object:
    """None if it is not JSON. A number is kept as text, since 3.10 is not the option 3.1."""
    with suppress(ValueError, RecursionError):
        return json.loads(text, parse_float=str, parse_int=str)
    return None


def _json_rows(file: str, text: str) -> Iterator[tuple[int, Fields]]:
    # Not splitlines, which also splits at characters that JSON allows within a string.
    for number, line in enumerate(text.split("\n"), 1):
        if isinstance(row := _json(line), dict):
            yield number, {key.strip().lower(): value for key, value in cast(Fields, row).items()}
        elif line.strip():
            raise BadRequest(
                f"{file}, line {number}: This is not a JSON object. Write each case on one line, "
                'with nothing after it, as {"question": "...", "options": ["A", "B"], '
                '"answer": "A"}.'
            )


def _csv_rows(file: str, text: str) -> Iterator[tuple[int, Fields]]:
    lines = StringIO(text).readlines()
    above, delimiter, names = _header(file, lines)
    csv.field_size_limit(max(len(text), csv.field_size_limit()))  # A context may be long.
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
    number = above + 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield number, _fields(names, cells)
            number = above + reader.line_num + 1
    except csv.Error as error:
        raise BadRequest(f"{file}, line {number}: Check the quotes ({error}).") from None
    except BadRequest as error:
        raise BadRequest(f"{file}, line {number}: {error}") from None


def _header(file: str, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, its delimiter and its names. A title may stand above it."""
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|":
            names = [name.strip().strip('"').strip().lower() for name in line.split(delimiter)]
            if "question" in names and "answer" in names:
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                return number, delimiter, [cell.strip().lower() for cell in cells]
    raise BadRequest(
        f"{file} is neither JSON Lines nor CSV with a header. "
        "Name the columns question, options and answer."
    )


def _fields(names: list[str], cells: list[str]) -> Fields:
    fields: Fields = {}
    options: list[object] = []
    for name, cell in zip_longest(names, map(str.strip, cells)):
        if not cell:
            continue
        if name is None:
            raise BadRequest("It has more cells than the header. Put quotes around each text.")
        if name == "options":
            options += _options(cell)
        elif _OPTION_COLUMN.fullmatch(name):
            options.append(cell)
        elif name in fields:
            raise BadRequest(f"It has two cells under {name}. Remove one of those columns.")
        elif name:
            fields[name] = cell
    return fields | {"options": options}


def _options(cell: str) -> list[object]:
    """Several in one cell: a JSON list, or a text with the first separator that it holds."""
    if isinstance(listed := _json(cell), list):
        return cast(list[object], listed)
    separator = next((sign for sign in _OPTION_SEPARATORS if sign in cell), "\n")
    return [option.strip() for option in cell.split(separator) if option.strip()]
