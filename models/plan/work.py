"""What a plan is given, and what its seats contribute. All of it is recorded."""

from typing import Annotated, Literal

from pydantic import Field

from ..base import IfSet, Text, Value
from ..brief import ProjectBrief
from ..seat import Seat

PlanStage = Literal[
    "questions",
    "criteria",
    "skeleton",
    "proposals",
    "debate",
    "replies",
    "build",
    "review",
    "revise",
    "handoff",
]
PANEL_STAGES = ("proposals", "debate", "replies", "review")
"""Every seat of these is asked. In the others a second seat only stands in for the first."""

EXTERNAL = "external"
"""The adapter of a seat that a person or the calling agent fills."""

Signoff = Literal["unopposed", "unanimous"]
PostStance = Literal["support", "object", "merge"]
Action = Literal["keep", "amend", "withdraw"]
ProposalFate = Literal["accepted", "cut", "withdrawn", "unaccounted"]


class PlanBrief(ProjectBrief):
    procedure: Literal["plan"] = "plan"
    task: Text
    tools: tuple[str, ...] = ()
    """What the task lists under `Available tools`."""
    chain: str
    cast: dict[PlanStage, tuple[Seat, ...]]
    """The stages that run, and who sits in each."""
    max_questions: int = 5
    attended: bool = True
    parts: int = 3
    max_rounds: int = 2
    signoff: Signoff = "unopposed"
    use_memory: bool = True
    remember: bool = True
    follows: str | None = None
    folders: dict[str, str] = {}
    """The user's folders, and what the run's files call each."""

    @property
    def seats(self) -> list[Seat]:
        return list(dict.fromkeys(seat for seats in self.cast.values() for seat in seats))

    @property
    def called(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.adapter != EXTERNAL]

    @property
    def stand_in(self) -> bool:
        return any(seat.stand_in for seat in self.seats)

    @property
    def outline_only(self) -> bool:
        return "build" not in self.cast


class Question(Value):
    question: Text
    why: Text = ""
    default: Text


class Part(Value):
    title: Text
    serves: Text = ""
    what: Text
    why: Text = ""
    how: Text = ""
    acceptance_test: Text


class Proposal(Part):
    id: str
    lab: str
    model: str | None
    attempt: int = Field(description="2 if the lab had to be asked again.")
    withdrawn: Annotated[bool, IfSet] = False
    amended: Annotated[bool, IfSet] = Field(
        default=False, description="The amendment is the text of its reply."
    )
    replaced_by: Annotated[str | None, IfSet] = None


class Post(Value):
    by: str
    on: str
    stance: PostStance
    text: Text
    merge_with: Annotated[str | None, IfSet] = None


class Reply(Value):
    id: str
    action: Action
    text: Text
    replaced_by: Annotated[str | None, IfSet] = None


class LedgerLine(Value):
    id: str
    status: Literal["accepted", "cut"]
    note: Text


class Objection(Value):
    criterion: Text
    problem: Text
    fix: Text


class AcceptanceTest(Value):
    check: Text
    tool: Text = ""
    command: Text = ""


class Work(Value):
    """What one seat gave in one stage, which decides the fields that are set."""

    text: Annotated[Text, IfSet] = ""
    """The skeleton, a draft, or the opening of the handoff."""
    questions: Annotated[tuple[Question, ...], IfSet] = ()
    criteria: Annotated[tuple[Text, ...], IfSet] = ()
    parts: Annotated[tuple[Part, ...], IfSet] = ()
    posts: Annotated[tuple[Post, ...], IfSet] = ()
    replies: Annotated[tuple[Reply, ...], IfSet] = ()
    ledger: Annotated[tuple[LedgerLine, ...], IfSet] = ()
    objections: Annotated[tuple[Objection, ...], IfSet] = ()
    steps: Annotated[tuple[Text, ...], IfSet] = ()
    tests: Annotated[tuple[AcceptanceTest, ...], IfSet] = ()
