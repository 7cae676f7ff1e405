"""The arguments of the `panels` tools. Those in camel case are the names that callers know."""

from typing import Annotated

from pydantic import Field, PositiveInt

from ..base import Text
from ..config import Folded, Section, Word
from ..talk import TalkMode
from .requests import Json, Spending


class Prompting(Spending):
    prompt: Text
    context: Text = Field(default="", description="Background, such as code. Up to 2 MB.")
    system: Text = Field(default="", description="Added to the seat's own instructions.")
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    maxTokens: PositiveInt | None = Field(default=None, description="Limit on each answer.")


class Ask(Prompting):
    role: str | None = Field(default=None, description="A role from list_models.")


class Quorum(Prompting):
    models: Annotated[list[Word], Json] = Field(
        description='Two or more of "seat" or "seat:role" (see list_models).'
    )
    roles: Annotated[dict[str, Text], Json] = Field(
        default={}, description="{name: instructions}: roles for this call."
    )
    rounds: PositiveInt = Field(default=1, description="Default 1.")
    mode: Annotated[TalkMode, Folded] = Field(
        default="sequential",
        description="sequential (default): each hears all so far. parallel: only earlier rounds.",
    )
    synthesize: Word | None = Field(
        default=None, description='The "seat" or "seat:role" that adds a closing turn.'
    )
    tokenBudget: PositiveInt | None = Field(
        default=None, description="Start no more rounds once this many tokens are used."
    )


class Discuss(Spending):
    topic: Text = Field(description="The decision to make, complete in itself.")
    context: Text = Field(default="", description="Facts, constraints or code. Up to 2 MB.")
    options: Annotated[list[Word], Json] = Field(
        default=[], description="The choices to rank. Default: those that the seats propose."
    )
    rounds: PositiveInt | None = Field(
        default=None, description="The most rounds (default 3). A panel that agrees stops early."
    )
    participants: Annotated[list[Word], Json] | None = Field(
        default=None, description="Seat names. Default: every enabled seat."
    )
    synthesizer: Word | None = Field(default=None, description="The seat that writes the scores.")
    writeTranscript: bool | None = Field(default=None, description="Save a file (default true).")


class ListParticipants(Section):
    enabledOnly: bool = False
