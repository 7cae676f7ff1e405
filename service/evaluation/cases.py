"""Reads a file of cases. Every row is checked before any is asked."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from pydantic import BeforeValidator, Field, ValidationError

from ...models.base import Text, Value, clip, one_line, user_path
from ...models.debate.brief import Brief
from ...models.errors import BadRequest
from ...models.validation import explain
from ..config.user_files import read_text
from .rows import rows_of

MAX_CASES = 2_000
MAX_BYTES = 20_000_000


def _spelt(value: object) -> object:
    """Options such as true are often written without quotes."""
    return json.dumps(value) if isinstance(value, bool) else value


_Choice = Annotated[Text, BeforeValidator(_spelt)]


class Row(Value):
    question: Text
    options: list[_Choice] = Field(min_length=2)
    answer: _Choice
    context: Text | None = None


@dataclass(frozen=True)
class Case:
    line: int
    brief: Brief
    answer: str
    """As the brief spells it."""


def read_cases(file: str, brief_of: Callable[[Row], Brief]) -> tuple[list[Case], list[str]]:
    """The cases, and warnings for the caller."""
    filled = rows_of(file, read_text(user_path(file), MAX_BYTES, BadRequest))
    if not 0 < len(filled) <= MAX_CASES:
        raise BadRequest(f"{file} has {len(filled):,} cases. Give from 1 to {MAX_CASES:,}.")
    cases: dict[object, Case] = {}
    unknown: set[str] = set()
    for number, fields in filled.items():
        try:
            row = Row.model_validate(fields)
            brief = brief_of(row)
            if twin := cases.get(asked := (brief.question, brief.context, brief.options)):
                raise BadRequest(f"This repeats the case on line {twin.line}. Remove one.")
            cases[asked] = Case(number, brief, brief.options[_place_of_answer(row)])
        except ValidationError as error:
            raise BadRequest(f"{file}, line {number}: {explain(error, Row, 'key')}") from None
        except BadRequest as error:
            raise BadRequest(f"{file}, line {number}: {error}") from None
        unknown |= fields.keys() - Row.model_fields.keys()
    unread = f"The seats are not shown these keys: {clip(', '.join(sorted(unknown)), 200)}."
    return list(cases.values()), [unread] if unknown else []


def _place_of_answer(row: Row) -> int:
    """Letter case counts only where it tells two options apart."""
    options, answer = [one_line(option) for option in row.options], one_line(row.answer)
    if answer in options:
        return options.index(answer)
    alike = [n for n, option in enumerate(options) if option.casefold() == answer.casefold()]
    if len(alike) != 1:
        raise BadRequest(
            f"The answer {clip(answer, 60)!r} is not one of the options. Give that option's text."
        )
    return alike[0]
