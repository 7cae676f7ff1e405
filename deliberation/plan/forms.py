"""The JSON that each stage asks for, taken as loosely as models write it.

A form says only whether a reply can be read. stage_replies.py checks what it says.
"""

import re
from typing import Annotated, TypeVar, cast

from pydantic import AliasChoices, BeforeValidator, Field, WithJsonSchema

from ...models.base import Text, Value, one_line
from ...models.plan.work import Action, PlanStage, PostStance
from ..replies.json_reply import read_json
from ..replies.loose_fields import NOTHING, Needed, Prose, listed, prose
from ..replies.thinking import without_thinking

V = TypeVar("V", bound=Value)

_VERBS = {
    "support": r"support(s|ed)?|agrees?",
    "object": r"object(s|ed|ion)?|opposes?|disagrees?",
    "merge": r"merge[sd]?",
    "keep": r"keeps?|kept",
    "amend": r"amend(s|ed|ment)?",
    "withdraw": r"withdraw(s|n|al)?",
}
_BARE_LIST = re.compile(r"(?:```\w*\s*)?(\[.*\])(?:\s*```)?", re.DOTALL)


def _met(value: object) -> bool | None:
    """Short of a plain yes, a grade is an objection. One that says nothing is no grade."""
    word = one_line(prose(value)).casefold().strip("*. ")
    if word in ("true", "1", "yes", "met", "pass", "passed"):
        return True
    return None if word in (*NOTHING, "unknown", "not applicable") else False


def _verb(value: object) -> object:
    word = str(value).strip().casefold()
    return next((verb for verb, forms in _VERBS.items() if re.fullmatch(forms, word)), word)


def _other_id(value: object) -> object:
    return "" if prose(value).casefold() in NOTHING else prose(value)


OtherId = Annotated[Text, BeforeValidator(_other_id)]


class _Question(Value):
    question: Needed
    why: Prose = ""
    default: Needed


class QuestionsForm(Value):
    questions: list[_Question]


class CriteriaForm(Value):
    criteria: list[Needed] = Field(min_length=1)


class _Part(Value):
    title: Needed
    serves: Prose = ""
    what: Needed
    why: Prose = ""
    how: Prose = ""
    acceptance_test: Needed


class ProposalsForm(Value):
    proposals: list[_Part] = Field(min_length=1)


class _Post(Value):
    on: Needed
    stance: Annotated[PostStance, BeforeValidator(_verb)]
    text: Prose = ""
    merge_with: OtherId = ""


class PostsForm(Value):
    posts: list[_Post]


class _Reply(Value):
    id: Needed
    action: Annotated[Action, BeforeValidator(_verb)]
    text: Prose = ""
    replaced_by: OtherId = ""


class RepliesForm(Value):
    replies: list[_Reply]


class _Check(Value):
    criterion: Needed = Field(validation_alias=AliasChoices("criterion", "id"))
    # A seat is asked for true or false, but one odd grade must not void its other objections.
    met: Annotated[bool | None, BeforeValidator(_met), WithJsonSchema({"type": "boolean"})]
    problem: Prose = ""
    fix: Prose = ""


class FlawForm(Value):
    problem: Prose = Field(validation_alias=AliasChoices("problem", "flaw"))
    fix: Prose = ""


def _flaws(value: object) -> object:
    """Models give a flaw as a bare sentence, or one alone, or a word for "none"."""
    return [cast(object, f) if isinstance(f, dict) else {"problem": f} for f in listed(value)]


class ChecksForm(Value):
    checks: list[_Check]
    # Described, since a user's own template may not speak of it.
    flaws: Annotated[list[FlawForm], BeforeValidator(_flaws)] = Field(
        default=[], description="What would make the plan fail, outside the criteria. Often empty."
    )


class _Test(Value):
    check: Needed
    tool: Prose = ""
    command: Prose = ""


class HandoffForm(Value):
    summary: Needed
    steps: list[Needed] = Field(min_length=1)
    tests: list[_Test] = Field(min_length=1)


SHAPES: dict[PlanStage, type[Value]] = {
    "questions": QuestionsForm,
    "criteria": CriteriaForm,
    "proposals": ProposalsForm,
    "debate": PostsForm,
    "replies": RepliesForm,
    "review": ChecksForm,
    "handoff": HandoffForm,
}
"""The stages that ask for JSON. The others ask for Markdown."""


def read_listing(text: str, kind: type[V]) -> V:
    """A shape that holds one list, which models also send bare."""
    if bare := _BARE_LIST.fullmatch(without_thinking(text).strip()):
        text = f'{{"{next(iter(kind.model_fields))}": {bare[1]}}}'
    return read_json(text, kind)
