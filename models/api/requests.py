"""The arguments of each call, whichever door it comes through.

A field here is a tool's argument, a command's flag and a keyword of the Council. Its description is
what an agent reads, and pays for in every conversation. It is also the flag's help, unless a `Flag`
says otherwise. After a change, run scripts/reference.py.
"""

import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    AliasChoices,
    BeforeValidator,
    Field,
    PositiveInt,
    ValidationError,
    WithJsonSchema,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from ..base import Text
from ..config import Cap, Folded, Mode, Section, Share, Word
from ..debate.ballot import MAX_OPTION_CHARS
from ..debate.brief import Kind
from ..decision import TeamOutcome
from ..errors import BadRequest
from ..review.findings import GateRule
from ..review.reports import Severity
from ..validation import explain
from .flags import Flag

MAX_SEATS = 32
MAX_OPTIONS = 50
MAX_FILES = 1_000
MAX_QUESTION_BYTES = 100_000
MAX_NOTE_CHARS = 4000
MAX_CONTEXT_BYTES = 2 * 1024 * 1024


def _from_json(value: object) -> object:
    """Some hosts pass on a list or an object as the JSON text that their model wrote."""
    if not isinstance(value, str) or not value.lstrip().startswith(("[", "{")):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        raise ValueError("this text is not valid JSON") from None


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) and not value.lstrip().startswith("[") else value


def _named(path: str) -> str:
    if not path.strip():
        raise ValueError('a name is empty. For the whole project, give "."')
    return path


def _diff(value: object) -> object:
    if isinstance(value, bool):
        return "uncommitted" if value else None
    return value.strip() if isinstance(value, str) else value


Json = BeforeValidator(_from_json)
_CAP_SCHEMA = {"anyOf": [{"type": "number"}, {"type": "string"}]}
_Id = Annotated[str, AfterValidator(str.strip)]
RunId = Annotated[
    _Id,
    Field(description="An id, its ending, or `last`."),
    Flag(positional=True, metavar="RUN", help="An id, its ending, or `last`. See `moot runs`."),
]
DecisionId = Annotated[
    str,
    Flag(positional=True, metavar="ID", help="An id, its ending, or `last`. See `moot search`."),
]
Context = Annotated[Text, Flag(metavar="FILE|-", help="Background for the seats.")]
Options = Annotated[list[Word], Json, Flag("--option", "A choice. Repeat it for each.")]
UseMemory = Annotated[bool, Flag("--memory/--no-memory", "Show the seats earlier decisions.")]
Folder = Annotated[str | None, Flag("--dir", "The project's folder.")]
Files = Annotated[
    list[Annotated[Word, AfterValidator(_named)]],
    Json,
    BeforeValidator(_listed),
    Field(max_length=MAX_FILES),
    Flag("--file", "A file, image, PDF, folder or glob of the project to attach. Repeat it."),
]
Offset = Annotated[int, Field(ge=0, description="The last next_offset.")]
Diff = Annotated[Word | None, BeforeValidator(_diff), Flag(metavar="RANGE")]


class Participant(Section):
    cli: str = Field(description="A seat or an adapter.")
    model: Word | None = None
    reasoning_effort: Annotated[str, Folded] | None = None
    role: str | None = None


class Capped(Section):
    max_usd: Annotated[Cap, WithJsonSchema(_CAP_SCHEMA), Flag(metavar="N|none", text=True)] = Field(
        default=None, description='Spending cap in USD (default 5), or "none" to lift it.'
    )
    allow_unpriced: Annotated[bool | None, Flag(default=False)] = Field(
        default=None, description="Seat a paid model of unknown price, which the cap cannot cover."
    )

    def accepts_unpriced(self, otherwise: bool) -> bool:
        return otherwise if self.allow_unpriced is None else self.allow_unpriced

    def cap(self, otherwise: float | None) -> float | None:
        return self.max_usd if "max_usd" in self.model_fields_set else otherwise


class Spending(Capped):
    """The arguments of every call that pays for models."""

    dry_run: bool = Field(
        default=False, description="Give the likely cost and the worst case. Call nobody."
    )


class Deliberate(Spending):
    question: Annotated[Text, Flag(positional=True)] = Field(
        description="The decision to make, complete in itself."
    )
    participants: Annotated[
        Annotated[list[Annotated[str | Participant, Json]], Json] | None,
        Flag("--seat", "seat, seat:role or model@adapter. Repeat it for each seat."),
    ] = Field(
        default=None,
        description='Two or more of "seat", "seat:role" or "model@adapter" (see list_models). '
        "Default: the configured panel.",
    )
    options: Options = Field(
        default=[], description="The choices to vote on. Give them if known: the count is surer."
    )
    context: Context = Field(default="", description="Facts, constraints or code. Up to 2 MB.")
    mode: Annotated[Mode | None, Flag(help="quick (one round) or conference.")] = Field(
        default=None, description="quick is one blind round, and cheapest."
    )
    rounds: PositiveInt | None = Field(
        default=None, description="The most rounds (default 3). A panel that agrees stops early."
    )
    min_rounds: PositiveInt | None = Field(
        default=None, description="Debate this many rounds even if the panel agrees (default 1)."
    )
    working_directory: Folder = Field(
        default=None,
        description="Absolute path of the project. Seats read it, and their quotes are checked.",
    )
    files: Files = Field(
        default=[], description="Files, images, PDFs, folders or globs in working_directory."
    )
    diff: Diff = Field(
        default=None, description='Attach "uncommitted", "staged" or a git range (main...HEAD).'
    )
    synthesizer: str | None = Field(
        default=None, description="The seat that writes the summary. Default: a winning voter."
    )
    use_memory: UseMemory = Field(
        default=True, description="Show the seats similar earlier decisions (default true)."
    )
    require_all: bool = Field(default=False, description="Fail the run if any seat is absent.")
    economy: bool | None = Field(
        default=None, description="Ask a bare majority first, and the rest only if they split."
    )
    follows: Annotated[str | None, Flag(metavar="ID")] = Field(
        default=None, description="The id of a decision that this question continues."
    )
    kind: Annotated[
        Kind,
        Folded,
        Flag(help="decide, estimate (a number), rank (the options) or open (no vote)."),
    ] = Field(
        default="decide",
        description="open: no vote, only common ground and differences. "
        "estimate: a number, by median. rank: order all the options.",
    )
    unit: Annotated[Word, Field(max_length=40)] | None = Field(
        default=None, description="What an estimate is in, such as days."
    )
    tolerance: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = Field(
        default=None, description="Estimates this near the median agree, whatever their own range."
    )


class Review(Spending):
    question: Annotated[Text, Flag(positional=True)] = Field(
        default="", description="What to look for, if not all."
    )
    working_directory: Folder = Field(default=None, description="Absolute path of the project.")
    diff: Diff = Field(
        default=None, description='"uncommitted" (default), "staged" or a range (main...HEAD).'
    )
    files: Files = []
    context: Context = Field(default="", description="What the change is for.")
    participants: Annotated[
        Annotated[list[Annotated[SkipJsonSchema[Participant] | str, Json]], Json] | None,
        Flag("--seat", "seat, seat:role or model@adapter. Repeat it for each seat."),
    ] = None
    rounds: PositiveInt | None = Field(default=None, description="1 skips the checking pass.")
    gate: Annotated[
        GateRule,
        Folded,
        Flag(help="confirmed (default), any, or none to exit 0 whatever is found."),
    ] = Field(default="confirmed", description="any also fails on what the other seats dispute.")
    min_severity: Annotated[
        Severity, Folded, Flag(help="Findings below this pass the gate: high, medium or low.")
    ] = "low"
    allow_partial: bool = Field(default=False, description="Let unread source pass the gate.")
    fresh: bool = Field(default=False, description="Read it all again. Open findings still carry.")
    name: Annotated[Text, Field(max_length=100)] = Field(
        default="", description="Keeps this line of reviews apart."
    )


class Dismiss(Section):
    run_id: RunId
    finding: Annotated[Word, Flag(positional=True, help="The finding's id, such as F1.")]
    reason: Annotated[
        Text, Field(max_length=MAX_NOTE_CHARS), Flag(help="Why it is wrong, or accepted.")
    ] = ""


Operation = Literal["search", "find_contradictions", "trace_evolution", "analyze_patterns", "due"]
Detail = Literal["summary", "detailed", "json"]


class QueryDecisions(Section):
    query_text: Text = Field(
        default="",
        validation_alias=AliasChoices("query_text", "query"),
        description="A question or topic, matched by meaning and by exact words.",
    )
    files: Annotated[
        Files, Flag("--file", "The decisions in force that bear on this file. Repeat it for each.")
    ] = Field(default=[], description="Gives the decisions in force that bear on these files.")
    threshold: Share = Field(default=0.6, description="Least similarity, 0 to 1 (default 0.6).")
    limit: Annotated[
        int, Field(ge=1, le=100), Flag(help="The most results (default 5 for a search, else 20).")
    ] = Field(default=5, description="Default 5.")
    format: Annotated[Detail, Folded] = Field(
        default="summary", description="detailed and json add reasons, conditions and dissent."
    )
    operation: Annotated[Operation, Folded] | None = Field(
        default=None, description="Default search. query_text narrows the others."
    )
    decision_id: str | None = Field(default=None, description="Trace this decision's evolution.")
    project: Annotated[
        str | None, Flag(help="Only this project: a path in it, or its folder's name.")
    ] = Field(default=None, description="Only this repository's (a path).")
    find_contradictions: SkipJsonSchema[bool] = False


class RecordOutcome(Section):
    decision_id: DecisionId
    outcome: Annotated[
        TeamOutcome,
        Folded,
        Flag(positional=True, help="adopted, overruled, held, failed, reversed or met."),
    ] = Field(description="What the team did (adopted, overruled), or how it went.")
    chosen: Annotated[Word, Field(max_length=MAX_OPTION_CHARS)] | None = Field(
        default=None, description="What the team chose instead."
    )
    note: Annotated[Text, Field(max_length=MAX_NOTE_CHARS), Flag(help="Why, or what happened.")] = (
        ""
    )
    supersedes: Annotated[list[Word], Json, Flag(metavar="ID")] = Field(
        default=[], description="Ids of decisions that this one replaces."
    )
    condition: PositiveInt | None = Field(default=None, description="Which was met, from 1.")
    write_adr: bool | None = Field(
        default=None, description="Write an ADR. By default, only if this outdates one."
    )
    title: Annotated[Word, Field(max_length=200)] | None = Field(
        default=None, description="The ADR's title."
    )


class QualityMetrics(Section):
    include_problem_models: bool = True
    min_responses: PositiveInt = Field(
        default=10, description="The fewest turns to judge a seat by (default 10)."
    )
    reset_after: Annotated[bool, Flag("--reset")] = Field(
        default=False, description="Count afresh from now. Deletes nothing."
    )


class ListModels(Section):
    adapter: Annotated[str | None, Flag(positional=True)] = Field(
        default=None, description="Only this adapter."
    )
    provider: str | None = Field(default=None, description="As adapter, and implies live.")
    live: bool = Field(default=False, description="Ask the providers what they serve.")


class SetSessionModels(Section):
    models: Annotated[dict[str, Word | None], Json] = Field(
        default={}, description="{adapter: model}, or {adapter: null} to clear it."
    )

    @model_validator(mode="before")
    @classmethod
    def _gather(cls, given: dict[str, Any]) -> dict[str, Any]:
        """AI Counsel's callers name adapters at the top level."""
        loose = {name: model for name, model in given.items() if name != "models"}
        if not loose:
            return {"models": given.get("models") or {}}
        return {"models": cls.model_validate({"models": given.get("models")}).models | loose}


class AboutRun(Section):
    run_id: RunId


class Resume(Capped):
    run_id: RunId


class ListRuns(Section):
    limit: Annotated[int, Field(ge=1, le=200), Flag(help="How many.", default=20)] = Field(
        default=20, description="Default 20."
    )


class ReadRunFile(AboutRun):
    file: str | None = Field(
        default=None, description="Default: the transcript. A plan lists its files."
    )
    offset: Offset = 0


class WriteTask(Section):
    name: Word = Field(description="Letters, digits, - and _.")
    text: Text = Field(
        description="Prose, with the constraints. A last list headed `## Available tools` limits "
        "the tests' tools."
    )


class _Chained(Section):
    chain: Annotated[str, Flag(help="Default: verify. See `moot chains`.")] = "verify"
    working_directory: Folder = None


class _WithMaterial(_Chained):
    working_directory: Folder = Field(default=None, description="An absolute path.")
    files: Files = []
    follows: Annotated[
        str | None, Flag(metavar="ID", help="The id of a decision that the plan carries out.")
    ] = Field(default=None, description="A decision's id.")


class PricePlan(_Chained):
    task: Word | None = None


class PlanOutline(_Chained):
    task: Word
    allow_unpriced: bool | None = None


class StartPlan(Capped, _WithMaterial):
    task: Word = Field(description="A name from write_task, or a .md or .txt path.")
    allow_unpriced: bool | None = None


class Plan(Spending, _WithMaterial, PricePlan):
    """All that the Council takes for a plan. Each tool offers a part of it."""

    outline: bool = Field(default=False, description="Stop at the skeleton.")
    use_memory: UseMemory = True


class ExternalPrompt(Section):
    run_id: _Id
    offset: Offset = 0


def _as_json(value: object) -> object:
    """Some hosts parse an argument that looks like JSON before they pass it on."""
    return json.dumps(value) if isinstance(value, dict) else value


class SubmitStage(Section):
    run_id: _Id
    text: Annotated[Text, BeforeValidator(_as_json)]
    stage: Annotated[str, Folded] | None = Field(
        default=None, description="Refuse unless this stage waits."
    )


class SpendReport(Section):
    days: Annotated[int, Flag(help="How many days, today included.", default=30)] = Field(
        default=30, description="Default 30."
    )


S = TypeVar("S", bound=Section)


def parse(kind: type[S], arguments: Mapping[str, Any]) -> S:
    try:
        return kind.model_validate(dict(arguments))
    except ValidationError as error:
        raise BadRequest(explain(error, kind, "argument"), "bad_argument") from None
