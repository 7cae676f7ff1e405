"""Turns pydantic's errors into a line that gives the path and the fix, and never the value."""

from collections.abc import Iterator, Sequence
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from .base import clip
from .errors import nearest

_MOST = 5


def explain(error: ValidationError, root: type[BaseModel], noun: str) -> str:
    # A misspelt key also makes a required one go missing, so it is the better thing to say first.
    problems = sorted(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    lines = list(dict.fromkeys(_line(problem, root, noun) for problem in _best_branch(problems)))
    more = [f"And {len(lines) - _MOST} more."] if len(lines) > _MOST else []
    return " ".join(lines[:_MOST] + more)


def _best_branch(problems: list[ErrorDetails]) -> list[ErrorDetails]:
    """Where text or an object would do and an object was given, only its faults are news."""
    return [p for p in problems if p["loc"][-1:] != ("str",) or not isinstance(p["input"], dict)]


def _line(problem: ErrorDetails, root: type[BaseModel], noun: str) -> str:
    steps = [str(step) for step in problem["loc"] if not _is_branch(step)]
    path = clip(".".join(steps), 120) or "the top level"
    match problem["type"]:
        case "extra_forbidden":
            return f"Unknown {noun} {path}. {_hint(steps, root)}"
        case "missing":
            return f"{path} is required."
        case "model_type" | "dict_type":
            return f"{path} must be a mapping of names to values."
        case "string_type" if isinstance(problem["input"], bool | float):
            return f"{path} must be text: put it in quotes."
        case "too_long" if isinstance(problem["input"], str):
            most = problem.get("ctx", {})["max_length"]
            return f"{path} is over the limit of {most:,} characters. Shorten it."
        case _:
            return f"{path}: {problem['msg'].removeprefix('Value error, ')}."


def _is_branch(step: str | int) -> bool:
    """pydantic puts the member of a union that it tried into the path."""
    return step in ("str", "Participant", "[key]") or str(step).startswith("function-")


def _hint(steps: Sequence[str], root: type[BaseModel]) -> str:
    *parents, key = steps
    section = root
    for step in parents:
        if field := section.model_fields.get(step):
            section = next(_sections(field.annotation), section)
    if section is not root and key in root.model_fields:
        return f"{key} belongs at the top level: check its indentation."
    if guess := nearest(key, section.model_fields):
        return f"Did you mean {guess}?"
    return f"Choose from: {', '.join(section.model_fields)}."


def _sections(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _sections(inner)
