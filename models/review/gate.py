"""What a review's result holds besides its verdict."""

from typing import Literal

from ..base import Value
from ..debate.verdict import RaisedCondition
from ..evidence import Skipped
from ..findings import Severity

GateRule = Literal["any", "confirmed"]


class GateRules(Value):
    rule: GateRule = "any"
    min_severity: Severity = "low"
    allow_partial: bool = False


class Gate(Value):
    passed: bool
    reasons: list[str]
    """Why it fails. Empty if it passes."""
    rule: GateRule = "any"
    failing: list[str] = []
    """The ids of the findings that fail it."""


class Coverage(Value):
    """Every changed path is in `reviewed` or in `skipped`."""

    commit: str | None
    """None for work that is not committed."""
    reviewed: list[str]
    skipped: list[Skipped]
    parts: int = 1


class Since(Value):
    """How the findings compare with those of the last review of the branch."""

    run_id: str
    new: list[str]
    still_there: list[str]
    """Both hold ids of this review."""
    gone: list[RaisedCondition]
    """The earlier findings that no seat raised this time."""
