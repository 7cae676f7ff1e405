"""A plan's contributions, gathered. Every prompt and every view is made from a Board.

A Board holds little more than the seats' turns in order, each with its work or its fault. All
else is worked out from them when it is asked for: which proposals survive, which draft is the
present one, who has signed it, and who is to be asked next.

It is built in two ways, which must agree. The procedure starts with an empty one and adds each
stage's turns, so that a resumed run decides every step on what was known at that step. The views
call `board_of`, which reads the journal and sorts the turns into the procedure's order.

The rules of a plan live here:

- A signature or an objection belongs to one draft. After a revision, every critic is asked again.
- A critic who gave no usable review has abstained, which is neither signing nor objecting.
- A seat that fails is a dropout. Its turn is also `missing` only if the plan still lacks it and
  nothing was built on its absence, and only those turns are asked for again by a resume.
- Two authors who each withdraw in favour of the other do not lose both proposals.
"""

from dataclasses import dataclass, field

from ...models.evidence import Citation, Lookup
from ...models.journal import keys
from ...models.journal.events import Answered, Looked, PlanTurn, ProposalsNumbered, Reviewed
from ...models.journal.history import History
from ...models.plan.work import (
    PANEL_STAGES,
    Objection,
    PlanBrief,
    PlanStage,
    Post,
    Proposal,
    Reply,
    Work,
)
from ...models.seat import Seat
from .paths import without_folders, without_paths


def stage_name(stage: PlanStage, number: int) -> str:
    return f"{stage} {number}" if stage in ("review", "revise") else stage


@dataclass
class Board:
    brief: PlanBrief
    turns: list[PlanTurn] = field(default_factory=list[PlanTurn])
    tabled: tuple[Proposal, ...] = ()
    reviewed: Reviewed | None = None
    """The last round of review that has closed."""
    advice: str = ""
    follows: str = ""
    answers: str = ""
    lookups: list[Lookup] = field(default_factory=list[Lookup])

    def given(self, *stages: PlanStage) -> list[tuple[PlanTurn, Work]]:
        return [(turn, turn.work) for turn in self.turns if turn.stage in stages and turn.work]

    def work(self, *stages: PlanStage) -> Work:
        """The latest, which is blank until there is one."""
        given = self.given(*stages)
        return given[-1][1] if given else Work()

    @property
    def citations(self) -> list[Citation]:
        return list(dict.fromkeys(cited for turn in self.turns for cited in turn.citations))

    @property
    def refuted(self) -> list[Citation]:
        """What the present draft says of the project, and the files do not."""
        drafts = self.given("build", "revise")[-1:]
        return [cited for turn, _ in drafts for cited in turn.citations if cited.mark == "refuted"]

    @property
    def criteria(self) -> dict[str, str]:
        return {f"C{n}": text for n, text in enumerate(self.work("criteria").criteria, 1)}

    @property
    def posts(self) -> list[Post]:
        return [post for _, work in self.given("debate") for post in work.posts]

    @property
    def replies(self) -> dict[str, Reply]:
        return {reply.id: reply for _, work in self.given("replies") for reply in work.replies}

    @property
    def proposals(self) -> list[Proposal]:
        """As their authors left them."""
        replies = self.replies
        amended = {id_ for id_, reply in replies.items() if reply.action == "amend"}
        gone: dict[str, str | None] = {}
        for proposal in self.tabled:
            if (reply := replies.get(proposal.id)) and reply.action == "withdraw":
                heir = reply.replaced_by
                while heir in gone:
                    heir = gone[heir]
                # Authors reply at once, and two who give way to each other must not lose both.
                if heir != proposal.id:
                    gone[proposal.id] = reply.replaced_by
        return [
            p.model_copy(
                update={
                    "amended": p.id in amended,
                    "withdrawn": p.id in gone,
                    "replaced_by": gone.get(p.id),
                }
            )
            for p in self.tabled
        ]

    @property
    def surviving(self) -> list[Proposal]:
        return [proposal for proposal in self.proposals if not proposal.withdrawn]

    @property
    def draft(self) -> Work:
        return self.work("build", "revise")

    @property
    def draft_round(self) -> int:
        """The review that the draft answers, or 0."""
        return max((turn.round for turn, _ in self.given("revise")), default=0)

    @property
    def verdicts(self) -> dict[str, PlanTurn]:
        """Each critic's last word on the present draft, by lab."""
        since = self.draft_round
        return {t.lab: t for t in self.turns if t.stage == "review" and t.round > since}

    @property
    def author(self) -> str | None:
        """The lab that wrote the present draft."""
        return next((turn.lab for turn, _ in reversed(self.given("build", "revise"))), None)

    @property
    def signers(self) -> set[str]:
        return {lab for lab, t in self.verdicts.items() if t.work and not t.work.objections}

    @property
    def objections(self) -> list[tuple[str, Objection]]:
        """Against the present draft, each with its lab."""
        works = ((lab, turn.work) for lab, turn in self.verdicts.items() if turn.work)
        return [(lab, objection) for lab, work in works for objection in work.objections]

    @property
    def passed(self) -> bool:
        return bool(self.reviewed and self.reviewed.passed)

    @property
    def handoff(self) -> Work | None:
        return next((w for t, w in self.given("handoff") if t.round == self.draft_round), None)

    @property
    def dropouts(self) -> list[PlanTurn]:
        return [turn for turn in self.turns if turn.fault]

    @property
    def missing(self) -> list[PlanTurn]:
        """The dropouts that nothing was built on, and that can therefore be asked again."""
        last_review = max((t.round for t in self.turns if t.stage == "review"), default=0)
        done = {(turn.stage, turn.round) for turn in self.turns if turn.work}
        return [
            turn
            for turn in self.dropouts
            if turn.stage not in ("questions", "debate", "replies")
            and (
                turn.round == last_review
                if turn.stage == "review"
                else (turn.stage, turn.round) not in done
            )
        ]

    def model_of(self, seat: Seat) -> str | None:
        """A local model may be named by its file."""
        return seat.model and without_paths(seat.model, self.brief.folders)

    def invited(self, stage: PlanStage) -> list[Seat]:
        """Who is to be asked next in a stage. For one seat's work, in order of preference."""
        seats, out = self.brief.cast.get(stage, ()), self.dropouts
        if stage not in PANEL_STAGES:
            return sorted(seats, key=lambda seat: any(turn.lab == seat.lab for turn in out))
        if stage == "review":
            graded = {lab for lab, turn in self.verdicts.items() if turn.work}
            return [seat for seat in seats if seat.lab not in graded]
        if stage == "proposals":
            return list(seats)
        authors = {proposal.lab for proposal in self.tabled}
        left = authors - {turn.lab for turn in out if turn.stage == "debate"}
        return [seat for seat in seats if seat.lab in left] if len(authors) > 1 else []


def board_of(history: History) -> Board:
    brief = history.brief(PlanBrief)
    stages = list(brief.cast)

    def place(turn: PlanTurn) -> tuple[bool, int, int, int]:
        """As the procedure takes them, whichever seat happened to answer first."""
        seats = [seat.label for seat in brief.cast[turn.stage]]
        return turn.stage == "handoff", turn.round, stages.index(turn.stage), seats.index(turn.seat)

    tabled, answered = history.latest(ProposalsNumbered), history.get(keys.ANSWERS, Answered)
    return Board(
        brief,
        turns=sorted(history.current(PlanTurn), key=place),
        tabled=tabled.proposals if tabled else (),
        reviewed=history.latest(Reviewed),
        answers=without_folders(answered.text, brief.folders) if answered else "",
        lookups=[lookup for looked in history.current(Looked) for lookup in looked.lookups],
    )
