"""What runs return. Every field is rendered from the journal."""

from typing import Annotated, Literal

from pydantic import Field

from ..account import Account
from ..base import IfGiven, IfSet, Value
from ..call import Reason
from ..debate.ballot import Ballot
from ..debate.verdict import RankedOption, Summary, Verdict
from ..decision import Precedent
from ..journal.events import Status
from ..plan.report import Report
from ..review.findings import Coverage, Finding, Gate, Since
from ..review.reports import ShownDecision, Vote


class Absence(Value):
    participant: str
    round: int
    reason: Reason
    message: str


class Totals(Value):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = None
    """Covers what is priced. None if nothing that cost money is."""
    unpriced: list[str] = []


class CastVote(Value):
    round: int
    participant: str
    vote: Ballot
    counted_as: Annotated[str | None, IfGiven] = None
    """The option that it was counted for, if that is not the seat's own wording."""


class VotingResult(Value):
    final_tally: dict[str, int]
    consensus_reached: bool
    winning_option: str | None
    votes_by_round: list[CastVote]
    abstentions: Annotated[list[CastVote], IfSet] = []


class RoundScores(Value):
    round: int
    stability: dict[str, float]
    likeness: float | None


ConvergenceStatus = Literal[
    "unanimous_consensus",
    "majority_decision",
    "tie",
    "impasse",
    "max_rounds",
    "converged",
    "diverging",
    "refining",
    "unknown",
]


class Convergence(Value):
    detected: bool
    detection_round: int | None
    final_similarity: float | None
    status: ConvergenceStatus
    scores_by_round: list[RoundScores]
    per_participant_similarity: dict[str, float]
    backend: str | None


class DebateReply(Value):
    round: int
    participant: str
    response: str


class ToolExecutions(Value):
    total_tools_executed: int
    tools_by_round: dict[str, int]
    tools_by_type: dict[str, int]


class CitationCounts(Value):
    verified: int = 0
    refuted: int = 0
    unchecked: int = 0


class Progress(Value):
    round: int
    outstanding: list[str]
    tally: dict[str, int]


class Result(Value):
    run_id: str
    status: Status
    verdict: Verdict
    account: Account
    message: str | None = None
    """For a run with no final verdict: why, and what to do next."""
    progress: Progress | None = None
    """Set while the run is going, and when it ended before its verdict."""
    absent: list[Absence]
    warnings: list[str]
    usage: Totals
    summary: Summary | None
    kind: str = "decide"
    mode: str
    rounds_completed: int
    participants: list[str]
    transcript_path: str | None
    decision_id: str | None
    voting_result: VotingResult
    convergence_info: Convergence
    graph_context_summary: str | None
    precedents: list[Precedent]
    contradicts: list[Precedent] = []
    tool_executions: ToolExecutions | None = None
    citations: CitationCounts | None = None
    """Both cover every round, and are None without a working directory."""
    full_debate: list[DebateReply]
    full_debate_truncated: bool = False
    omitted: list[str] = []


class ReviewResult(Value):
    run_id: str
    status: Status
    headline: str
    """Whether the gate passes, and why."""
    account: Account
    gate: Gate
    findings: list[Finding]
    """Blocking ones first."""
    decisions: list[ShownDecision] = []
    """Those in force that the seats were shown: five at most."""
    coverage: Coverage
    since: Since | None = None
    """Set if the branch was reviewed before."""
    votes: dict[str, Vote]
    """Each seat's sternest vote on any part."""
    questions: Annotated[list[str], IfSet] = []
    """What the seats would need to know."""
    notes: Annotated[list[str], IfSet] = []
    """The summary and the recorded outcomes of a review that was stored as a decision."""
    message: str | None = None
    """For a review that did not end well: why, and what to do next."""
    absent: list[Absence]
    warnings: list[str]
    usage: Totals
    participants: list[str]
    transcript_path: str | None
    omitted: list[str] = []


class Budget(Value):
    spent_usd: float | None
    left_usd: float | None
    """None without a cap."""


class PlanResult(Report):
    """The report so far, and where the run stands."""

    run_id: str
    status: Status
    account: Account
    message: str | None
    stage: str | None
    """The stage reached, which for a paused run is the one that waits."""
    outline: str | None
    """The skeleton, for a run that stops there."""
    budget: Budget
    usage: Totals
    folder: str | None
    files: list[str]
    transcript_path: str | None
    decision_id: str | None
    precedents: list[Precedent]
    citations: Annotated[CitationCounts | None, IfGiven] = None
    """Set for a plan that has a project."""
    warnings: list[str]
    omitted: list[str] = []


# The names in camel case are those that callers of the `panels` tools already know.

Tokens = dict[str, int]
"""inputTokens, outputTokens, totalTokens and reasoningTokens, as far as the provider gave them."""


class Turn(Value):
    selector: str
    modelName: str
    modelId: str | None
    role: str | None
    round: int
    isSynthesis: bool
    usage: Tokens
    latencyMs: int
    status: str
    contentIndex: int | None
    """The place of its text in `answers`."""


class TokenBudget(Value):
    limit: int | None
    used: int
    exceeded: bool


class Talk(Value):
    """The result of `quorum`."""

    run_id: str
    status: Status
    message: str | None
    turns: list[Turn]
    transcript: str
    budget: TokenBudget
    usage: Totals
    warnings: list[str]
    transcript_path: str | None
    answers: Annotated[list[str], Field(exclude=True)]
    """Left out of the JSON, where `transcript` already holds them."""


class Answer(Value):
    """The result of a seat's own tool."""

    text: str
    tool: str
    modelName: str
    modelId: str | None
    role: str | None
    usage: Tokens
    latencyMs: int
    status: str
    """The turn's, or the run's while there is no turn."""
    run_id: str
    run_status: Status
    message: str | None
    usd: float | None
    warnings: list[str]
    transcript_path: str | None


class Discussion(Value):
    """The result of `discuss`."""

    run_id: str
    status: Status
    verdict: Verdict
    account: Account
    message: str | None
    recommendation: str
    rankedOptions: list[RankedOption]
    consensus: str
    disagreements: list[str]
    participantsUsed: list[str]
    participantsFailed: list[str]
    absent: list[Absence]
    rounds: int
    synthesizerId: str | None
    degraded: bool
    transcriptPath: str | None
    usage: Totals
    warnings: list[str]
    omitted: list[str] = []

    @property
    def transcript_path(self) -> str | None:
        return self.transcriptPath


AnyResult = Result | ReviewResult | PlanResult | Talk | Answer | Discussion
"""A result for each procedure. Each has `run_id`, `status`, `message` and `transcript_path`."""


class Stage(Value):
    name: str
    calls: int
    worst_case_usd: float | None


class Estimate(Value):
    """What a dry run returns."""

    worst_case_usd: float | None
    likely_usd: float | None = None
    likely_from_runs: int = 0
    """How many of the user's own runs `likely_usd` rests on. With none, it is a guess."""
    calls: int
    stages: list[Stage]
    unpriced: list[str]
    max_usd: float | None
    warnings: list[str]
