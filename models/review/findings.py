"""What comes of a review. A *finding* is a group of reports that mean the same, for the reader."""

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
    """Its own words, place and force are those of its gravest report that still counts."""

    id: str
    standing: Standing
    found_by: list[str]
    """The seats that reported it blind."""
    decision: Annotated[ShownDecision | None, IfGiven] = None
    """The one that `against` names."""
    code: Code | None = None
    citations: list[Citation] = []
    reports: list[SeatReport]
    checks: list[Check] = []
    dismissed: Annotated[Text, IfSet] = ""
    """The reason for which it was dismissed."""
    fingerprint: str = ""
    """Made from the code that it cites, so that it outlasts a change of line number or wording."""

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
    """With `none`, it is judged as by `confirmed`, and a failure is only advice."""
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
        """The skipped paths that a gate may not pass without."""
        return [skipped for skipped in self.skipped if not skipped.passes]


class Since(Value):
    """What has become of each finding since the last review of the branch, by its id."""

    run_id: str
    new: list[str]
    still_there: list[str]
    fixed: list[str] = []
    """Those whose code has left the change are among them."""
    withdrawn: list[str] = []
    """Those that were called wrong. If only by the other seats, they stay listed as disputed."""
    dismissed: list[str] = []
    gone: list[Finding]
    """In full, those that are not among the findings any more."""
