"""The arguments of the `panels` tools. Those in camel case are the names that callers know."""

from typing import Annotated

from pydantic import Field, PositiveInt

from ..base import Text
from ..config import Folded, Section, Word
from ..talk import TalkMode
from .flags import Flag
from .requests import Context, Folder, Json, Options, Spending, UseMemory


class Prompting(Spending):
    prompt: Annotated[Text, Flag(positional=True, help="What to ask.")]
    context: Context = Field(default="", description="Background, such as code. Up to 2 MB.")
    system: Text = Field(default="", description="Added to the seat's own instructions.")
    temperature: Annotated[
        Annotated[float, Field(ge=0, le=2)] | None, Flag(help="From 0 to 2.")
    ] = None
    maxTokens: Annotated[PositiveInt | None, Flag("--max-tokens")] = Field(
        default=None, description="Limit on each answer."
    )


class Ask(Prompting):
    role: Annotated[str | None, Flag(help="A role. See `moot models`.")] = Field(
        default=None, description="A role from list_models."
    )


class Quorum(Prompting):
    models: Annotated[
        list[Word], Json, Flag("--seat --model", "seat or seat:role. Repeat it for each speaker.")
    ] = Field(description='Two or more of "seat" or "seat:role" (see list_models).')
    roles: Annotated[
        dict[str, Text], Json, Flag("--role", "Define a role for this call.", "NAME=INSTRUCTIONS")
    ] = Field(default={}, description="{name: instructions}: roles for this call.")
    rounds: PositiveInt = Field(default=1, description="Default 1.")
    mode: Annotated[TalkMode, Folded] = Field(
        default="sequential",
        description="sequential (default): each hears all so far. parallel: only earlier rounds.",
    )
    synthesize: Word | None = Field(
        default=None, description='The "seat" or "seat:role" that adds a closing turn.'
    )
    tokenBudget: Annotated[PositiveInt | None, Flag("--token-budget")] = Field(
        default=None, description="Start no more rounds once this many tokens are used."
    )


class Discuss(Spending):
    topic: Annotated[Text, Flag(positional=True)] = Field(
        description="The decision to make, complete in itself."
    )
    context: Context = Field(default="", description="Facts, constraints or code. Up to 2 MB.")
    options: Options = Field(
        default=[], description="The choices to rank. Default: those that the seats propose."
    )
    rounds: PositiveInt | None = Field(
        default=None, description="The most rounds (default 3). A panel that agrees stops early."
    )
    participants: Annotated[
        Annotated[list[Word], Json] | None,
        Flag("--seat --participant", "A seat. Repeat it for each."),
    ] = Field(default=None, description="Seat names. Default: every enabled seat.")
    synthesizer: Word | None = Field(default=None, description="The seat that writes the scores.")
    working_directory: Folder = Field(
        default=None, description="Absolute path of the project. Seats read it, and its decisions."
    )
    use_memory: UseMemory = Field(
        default=True, description="Show earlier decisions (default true)."
    )
    writeTranscript: Annotated[bool | None, Flag("--write-transcript/--no-write-transcript")] = (
        Field(default=None, description="Save a file (default true).")
    )


class ListParticipants(Section):
    enabledOnly: bool = False
