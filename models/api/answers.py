"""What the calls that start no run return. They are plain dicts, whose keys these types name.

tests/doors/test_types.py checks real answers against them, so a new key must be added here.
"""

from typing import Literal, NotRequired, TypedDict, final

from ..debate.verdict import Strength
from ..decision import TeamOutcome

# Runs, and what they cost.


class RunRow(TypedDict):
    run_id: str
    status: str
    question: str
    started_at: str
    project: str | None
    branch: str | None
    result: str


class RunList(TypedDict):
    runs: list[RunRow]


class Cost(TypedDict):
    calls: int
    input_tokens: int
    output_tokens: int
    usd: float | None
    """Covers what is priced. None if nothing that cost money is."""
    unpriced: list[str]


class DayCost(Cost):
    day: str


class SeatCost(Cost):
    seat: str


class RunCost(Cost):
    run_id: str
    question: str


class Spend(TypedDict):
    days: int
    total: Cost
    by_day: list[DayCost]
    by_seat: list[SeatCost]
    by_run: list[RunCost]


# Plans.


class ChainRow(TypedDict):
    name: str
    description: str
    calls: int | None
    worst_case_usd: float | None
    unpriced: NotRequired[list[str]]
    labs: NotRequired[list[str]]
    problem: str | None


class ChainList(TypedDict):
    chains: list[ChainRow]


class SavedTask(TypedDict):
    task: str
    words: int
    replaced: bool


class AwaitedPrompt(TypedDict):
    run_id: str
    stage: str
    seat: str | None
    text: str


# Stored decisions.


class Stance(TypedDict):
    participant: str
    option: str | None
    confidence: float | None
    rationale: str
    asked: NotRequired[bool]


class Quotation(TypedDict):
    path: str
    line: int
    quote: str
    mark: str
    note: str


class Condition(TypedDict):
    text: str
    blocking: bool
    raised_by: list[str]
    citations: NotRequired[list[Quotation]]
    also: NotRequired[list[str]]
    round: NotRequired[int]


class OptionCase(TypedDict):
    option: str
    reasons: list[str]


class ClashRow(TypedDict):
    conditions: list[str]
    why: str


class QuestionRow(TypedDict):
    text: str
    asked_by: list[str]


class EstimateRow(TypedDict):
    median: float
    low: float
    high: float
    unit: str | None
    values: dict[str, float]
    ranges: NotRequired[dict[str, list[float]]]
    tolerance: float
    widest: NotRequired[list[float]]


class PlaceRow(TypedDict):
    option: str
    place: int


class Dissenter(TypedDict):
    participant: str
    option: str
    rationale: str
    round: NotRequired[int]
    conditions: NotRequired[list[Condition]]
    unless: NotRequired[str]


class NotedOutcome(TypedDict):
    at: str
    outcome: TeamOutcome
    chosen: NotRequired[str]
    note: str
    title: NotRequired[str]
    adr_path: NotRequired[str]
    supersedes: NotRequired[list[str]]
    condition: NotRequired[int]
    gone: NotRequired[list[str]]


class ComparisonRow(TypedDict):
    id: str
    departs: bool
    reason: NotRequired[str]


class DecisionSummary(TypedDict):
    id: str
    run_id: str | None
    question: str
    headline: str
    consensus: str
    winning_option: str | None
    outcome: str | None
    participants: list[str]
    timestamp: str
    project: str | None
    standing: str
    strength: NotRequired[Strength]
    superseded_by: NotRequired[str]
    went_back_to: NotRequired[str]


class DecisionDetails(TypedDict, total=False):
    """What a `format` other than summary adds. `stand_in` and `outcomes` also show when set."""

    rounds: int
    status: str
    options: list[str]
    stances: list[Stance]
    conditions: list[Condition]
    dissent: list[Dissenter]
    working_directory: str | None
    transcript_path: str | None
    stand_in: bool
    shared: bool
    source: str
    source_path: str | None
    files: list[str]
    follows: str | None
    informed_by: list[str]
    compared: list[ComparisonRow]
    cases: list[OptionCase]
    crux: str
    revisit_if: list[str]
    clashes: list[ClashRow]
    questions: list[QuestionRow]
    estimate: EstimateRow
    ranking: list[PlaceRow]
    outcomes: list[NotedOutcome]


class NotedDecision(DecisionSummary, DecisionDetails):
    decision_id: str
    adr_path: str | None
    adrs_updated: NotRequired[list[str]]
    warnings: NotRequired[list[str]]


class MatchRow(DecisionSummary, DecisionDetails):
    score: float
    path: NotRequired[str | None]
    passages: NotRequired[str]
    """A search by file gives these two: its record, and the lines that bear on the files."""


class NearMiss(TypedDict):
    id: str
    question: str
    score: float


class Diagnostics(TypedDict):
    total_decisions: int
    best_match_score: float | None
    near_misses: list[NearMiss]
    suggested_threshold: float | None
    message: str


class Matches(TypedDict):
    type: Literal["similar_decisions"]
    count: int
    results: list[MatchRow]
    diagnostics: NotRequired[Diagnostics]
    warnings: NotRequired[list[str]]


class Contradiction(TypedDict):
    decision_id_1: str
    decision_id_2: str
    question_1: str
    question_2: str
    severity: Literal["high", "medium"]
    description: str


class Contradictions(TypedDict):
    type: Literal["contradictions"]
    count: int
    total: int
    results: list[Contradiction]


class TimelineRow(DecisionSummary, DecisionDetails):
    change: str


class NamedDecision(TypedDict):
    id: str
    question: str


class RelatedDecision(NamedDecision):
    relations: list[str]


class Evolution(TypedDict):
    type: Literal["evolution"]
    count: int
    timeline: list[TimelineRow]
    diagnostics: NotRequired[Diagnostics]


class DecisionEvolution(Evolution, DecisionSummary, DecisionDetails):
    """The evolution of a decision that was named by its id."""

    decision_id: str
    related_decisions: list[RelatedDecision]


class Fraction(TypedDict):
    count: int
    of: int


class Theme(TypedDict):
    words: list[str]
    count: int
    split: Fraction
    decisions: list[NamedDecision]


class Patterns(TypedDict):
    type: Literal["patterns"]
    count: int
    total_decisions: int
    themes: list[Theme]


class DueRow(TypedDict):
    kind: Literal["contradiction", "condition", "code_gone"]
    decision_id: str
    question: str
    text: str
    command: str
    otherwise: NotRequired[str]
    """The command that settles it the other way."""


class Due(TypedDict):
    type: Literal["due"]
    count: int
    total: int
    results: list[DueRow]


Found = Matches | Contradictions | Evolution | Patterns | Due


class Moved(TypedDict):
    moved: list[str]
    project: str


class Imported(TypedDict):
    added: int
    updated: int
    unchanged: int
    runs: int
    skipped: list[str]


class Forgotten(TypedDict):
    forgotten: str
    removed: list[str]
    quoted_by: list[str]
    left: list[str]


# How the seats have done.


class Rate(Fraction):
    rate: float | None
    """None for too few cases."""


class SeatRecord(TypedDict):
    stand_in: NotRequired[bool]
    answers: Rate
    ballots: Rate
    gave_way: Rate
    sided_with_team: Rate
    proved_right: Rate
    faults: dict[str, int]
    calls: int
    median_latency_ms: int | None
    usd: float | None
    unpriced_calls: int


class PanelRecord(SeatRecord):
    seats: int


class SeatPair(TypedDict):
    seats: list[str]
    agreed_blind: Rate
    one_voice: bool


class ProblemSeat(TypedDict):
    model: str
    ballots: Rate
    faults: dict[str, int]


class Quality(TypedDict):
    runs: int
    since: str | None
    models: dict[str, SeatRecord]
    aggregate: PanelRecord
    pairs: list[SeatPair]
    problem_models: NotRequired[list[ProblemSeat]]
    warnings: NotRequired[list[str]]
    """One for each run that is left out because its journal is damaged."""


# Seats and models.


class RegisteredModel(TypedDict):
    id: str
    label: NotRequired[str]
    tier: NotRequired[str]
    note: NotRequired[str]
    default: bool


class SeatRow(TypedDict):
    """A seat that is wrong in the config has only its name and its problem."""

    name: str
    adapter: NotRequired[str]
    model: NotRequired[str | None]
    role: NotRequired[str | None]
    problem: NotRequired[str]


class ServedModels(TypedDict):
    provider: str
    models: list[str]
    error: str | None


@final
class Catalogue(TypedDict):
    models: dict[str, list[RegisteredModel]]
    recommended_defaults: dict[str, str]
    session_defaults: dict[str, str]
    seats: list[SeatRow]
    roles: list[str]
    adapters: list[str]
    providers: NotRequired[list[ServedModels]]


@final
class AdapterCatalogue(TypedDict):
    adapter: str
    models: list[RegisteredModel]
    recommended_default: str | None
    session_default: str | None
    providers: NotRequired[list[ServedModels]]


class ParticipantRow(TypedDict):
    id: str
    provider: str
    model: str | None
    enabled: bool
    available: bool
    problem: NotRequired[str]


class ParticipantList(TypedDict):
    participants: list[ParticipantRow]
    defaultRounds: int
    defaultSynthesizer: str | None


class SessionModels(TypedDict):
    status: Literal["updated"]
    updates: dict[str, str | None]
    session_defaults: dict[str, str]


class SeatHealth(TypedDict):
    name: str
    ok: bool
    reason: str | None
    problem: str | None
    votes: bool
    synthesizer: bool
    adapter: NotRequired[str]
    model: NotRequired[str | None]
    role: NotRequired[str | None]
    billing: NotRequired[str]
    warnings: NotRequired[list[str]]
    latency_ms: NotRequired[int]
    checked: NotRequired[bool]
    """Whether it was called. If not, `ok` says only that no fault is known."""
    address: NotRequired[str]


class Checkup(TypedDict):
    ok: bool
    config: str | None
    store: str
    demo: bool
    seats: list[SeatHealth]
    problems: list[str]


class Dismissed(TypedDict):
    run_id: str
    finding: str
    text: str
    path: str
    """The file that now records it."""
