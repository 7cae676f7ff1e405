"""The journal's events. They are stored as JSON: add fields with defaults, and never rename."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from ..base import IfGiven, IfSet, Text, Value
from ..call import Fault, Usage
from ..checkout import Where
from ..debate.ballot import Ballot, Condition, Join, ProposedJoin, SlateEntry
from ..debate.brief import Brief
from ..debate.verdict import RankedOption, StopReason, Summary, Verdict
from ..decision import Advice, Precedent
from ..evidence import Citation, Cited, Lookup
from ..plan.work import PlanBrief, PlanStage, Proposal, Work
from ..review.brief import ReviewBrief
from ..review.findings import Coverage, Finding, Gate, Since
from ..review.reports import Check, Report, Vote
from ..talk import TalkBrief

EndStatus = Literal[
    "complete", "partial", "failed", "stopped", "paused", "cancelled", "interrupted"
]
AnyBrief = Brief | ReviewBrief | PlanBrief | TalkBrief
"""A brief for each procedure, told apart by `procedure`. Each has `seats` and `called`."""
Status = EndStatus | Literal["running"]


class Started(Value):
    kind: Literal["started"] = "started"
    title: Text
    fingerprint: str
    """Equal for equal requests, so that a repeat can join the run."""
    brief: Annotated[AnyBrief, Field(discriminator="procedure")]
    max_usd: float | None = None
    allow_unpriced: bool = False
    max_concurrency: int = 8
    export: bool | None = None
    """Whether to write a transcript file. None leaves it to the config."""
    where: Annotated[Where | None, IfGiven] = None
    """None for a run that belongs to no project. It is no part of the fingerprint."""
    caller: Annotated[str, IfSet] = ""
    """A digest of who asked, where several people share the store or the server."""


class Resumed(Value):
    kind: Literal["resumed"] = "resumed"
    max_usd: float | None = None
    reopened_round: int | None = None
    superseded: tuple[str, ...] = ()
    """Keys of the steps that are to be done again."""


class Asked(Value):
    """A call is about to be made, and its worst case is held against the cap."""

    kind: Literal["asked"] = "asked"
    call: str
    """The key that its `Called` will have."""
    seat: str
    stage: str
    held_usd: float = 0


class Called(Value):
    kind: Literal["called"] = "called"
    asked: int | None = None
    """The `seq` of its `Asked`."""
    seat: str
    model: str | None = None
    served_by: Annotated[Text | None, IfGiven] = None
    """The model that the provider says answered."""
    stage: str
    room: Annotated[int | None, IfGiven] = None
    """The output tokens that it was allowed."""
    digest: Annotated[str, IfSet] = ""
    """Of the prompt of a clerical call, so that a resume need not buy the answer again."""
    text: Text = ""
    fault: Fault | None = None
    usage: Usage | None = None
    usd: float | None = None
    """None when the cost is unknown."""
    released_usd: float = 0
    """What goes back to the cap. Nothing does if the provider may have billed without saying."""
    unpriced: bool = False
    """True when the seat has no price, or answered without saying what it used."""
    latency_ms: int = 0


class Awaited(Value):
    """The run needs an answer from a person or the calling agent, and pauses for it."""

    kind: Literal["awaited"] = "awaited"
    answer: str
    """The key that its `Answered` will have."""
    stage: str
    seat: str
    prompt: Text


class Answered(Value):
    kind: Literal["answered"] = "answered"
    text: Text


class Recalled(Value):
    kind: Literal["recalled"] = "recalled"
    advice: Advice


class RoundOpened(Value):
    kind: Literal["round_opened"] = "round_opened"
    round: int
    invited: tuple[str, ...]
    first: tuple[str, ...] = ()
    """With economy, those of them who are asked before the others."""


class Looked(Value):
    """One exchange of a seat's turn: what it asked of the project, and the answers."""

    kind: Literal["looked"] = "looked"
    round: int
    seat: str
    lookups: tuple[Lookup, ...]


class DebateTurn(Value):
    """One seat's turn. It has a ballot or a fault, and with a fault it may have an argument.

    On an open question, a turn that went well has neither.
    """

    kind: Literal["spoke"] = "spoke"
    round: int
    seat: str
    answered: bool
    reply: Text = ""
    """As the seat wrote it. Without `answered`, whatever came before the fault."""
    argument: Text = ""
    """The reply without its ballot, thinking or echo of the prompt."""
    ballot: Ballot | None = None
    entry: str | None = None
    """The slate's wording for the ballot, if the slate already had it."""
    fault: Fault | None = None
    citations: tuple[Cited, ...] = ()
    stranded: Annotated[tuple[Condition, ...], IfSet] = ()
    """The conditions of a ballot that could not be counted."""

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return self.ballot.conditions if self.ballot else self.stranded

    @property
    def blocks(self) -> bool:
        return any(condition.blocking for condition in self.conditions)


class TalkTurn(Value):
    """One turn of a talk. With both text and a fault, the text was cut short."""

    kind: Literal["said"] = "said"
    round: int
    place: int
    selector: str
    text: Text = ""
    fault: Fault | None = None
    skipped: bool = False
    """True when the token budget had been crossed."""
    usage: Usage | None = None
    latency_ms: int = 0

    @property
    def failed(self) -> bool:
        return not (self.text or self.skipped)


class Counted(Value):
    kind: Literal["counted"] = "counted"
    round: int
    slate: tuple[SlateEntry, ...]
    joins: tuple[Join, ...] = ()
    proposed: Annotated[tuple[ProposedJoin, ...], IfSet] = ()
    votes: dict[str, str]
    """The slate's wording that each seat voted for."""


class FirstSeatsHeard(Value):
    """The seats that were asked first have spoken. If they settle it, theirs is the count."""

    kind: Literal["sounded"] = "sounded"
    round: int
    counted: Counted | None = None
    not_asked: tuple[str, ...] = ()


class Compared(Value):
    kind: Literal["compared"] = "compared"
    round: int
    backend: str
    stability: dict[str, float] = {}
    """How like its own argument of the round before each seat's was."""
    likeness: float | None = None
    """The mean similarity between different seats."""


class RoundClosed(Value):
    kind: Literal["round_closed"] = "round_closed"
    round: int
    stop: StopReason | None


class Concluded(Value):
    kind: Literal["concluded"] = "concluded"
    verdict: Verdict
    status: Literal["complete", "partial", "failed"]


class Summarised(Value):
    kind: Literal["summarised"] = "summarised"
    summary: Summary
    ranking: tuple[RankedOption, ...] = ()
    verdict: Annotated[Verdict | None, IfGiven] = None
    """The same count, if the summary found points that repeat or clash."""


class ReviewTurn(Value):
    """One seat's turn on one part of a change. It has a vote or a fault, and maybe reports."""

    kind: Literal["review_turn"] = "review_turn"
    round: int
    part: int
    seat: str
    argument: Text = ""
    vote: Vote | None = None
    rationale: Text = ""
    questions: tuple[Text, ...] = ()
    reports: tuple[Report, ...] = ()
    checks: tuple[Check, ...] = ()
    shown: dict[str, tuple[str, ...]] = {}
    """By a finding's id, the keys of the reports that the seat was shown under it."""
    fault: Fault | None = None
    doubt: Text = ""
    """Why `reports` may lack something that the seat said."""

    @property
    def is_whole(self) -> bool:
        return not (self.fault or self.doubt)


class Grouped(Value):
    kind: Literal["grouped"] = "grouped"
    groups: dict[str, tuple[str, ...]]
    """By a finding's id, the keys of its reports."""


class Gated(Value):
    kind: Literal["gated"] = "gated"
    headline: Text
    gate: Gate
    coverage: Coverage
    findings: list[Finding]
    votes: dict[str, Vote]
    since: Since | None = None


class PlanTurn(Value):
    """One seat's turn in a stage of a plan. It has work or a fault."""

    kind: Literal["contributed"] = "contributed"
    stage: PlanStage
    round: int = 0
    """Of a review, and of the revision that answers it. A handoff has that of its draft."""
    seat: str
    lab: str
    model: str | None = None
    attempt: int = 1
    work: Work | None = None
    flaw: Text = ""
    """What was still wrong with the work after asking again."""
    fault: Fault | None = None
    citations: Annotated[tuple[Citation, ...], IfSet] = ()


class ProposalsNumbered(Value):
    """The proposals, under the ids that the seats know them by."""

    kind: Literal["tabled"] = "tabled"
    proposals: tuple[Proposal, ...]


class Reviewed(Value):
    kind: Literal["reviewed"] = "reviewed"
    round: int
    passed: bool


class Remembered(Value):
    kind: Literal["remembered"] = "remembered"
    decision_id: str
    contradicts: tuple[Precedent, ...] = ()
    """The standing decisions that the verdict goes against."""


class Exported(Value):
    kind: Literal["exported"] = "exported"
    path: str
    files: tuple[str, ...] = ()
    """For a run that has a folder: what was written there, of which `path` is the first."""


class Warned(Value):
    kind: Literal["warned"] = "warned"
    message: Text


class Ended(Value):
    kind: Literal["ended"] = "ended"
    status: EndStatus
    message: Text = ""
    """Why the run ended before its verdict, and how to go on."""


Event = (
    Started
    | Resumed
    | Asked
    | Called
    | Awaited
    | Answered
    | Recalled
    | RoundOpened
    | Looked
    | DebateTurn
    | TalkTurn
    | Counted
    | FirstSeatsHeard
    | Compared
    | RoundClosed
    | Concluded
    | Summarised
    | ReviewTurn
    | Grouped
    | Gated
    | PlanTurn
    | ProposalsNumbered
    | Reviewed
    | Remembered
    | Exported
    | Warned
    | Ended
)


class Entry(Value):
    """An event in its place in a run's journal."""

    seq: int
    at: datetime
    key: str | None = None
    """Set for a step: running the procedure again finds the event by this key."""
    event: Annotated[Event, Field(discriminator="kind")]


class RunRow(Value):
    """A run, as a list shows it."""

    run_id: str
    title: str
    started_at: datetime
    status: Status


class Charge(Value):
    """One call, as the totals of cost count it."""

    run_id: str
    title: str
    at: datetime
    seat: str
    input_tokens: int
    output_tokens: int
    usd: float | None
    unpriced: bool
