"""What format 0006 changes in a run, for stores and for exports of format 1 alike.

It works on plain JSON, so that it gives format 0006 whatever has become of the models since.
"""

from typing import Any, cast

from ...models.credentials import masked
from .reviews import Json, as_review

DAMAGE = (ValueError, LookupError, TypeError, AttributeError)
"""What is raised for JSON that no moot wrote."""

_JOINED = {
    "spelling": "the same words",
    "near": "nearly the same words",
    "clerk": "the same position, by the clerk",
}


def upgraded(entries: list[Json], outcomes: list[Json]) -> list[Json]:
    """`outcomes` are those of the run's decision. A review is no decision, so it takes them in."""
    if [entry["seq"] for entry in entries] != list(range(len(entries))):
        raise ValueError("An entry is missing.")
    entries = all_masked(entries)
    brief = entries[0]["event"]["brief"]
    if brief.get("kind") == "review":
        return as_review(entries, all_masked(outcomes))
    for event in (entry["event"] for entry in entries):
        counted: Json = event.get("counted") or event
        for join in counted.get("joins", ()):
            join["how"] = _JOINED.get(join["how"], join["how"])
        verdict: Json = event.get("verdict") or {}
        if verdict.get("option") and not verdict.get("strength"):
            share = verdict["blind_tally"].get(verdict["option"], 0) / verdict["seats"]
            verdict["strength"] = "firm" if share >= 0.8 else "contested" if share > 0.5 else "weak"
    return entries


def without_its_run(review: Json) -> Json:
    """A review's decision stays if it is all that is left. With no winner, it opposes nothing."""
    return review | {"winning_option": None}


def all_masked(value: Any) -> Any:
    """A copy with no credential in it. An image's base64 could look like one by chance."""
    if isinstance(value, list):
        return [all_masked(each) for each in cast("list[Any]", value)]
    if isinstance(value, dict) and "media_type" not in value:
        return {masked(key): all_masked(each) for key, each in cast(Json, value).items()}
    return masked(value) if isinstance(value, str) else cast(Any, value)
