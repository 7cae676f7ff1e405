"""What is remembered of a debate, and how it is found again."""

from datetime import datetime
from typing import Literal

from .base import Value
from .verdict import Dissent, Outcome, RaisedCondition

PlanOutcome = Literal["plan_passed", "plan_not_passed"]
"""A plan is reviewed and not voted on, so it has no winner, stances or dissent."""


class Stance(Value):
    """Where one seat stood in the counted round."""

    participant: str
    option: str | None
    confidence: float | None = None
    rationale: str = ""


class Decision(Value):
    id: str
    run_id: str | None
    question: str
    timestamp: datetime
    headline: str
    outcome: Outcome | PlanOutcome
    winning_option: str | None
    """None marks the decision as undecided."""
    consensus: str
    participants: list[str]
    rounds: int
    status: str
    """The run's: complete or partial."""
    options: list[str] = []
    stances: list[Stance] = []
    conditions: list[RaisedCondition] = []
    dissent: list[Dissent] = []
    working_directory: str | None = None
    transcript_path: str | None = None
    stand_in: bool = False
    """Made by mock or demonstration seats, so never given to a real panel as advice."""

    @property
    def is_plan(self) -> bool:
        return self.outcome in ("plan_passed", "plan_not_passed")


class Match(Value):
    decision: Decision
    score: float


class Precedent(Value):
    """An earlier decision that the seats were shown."""

    id: str
    question: str
    winning_option: str | None
    score: float


class Advice(Value):
    text: str = ""
    """The precedents as the seats read them. It names no seat, model or vendor."""
    precedents: list[Precedent] = []
