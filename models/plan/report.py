"""report.json. Its JSON Schema is published as docs/report.schema.json: add, and never rename."""

from pydantic import Field

from ..base import Value
from .work import Objection, Post, Proposal, ProposalFate, Question, Reply


class Dropout(Value):
    lab: str
    model: str | None
    stage: str
    reason: str


class Debate(Value):
    posts: list[Post]
    replies: list[Reply]


class CriticVerdict(Value):
    """`signedOff` and `objections` are both null for a critic that gave no usable reply."""

    provider: str
    model: str | None
    lab: str
    signedOff: bool | None
    objections: list[Objection] | None


class Failure(Value):
    criterion: str
    lab: str


class Critique(Value):
    meets: bool
    failures: list[Failure]


class ScoreRow(Value):
    id: str
    lab: str
    model: str | None
    title: str
    status: ProposalFate
    note: str


class LabScore(Value):
    """`proposed` is the sum of `accepted`, `cut`, `withdrawn` and `unaccounted`."""

    lab: str
    model: str | None
    proposed: int
    accepted: int
    cut: int
    withdrawn: int
    unaccounted: int
    built: int | None = Field(description="Null: it is for whoever does the work to fill in.")


class Scoreboard(Value):
    rows: list[ScoreRow]
    labs: list[LabScore]


class Tokens(Value):
    input: int
    output: int
    total: int
    usd: float | None = Field(description="Covers what is priced. Null if nothing is.")
    unpriced: list[str]


class Report(Value):
    """The report.json of a finished moot plan."""

    runId: str
    chain: str
    passed: bool
    headline: str
    maxUsd: float | None
    criteria: list[str]
    questions: list[Question] | None = Field(description="Null if the chain asks none.")
    proposals: list[Proposal]
    dropouts: list[Dropout]
    debate: Debate
    signoff: list[CriticVerdict] = Field(description="The verdicts on the last draft.")
    lastCritique: Critique
    scoreboard: Scoreboard
    totals: Tokens
