"""Renders a plan's journal as its report."""

from collections import Counter

from ...models.base import plural
from ...models.call import reason_words
from ...models.journal.events import Ended, PlanTurn
from ...models.journal.history import History
from ...models.plan.report import (
    CriticVerdict,
    Critique,
    Debate,
    Dropout,
    Failure,
    LabScore,
    Report,
    Scoreboard,
    ScoreRow,
    Tokens,
)
from ...models.plan.work import Proposal
from ..render.outcome import status_of, totals_of, why_unfinished
from .board import Board, stage_name


def finished(ending: Ended | None) -> bool:
    return ending is not None and ending.status in ("complete", "partial")


def report_of(history: History, board: Board, ending: Ended | None) -> Report:
    totals, verdicts = totals_of(history), board.verdicts
    passed = board.passed and finished(ending)
    asks = "questions" in board.brief.cast
    return Report(
        runId=history.run_id,
        chain=board.brief.chain,
        passed=passed,
        headline=headline(board, ending),
        maxUsd=history.max_usd,
        criteria=list(board.criteria.values()),
        questions=list(board.work("questions").questions) if asks else None,
        proposals=board.proposals,
        dropouts=[
            Dropout(
                lab=turn.lab,
                model=turn.model,
                stage=stage_name(turn.stage, turn.round),
                reason=f"{reason_words(turn.fault.reason)}: {turn.fault.message}",
            )
            for turn in board.turns
            if turn.fault
        ],
        debate=Debate(posts=board.posts, replies=list(board.replies.values())),
        signoff=[
            _verdict(seat.adapter, verdicts[seat.lab])
            for seat in board.brief.cast.get("review", ())
            if seat.lab in verdicts
        ],
        lastCritique=Critique(
            meets=board.passed,
            failures=[Failure(criterion=o.criterion, lab=lab) for lab, o in board.objections],
        ),
        scoreboard=_scoreboard(board),
        totals=Tokens(
            input=totals.input_tokens,
            output=totals.output_tokens,
            total=totals.input_tokens + totals.output_tokens,
            usd=totals.usd,
            unpriced=totals.unpriced,
        ),
    )


def headline(board: Board, ending: Ended | None) -> str:
    return f"{answer(board, ending)} {shrinkage(board)}".rstrip()


def answer(board: Board, ending: Ended | None) -> str:
    if not finished(ending):
        return f"No plan yet: {why_unfinished(status_of(ending))}."
    if board.brief.outline_only:
        return "An outline only: nothing was proposed or reviewed."
    rounds = plural(board.reviewed.round if board.reviewed else 0, "round")
    return (
        f"{'Passed' if board.passed else 'Not passed'} after {rounds} of review: {_signed(board)}."
    )


def shrinkage(board: Board) -> str:
    stages: dict[str, list[str]] = {}
    for turn in board.dropouts:
        stages.setdefault(turn.lab, []).append(stage_name(turn.stage, turn.round))
    lost = "; ".join(f"{lab} dropped out of {', '.join(each)}" for lab, each in stages.items())
    return lost and f"The panel shrank: {lost}."


def _signed(board: Board) -> str:
    """The draft's author is counted apart, since its approval of its own work tells little."""
    did = {seat.lab: _did(board.verdicts.get(seat.lab)) for seat in board.brief.cast["review"]}
    own, counts = did.pop(board.author or "", None), Counter(did.values())
    parts = [f"{counts['signed off']} of {plural(len(did), 'critic')} signed off"] if did else []
    parts += [f"{counts[act]} {act}" for act in ("objected", "abstained") if counts[act]]
    return ", ".join(
        [*parts, *([f"{'and ' if did else ''}the draft's author {own}"] if own else [])]
    )


def _did(review: PlanTurn | None) -> str:
    if review is None or review.work is None:
        return "abstained"
    return "objected" if review.work.objections else "signed off"


def _verdict(provider: str, turn: PlanTurn) -> CriticVerdict:
    work = turn.work
    return CriticVerdict(
        provider=provider,
        model=turn.model,
        lab=turn.lab,
        signedOff=not work.objections if work else None,
        objections=list(work.objections) if work else None,
    )


def _scoreboard(board: Board) -> Scoreboard:
    rows = [_row(board, proposal) for proposal in board.proposals]
    labs: list[LabScore] = []
    for seat in board.brief.cast.get("proposals", ()):
        fates = Counter(row.status for row in rows if row.lab == seat.lab)
        labs.append(
            LabScore(
                lab=seat.lab,
                model=board.model_of(seat),
                proposed=fates.total(),
                accepted=fates["accepted"],
                cut=fates["cut"],
                withdrawn=fates["withdrawn"],
                unaccounted=fates["unaccounted"],
                built=None,
            )
        )
    return Scoreboard(rows=rows, labs=labs)


def _row(board: Board, p: Proposal) -> ScoreRow:
    line = next((line for line in board.draft.ledger if line.id == p.id), None)
    heir = f"in favour of {p.replaced_by}" if p.replaced_by else ""
    return ScoreRow(
        id=p.id,
        lab=p.lab,
        model=p.model,
        title=p.title,
        status="withdrawn" if p.withdrawn else line.status if line else "unaccounted",
        note=line.note if line else heir,
    )
