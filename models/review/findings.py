"""A review's results. A *finding* is a group of reports about the same fault."""

from typing import Annotated, Literal, get_args

from ..base import IfGiven, IfSet, Text, Value
from ..evidence import Citation, Skipped
from .reports import Check, Code, Described, Severity, ShownDecision

Standing = Literal["corroborated", "confirmed", "lone", "disputed", "dismissed"]
STANDINGS: tuple[Standing, ...] = get_args(Standing)
"""In the order in which findings are listed."""
ReportStatus = Literal["stands", "disputed", "withdrawn", "dismissed", "fixed"]
GateRule = Literal["confirmed", "any", "none"]


class SeatReport(Described):
    seat: str
    status: ReportStatus = "stands"


class Finding(Described):
    """A group of reports. Its text, place and severity come from the gravest that counts."""

    id: str
    standing: Standing
    found_by: list[str]
    """The seats that reported it blind."""
    decision: Annotated[ShownDecision | None, IfGiven] = None
    """The decision whose id is in `against`."""
    code: Code | None = None
    citations: list[Citation] = []
    reports: list[SeatReport]
    checks: list[Check] = []
    dismissed: Annotated[Text, IfSet] = ""
    """The reason given for dismissing it."""
    fingerprint: str = ""
    """A hash of the code that it cites, which survives a change of line number or wording."""

    @property
    def stands(self) -> bool:
        return self.standing not in ("disputed", "dismissed")


class GateRules(Value):
    rule: GateRule = "confirmed"
    min_severity: Severity = "low"
    allow_partial: bool = False


class Gate(Value):
    passed: bool
    reasons: list[str]
    """Why it fails. Empty if it passes."""
    rule: GateRule
    """Under `none`, the gate is judged as under `confirmed`, but a failure stops nothing."""
    failing: list[str] = []
    """The ids of the findings that fail it."""

    @property
    def stops_the_change(self) -> bool:
        return not self.passed and self.rule != "none"


class Coverage(Value):
    """Every changed path is in `reviewed` or in `skipped`."""

    commit: str | None
    """None for work that is not committed."""
    reviewed: list[str]
    skipped: list[Skipped]
    parts: int = 1
    read_by: Annotated[dict[str, str], IfSet] = {}
    """The run that read each reviewed path, if the branch was reviewed before."""

    @property
    def unread(self) -> list[Skipped]:
        """The skipped paths that fail the gate, unless a partial review is allowed."""
        return [skipped for skipped in self.skipped if not skipped.passes]


class Since(Value):
    """What has become of each finding since the last review of the branch, by its id."""

    run_id: str
    new: list[str]
    still_there: list[str]
    fixed: list[str] = []
    """This includes findings whose code is no longer in the change."""
    withdrawn: list[str] = []
    """Found to be wrong. If only other seats said so, the finding stays listed as disputed."""
    dismissed: list[str] = []
    gone: list[Finding]
    """The findings that this review closed. The result's `findings` leaves them out."""
