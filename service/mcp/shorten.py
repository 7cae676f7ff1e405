"""Keeps a result small enough that every host shows all of it to its model.

One rule serves every result, so a new field needs no entry here. While the result is too large,
its largest field loses something: first its prose is clipped, ever shorter, and then its lists and
tables lose rows. Small fields are therefore left whole, and `omitted` names those that were not.

Two things come before size:

- The seats' full replies go first and whole, since `read_run_file` has them.
- The verdict and its caveats are touched only when nothing else is left to take. Even then it keeps
  its winner, every blocking condition, dissenter and absent seat, with their words clipped if
  need be.

A field keeps its type, so a shortened result still fits its schema. Ids and paths are never
clipped, a list keeps at least a row, and a `count` follows the list that it counts.
"""

import json
import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from typing import Any, cast

from ...models.base import clip

LIMIT = 8_000

Json = dict[str, Any]
Cut = Callable[[str, Any], Any]
"""Given a name and its value, returns that value or a smaller one."""

_REPLIES = ("full_debate", "debate", "proposals")
_VERDICT = ("verdict", "headline", "conditions", "findings", "dissent", "signoff")
"""A debate's is one field. Those of a review, a plan and a stored decision lie among the others."""
_CAVEATS = ("account", "message", "warnings", "absent", "dropouts", "gate")
_DETAILS = ("code", "fingerprint", "checks", "citations")
"""Of a review's finding. It keeps its place, and the transcript has these."""
_EXACT = ("id", "path", "folder", "directory", "project", "at", "timestamp", "winning_option")
"""A text whose name ends in one of these is of use only whole."""
_NAME = re.compile(r"[!-~]{0,80}")
"""So is a single word, such as a seat's name, a file's or a status."""
_OLDEST_FIRST = ("timeline", "outcomes", "votes_by_round", "by_day", "by_run")
"""These lists lose their first rows, and others their last."""


def compact(result: Json) -> str:
    return json.dumps(result, separators=(",", ":"), ensure_ascii=False)


def size(value: object) -> int:
    # Escaped, which is the larger of the two ways in which a host may write it.
    return len(json.dumps(value, separators=(",", ":")))


def fit(whole: Json) -> Json:
    if size(whole) <= LIMIT:
        return whole
    result = deepcopy(whole)
    for names, cut in _cuts([name for name in whole if name not in ("omitted", "rest")]):
        while size(result) > LIMIT and _cut_largest(result, names, cut):
            pass
    return result


def note_omission(result: Json, name: str) -> None:
    if name not in result.setdefault("omitted", []):
        result["omitted"].append(name)
    if f"{name}_truncated" in result:
        result[f"{name}_truncated"] = True
    if "run_id" in result:
        result["rest"] = "read_run_file has what is omitted."


def _cuts(fields: list[str]) -> Iterator[tuple[list[str], Cut]]:
    """Each way to shorten, with the fields that it applies to, the mildest first."""
    verdict = [name for name in fields if name in _VERDICT + _CAVEATS]
    others = [name for name in fields if name not in verdict]
    yield [name for name in fields if name in _REPLIES], _emptied
    for limit in (2400, 600, 300, 150):
        yield others, partial(_clipped, limit)
    yield others, _fewer_rows
    yield others, partial(_clipped, 80)
    yield verdict, _without_details
    for limit in (600, 300, 150):
        yield verdict, partial(_clipped, limit)
    yield verdict, _fewer_asides
    for limit in (80, 40, 20):
        yield fields, partial(_clipped, limit)


def _cut_largest(result: Json, names: list[str], cut: Cut) -> bool:
    """False if the cut takes nothing from any of these fields."""
    for name in sorted(names, key=lambda name: size(result[name]), reverse=True):
        before, after = result[name], cut(name, result[name])
        if size(after) >= size(before):
            continue
        result[name] = after
        note_omission(result, name)
        if name in ("results", "timeline", "themes"):
            result["count"] = len(after)
        return True
    return False


def _each(value: Any, cut: Cut) -> Any:
    """Applies the cut to what a list or an object holds."""
    if isinstance(value, dict):
        return {key: cut(key, item) for key, item in cast(Json, value).items()}
    if isinstance(value, list):
        return [cut("", item) for item in cast(list[Any], value)]
    return value


def _emptied(_: str, value: Any) -> Any:
    return [] if isinstance(value, list) else _each(value, _emptied)


def _clipped(limit: int, name: str, value: Any) -> Any:
    if name.lower().endswith(_EXACT):
        return value
    if isinstance(value, str):
        return value if _NAME.fullmatch(value) else clip(value, limit)
    clipped = _each(value, partial(_clipped, limit))
    if name == "verdict":
        return clipped | {"option": value["option"], "leading": value["leading"]}
    if name == "rankedOptions" and value:
        clipped[0]["option"] = value[0]["option"]
    return clipped


def _fewer_rows(name: str, value: Any) -> Any:
    """The largest list or table within the value loses a quarter of its rows."""
    if name == "conditions" and not all(row["blocking"] for row in value):
        return [row for row in value if row["blocking"]]
    if _is_table(value):
        return dict(_fewer_rows(name, list(value.items())))
    if isinstance(value, list) and len(rows := cast(list[Any], value)) > 1:
        kept = len(rows) * 3 // 4
        return rows[-kept:] if name in _OLDEST_FIRST else rows[:kept]
    if isinstance(value, list):
        return _each(value, _fewer_rows)
    if isinstance(value, dict):
        fields = cast(Json, value)
        for key in sorted(fields, key=lambda key: size(fields[key]), reverse=True):
            if (fewer := _fewer_rows(key, fields[key])) != fields[key]:
                return fields | {key: fewer}
    return cast(Any, value)


def _is_table(value: Any) -> bool:
    """An object whose keys are seats or options, as in a tally. moot's own keys are identifiers."""
    if not isinstance(value, dict):
        return False
    rows = cast(dict[str, object], value)
    alike = len({type(row) for row in rows.values()}) == 1
    return len(rows) > 1 and alike and (len(rows) > 12 or not all(map(str.isidentifier, rows)))


def _without_details(name: str, value: Any) -> Any:
    """A finding also loses the reports that only repeat it."""
    if name != "findings":
        return value
    return [
        {key: item for key, item in row.items() if key not in _DETAILS}
        | {"reports": [each for each in row["reports"] if _words(each) != _words(row)]}
        for row in value
    ]


def _words(report: Json) -> list[object]:
    return [report[key] for key in ("text", "failure", "place")]


def _fewer_asides(name: str, value: Any) -> Any:
    """Leaves of a verdict its outcome, what blocks, who dissented and who did not vote."""
    if name in ("account", "abstained", "not_asked", "dropouts"):
        return value
    if name == "absent":
        return list({row["participant"]: row for row in value}.values())
    if name in ("conditions", "findings"):
        value = [row for row in value if row["blocking"]]
    if name == "findings":
        return [row | {"reports": _fewer_asides("conditions", row["reports"])} for row in value]
    if name in ("conditions", "dissent", "signoff"):
        return [_each(row, _fewer_asides) for row in value]
    return _each(value, _fewer_asides) if name == "verdict" else _fewer_rows(name, value)
