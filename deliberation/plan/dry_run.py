"""A dry run: the plan's own prompts, built on the longest replies that would be passed on."""

from collections.abc import Iterator

from ...models.call import Prompt
from ...models.evidence import Citation
from ...models.journal.events import PlanTurn
from ...models.plan.work import (
    EXTERNAL,
    PANEL_STAGES,
    Objection,
    PlanBrief,
    PlanStage,
    Post,
    Proposal,
    Question,
    Reply,
    Work,
)
from ...models.seat import Seat
from ..evidence.dry_run import LONGEST_LOOKUPS, longest_exchanges
from ..evidence.prompts import MARKS_BYTES, SAID_BYTES
from ..runtime.pricing import Asks
from ..runtime.recall import longest_followed
from .board import Board, stage_name
from .evidence import has_tools
from .prompts import PROPOSAL_BYTES, REMARK_BYTES, SKELETON_BYTES, stage_prompt
from .stage_replies import MAX_CRITERIA, MAX_FLAWS, PROBLEM_CHARS
from .turn import again

_REPLY_BYTES_PER_TOKEN = 4
"""A draft is passed on whole, so its length has to be judged from its seat's `max_tokens`."""


def plan_stages(brief: PlanBrief, advice_bytes: int) -> Iterator[tuple[str, Asks]]:
    board = Board(brief, advice="x" * advice_bytes * brief.use_memory, lookups=LONGEST_LOOKUPS)
    board.follows = longest_followed(brief, advice_bytes)
    # Every text that is passed on has these marks, since it holds their quote.
    citations = (Citation(path="x" * MARKS_BYTES, line=1, quote="x"),) if brief.project else ()
    spares: list[Asks] = []
    exchanges: list[tuple[Seat, Prompt]] = []
    for stage, number in _steps(brief):
        seats = brief.cast[stage]
        asks = [(s, stage_prompt(board, stage, s)) for s in seats if s.adapter != EXTERNAL]
        first = asks if stage in PANEL_STAGES else asks[:1]
        yield stage_name(stage, number), first
        longest = [(seat, _exchanges(brief, seat, prompt)) for seat, prompt in asks]
        exchanges += [(seat, prompt) for seat, own in longest for prompt in own[1:]]
        retries = [(seat, again(own[-1], "x" * PROBLEM_CHARS)) for seat, own in longest]
        spares += [asks[len(first) :], retries]
        if stage == "proposals":
            board.tabled = _proposals(brief)
        for seat in seats if stage in PANEL_STAGES else [max(seats, key=lambda s: s.max_tokens)]:
            work = _longest(board, stage, seat)
            turn = PlanTurn(stage=stage, round=number, seat=seat.label, lab=seat.lab, work=work)
            board.turns.append(turn.model_copy(update={"citations": citations}))
    if exchanges:
        yield "tool exchanges", exchanges
    yield "retries and second seats", [ask for asks in spares for ask in asks]


def _exchanges(brief: PlanBrief, seat: Seat, first: Prompt) -> list[Prompt]:
    if not has_tools(brief, seat):
        return [first]
    return longest_exchanges(brief.templates["results"], first, "x" * SAID_BYTES)


def _steps(brief: PlanBrief) -> Iterator[tuple[PlanStage, int]]:
    for stage in brief.cast:
        if stage == "review":
            for number in range(1, brief.max_rounds):
                yield "review", number
                yield "revise", number
            yield "review", brief.max_rounds
        elif stage != "revise":
            yield stage, 0


def _filler(seat: Seat, items: int, limit: int) -> str:
    return "x" * min(limit, seat.max_tokens * _REPLY_BYTES_PER_TOKEN // max(items, 1))


def _proposals(brief: PlanBrief) -> tuple[Proposal, ...]:
    authors = [seat for seat in brief.cast["proposals"] for _ in range(brief.parts)]
    return tuple(
        Proposal(
            id=f"P{n}",
            lab=seat.lab,
            model=None,
            attempt=1,
            title="",
            what=_filler(seat, brief.parts, PROPOSAL_BYTES),
            acceptance_test="",
        )
        for n, seat in enumerate(authors, 1)
    )


def _longest(board: Board, stage: PlanStage, seat: Seat) -> Work:
    def remark(items: int) -> str:
        return _filler(seat, items, REMARK_BYTES)

    match stage:
        case "questions":
            most = board.brief.max_questions
            return Work(questions=(Question(question=remark(most), default=""),) * most)
        case "criteria":
            return Work(criteria=(remark(MAX_CRITERIA),) * MAX_CRITERIA)
        case "skeleton":
            return Work(text=_filler(seat, 1, SKELETON_BYTES))
        case "debate":
            ids = [p.id for p in board.tabled if p.lab != seat.lab]
            text = remark(len(ids))
            return Work(posts=tuple(Post(by="", on=i, stance="support", text=text) for i in ids))
        case "replies":
            ids = [p.id for p in board.tabled if p.lab == seat.lab]
            return Work(replies=tuple(Reply(id=i, action="amend", text=remark(1)) for i in ids))
        case "build" | "revise":
            return Work(text="x" * min(seat.max_tokens * _REPLY_BYTES_PER_TOKEN, 1_000_000))
        case "review":
            most = MAX_CRITERIA + MAX_FLAWS
            return Work(objections=(Objection(criterion="", problem=remark(most), fix=""),) * most)
        case "proposals" | "handoff":
            return Work()
