"""The plan procedure: the chain's stages in order, then review and revision up to its cap."""

from functools import partial

from ...models.journal import keys
from ...models.journal.events import Awaited, Ended, PlanTurn, ProposalsNumbered, Resumed, Reviewed
from ...models.journal.history import History
from ...models.plan.work import EXTERNAL, PANEL_STAGES, PlanBrief, PlanStage, Proposal
from ..runtime.recall import recall_followed, recall_similar
from ..runtime.run import Run
from .board import Board, board_of
from .paths import without_folders
from .prompts import questions_prompt
from .stage_replies import read
from .turn import StageTurn, turn_key


async def plan(run: Run) -> Ended:
    # It grows with the procedure, so that a replay decides each step on what was known then.
    board = Board(brief := run.history.brief(PlanBrief))
    await _recall(run, board)

    await _hold(run, board, "questions")
    if brief.attended and board.work("questions").questions:
        answers = run.await_answer(keys.ANSWERS, "answers", "the user", questions_prompt(board))
        board.answers = without_folders(answers, brief.folders)

    for stage in ("criteria", "skeleton", "proposals", "debate", "replies", "build"):
        await _hold(run, board, stage)
        if board.missing:
            return Ended(status="failed", message=f"The {stage} stage got no usable reply.")
        if stage == "proposals" and stage in brief.cast:
            board.tabled = run.decide(
                keys.PROPOSALS_NUMBERED, ProposalsNumbered, lambda: _tabled(board)
            ).proposals

    if not brief.outline_only:
        await _review(run, board)
        await _hold(run, board, "handoff", board.draft_round)
    return Ended(status="partial" if board.missing else "complete")


async def _recall(run: Run, board: Board) -> None:
    brief = board.brief
    board.follows = without_folders(await recall_followed(run, brief), brief.folders)
    if brief.use_memory:
        board.advice = without_folders(await recall_similar(run, brief, brief.task), brief.folders)


async def _review(run: Run, board: Board) -> None:
    last = board.brief.max_rounds
    for number in range(1, last + 1):
        await _hold(run, board, "review", number)
        board.reviewed = run.decide(keys.reviewed(number), Reviewed, partial(_count, board, number))
        if board.passed or number == last:
            return
        # With nothing to revise against, the next round asks again those who abstained.
        if board.objections:
            await _hold(run, board, "revise", number)
            if board.draft_round < number:
                return


def _count(board: Board, number: int) -> Reviewed:
    """The author's own signature passes a draft only in a chain that has no other critic."""
    critics, signed = {seat.lab for seat in board.brief.cast["review"]}, board.signers
    if board.brief.signoff == "unanimous":
        enough = critics <= signed
    else:
        enough = bool(signed & (critics - {board.author} or critics))
    return Reviewed(round=number, passed=enough and not board.objections)


def _tabled(board: Board) -> ProposalsNumbered:
    """Numbered by title, so that neither an id nor its neighbours tell who wrote it."""
    parts = [(part, turn) for turn, work in board.given("proposals") for part in work.parts]
    parts.sort(key=lambda pair: (pair[0].title.casefold(), pair[0].what))
    return ProposalsNumbered(
        proposals=tuple(
            Proposal(**part.model_dump(), id=f"P{n}", lab=t.lab, model=t.model, attempt=t.attempt)
            for n, (part, t) in enumerate(parts, 1)
        )
    )


async def _hold(run: Run, board: Board, stage: PlanStage, number: int = 0) -> None:
    """One stage, if the chain has it."""
    seats = board.invited(stage)
    for group in [seats] if stage in PANEL_STAGES else [[seat] for seat in seats]:
        turns = [StageTurn(run, board, stage, number, seat) for seat in group]
        await run.reserve([turn.call for turn in turns if turn.seat.adapter != EXTERNAL])
        taken = await run.together(run.step(turn.key, PlanTurn, turn.take) for turn in turns)
        board.turns += taken
        board.lookups += [lookup for turn in turns for lookup in turn.lookups]
        if any(each.work for each in taken):
            return


def reopening(history: History) -> Resumed:
    """How a run goes on. One that ended short of a reply asks again for it, and for no other."""
    if not (history.ended and history.ended.status in ("partial", "failed")):
        return Resumed()
    board = board_of(history)
    stale = [turn_key(board.brief, t.stage, t.round, t.seat) for t in board.missing]
    stale += [keys.reviewed(turn.round) for turn in board.missing if turn.stage == "review"]
    return Resumed(superseded=keys.all_within(history.keys, *stale))


def check(history: History, awaited: Awaited, text: str) -> None:
    board = board_of(history)
    for stage, seats in board.brief.cast.items():
        for seat in seats:
            if (stage, seat.label) == (awaited.stage, awaited.seat):
                read(board, stage, seat.lab, text)
