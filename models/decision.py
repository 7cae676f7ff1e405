"""What is remembered of a debate, and how it is found again."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from .base import IfGiven, IfSet, Text, Value
from .checkout import checkout_key
from .debate.verdict import (
    Clash,
    Dissent,
    Estimated,
    OpenQuestion,
    Outcome,
    Placed,
    RaisedCondition,
    Strength,
)
from .wording.compare import alike

PlanOutcome = Literal["plan_passed", "plan_not_passed"]
"""A plan is reviewed and not voted on, so it has no winner, stances or dissent."""
BYTES_PER_TOKEN = 4
"""How a budget for advice is measured."""
FOLLOWED_TOKENS = 1000
"""The least space that a followed decision gets, whatever the budget for advice."""


class SeatStance(Value):
    """Where one seat stood in the counted round."""

    participant: str
    option: Text | None = None
    confidence: float | None = None
    rationale: Text = ""
    asked: bool = Field(default=True, exclude_if=bool)


class Case(Value):
    """What was said for one option, in any round, in the seats' own words."""

    option: Text
    reasons: list[Text]


class Comparison(Value):
    """What most of the winner's voters said of an earlier decision that they were shown."""

    id: str
    departs: bool
    reason: Annotated[Text, IfSet] = ""


class Decision(Value):
    id: str
    run_id: str | None
    question: Text
    timestamp: datetime
    headline: Text
    outcome: Outcome | PlanOutcome | None
    """None where no votes were counted, as in an ADR."""
    winning_option: Text | None
    """None marks the decision as undecided."""
    consensus: Text
    participants: list[str]
    rounds: int
    status: str
    """The run's (complete or partial), or the one that an imported record gives."""
    options: list[Text] = []
    stances: list[SeatStance] = []
    conditions: list[RaisedCondition] = []
    dissent: list[Dissent] = []
    working_directory: str | None = None
    transcript_path: str | None = None
    stand_in: bool = False
    """Made by mock or demonstration seats, so never given to a real panel as advice."""
    project: str | None = None
    origin: Annotated[str | None, IfGiven] = None
    """A digest that tells the project's repository from others, and that all its clones share."""
    shared: Annotated[bool, IfSet] = False
    """Whether it advises every project."""
    source: Literal["panel", "adr", "ai-counsel"] = "panel"
    source_path: str | None = None
    written_for: Annotated[str | None, IfGiven] = None
    """Of an ADR that is stored by itself: the decision of which moot wrote it."""
    page: Annotated[str, IfSet] = ""
    """An ADR as it was written, in Markdown whatever its file's format."""
    files: Annotated[list[str], IfSet] = []
    """The paths that its seats cited or were given, most cited first, from the repository's top.

    A record's are those of its `scope`, `affects` or `files`, and may be globs or folders.
    """
    follows: str | None = None
    informed_by: list[str] = []
    compared: Annotated[list[Comparison], IfSet] = []
    strength: Annotated[Strength | None, IfGiven] = None
    cases: Annotated[list[Case], IfSet] = []
    """The winner's first, then those of the options that were turned down."""
    crux: Annotated[str, IfSet] = ""
    revisit_if: Annotated[list[str], IfSet] = []
    clashes: Annotated[list[Clash], IfSet] = []
    questions: Annotated[list[OpenQuestion], IfSet] = []
    estimate: Annotated[Estimated | None, IfGiven] = None
    ranking: Annotated[list[Placed], IfSet] = []

    @property
    def checkout(self) -> str | None:
        return self.project and checkout_key(self.project, self.origin)

    def advises(self, kin: Collection[str]) -> bool:
        """Whether a run may be shown it. `kin` is empty for a run with no project."""
        return self.shared or self.checkout in (kin or {None})

    @property
    def is_plan(self) -> bool:
        return self.outcome in ("plan_passed", "plan_not_passed")

    @property
    def is_unvoted(self) -> bool:
        """A plan or an open question, of which `consensus` is all that there is to tell."""
        return self.is_plan or self.outcome == "open"

    @property
    def tally(self) -> Counter[str]:
        return Counter(stance.option for stance in self.stances if stance.option)

    @property
    def leader(self) -> str | None:
        """The winner, or else the option that leads without a majority."""
        leading = self.tally.most_common(self.outcome == "plurality")
        return self.winning_option or next((option for option, _ in leading), None)

    @property
    def argued(self) -> dict[str, list[str]]:
        """Each option of any round, the winner first, with its voters' own reasons."""
        argued = {option: list[str]() for option in (self.winning_option, *self.options) if option}
        argued |= {case.option: case.reasons for case in self.cases}
        for vote in (*self.stances, *self.dissent) if not self.cases else ():
            if vote.option and vote.rationale not in ("", *argued.setdefault(vote.option, [])):
                argued[vote.option].append(vote.rationale)
        return argued


EdgeKind = Literal["similar", "follows", "informed", "supersedes", "contradicts"]
TeamOutcome = Literal["adopted", "overruled", "held", "failed", "reversed", "met"]
IN_FORCE = ("accepted", "approved", "adopted", "decided", "implemented", "active", "final", "")


class Edge(Value):
    """Read as "source follows target". For `informed`, the source was shown the target."""

    source: str
    kind: EdgeKind
    target: str
    score: float | None = None


class OutcomeNote(Value):
    """What the team did about a decision, or how that went."""

    at: datetime
    outcome: TeamOutcome
    chosen: Text | None = None
    note: Text = ""
    title: Annotated[Text, IfSet] = ""
    """The team's own title for the record."""
    adr_path: str | None = None
    supersedes: Annotated[list[str], IfSet] = []
    condition: Annotated[int | None, IfGiven] = None
    """The one that was met, counted from 1."""
    gone: Annotated[list[str], IfSet] = []
    """Files that the decision cites, and that were already gone when it was said to hold."""
    from_adr: Annotated[bool, IfSet] = False
    """Whether this store knows of it only from the decision's record."""


class Record(Value):
    """A decision, and what has become of it."""

    decision: Decision
    outcomes: list[OutcomeNote] = []
    """Oldest first."""
    superseded_by: str | None = None
    went_back_to: str | None = None
    """The decision that this one had replaced, and that its reversal has put back in force."""

    @property
    def in_force(self) -> bool:
        """Whether it holds today. decision_graph/succession.py has followed its chain."""
        return self.standing == "standing" or self.choice is not None

    @property
    def by_team(self) -> bool:
        """Whether the team has had its say, so that this is more than a panel's advice."""
        return bool(self.fates) or self.decision.source == "adr"

    @property
    def fates(self) -> list[TeamOutcome]:
        """What became of the decision itself, and not of one condition."""
        return [report.outcome for report in self.outcomes if report.outcome != "met"]

    @property
    def standing(self) -> str:
        """`standing`, or the word for why the verdict does not stand."""
        decision, fates = self.decision, self.fates
        if self.superseded_by:
            return "superseded"
        # That a course held says nothing of whose course it was.
        last = next((fate for fate in reversed(fates) if fate != "held"), None)
        came_back = last == "reversed" and self.course and self.follows_winner
        if last and last != "adopted" and not came_back and (last, fates[-1]) != ("failed", "held"):
            return last
        if not last and decision.source == "adr" and decision.status not in IN_FORCE:
            return decision.status
        decided = decision.winning_option or self.course or decision.outcome == "plan_passed"
        # A record that is in force has decided something, whether or not moot could pick it out.
        return "standing" if decided or decision.source == "adr" else "undecided"

    @property
    def course(self) -> str | None:
        """What the team last set out to do, as far as is known."""
        course = self.decision.winning_option
        for report in self.outcomes:
            if report.outcome in ("overruled", "reversed"):
                course = report.chosen
            elif report.outcome == "adopted":
                course = report.chosen or self.decision.winning_option
        return course

    @property
    def follows_winner(self) -> bool:
        """Whether the team's course is the one that won."""
        return alike(self.decision.winning_option or "", self.course or "")

    @property
    def choice(self) -> str | None:
        """The course that is in force, which a later verdict can go against."""
        holds = self.standing in ("standing", "overruled", "reversed") and not self.went_back_to
        return self.course if holds else None

    @property
    def keeps_to_verdict(self) -> bool:
        """False once the team has taken another course, which the panel's terms do not bind."""
        leader = self.decision.leader
        return not (leader and self.course) or alike(leader, self.course)

    @property
    def unmet(self) -> dict[int, RaisedCondition]:
        """The blocking conditions that nobody has reported as met, by their numbers."""
        met = {report.condition for report in self.outcomes}
        numbered = enumerate(self.decision.conditions, 1)
        return {number: each for number, each in numbered if each.blocking and number not in met}

    def as_of(self, moment: datetime) -> "Record":
        """With only the outcomes that were known then."""
        known = [each for each in self.outcomes if each.at.timestamp() <= moment.timestamp()]
        return self.model_copy(update={"outcomes": known})


class Match(Record):
    score: float


class Precedent(Value):
    """An earlier decision that the seats were shown."""

    id: str
    question: str
    winning_option: str | None
    score: float
    plan_passed: bool | None = Field(default=None, exclude_if=lambda passed: passed is None)
    """Set only for a plan, which has no winner."""
    label: Annotated[str, IfSet] = ""
    """What the seats knew it as, such as D1."""
    reason: Annotated[str, IfSet] = ""
    """Why the winner's voters departed from it."""


class Today(Value):
    """Where a decision stands now. A run's journal knows only how things stood when it ended."""

    record: Record
    word: str
    """The record's standing, or `contradicted`."""
    successor: Decision | None
    rivals: list[Precedent]
    """Decisions in force that answer its question differently: the newest few."""


class Advice(Value):
    text: str = ""
    """The precedents as the seats read them. It names no seat, model or vendor."""
    precedents: list[Precedent] = []
