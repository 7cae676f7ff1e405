"""A plan's account: whether it passed, what is still against it, and what to do next."""

from collections.abc import Iterator

from ...models.account import Account
from ...models.base import clip, one_line, plural
from ...models.journal.events import Ended
from ...models.journal.history import History
from ..render.account import REASON_CHARS, completed
from ..render.outcome import status_of, warnings_of
from .board import Board, board_of, stage_name
from .report import answer, finished, shrinkage


def account_of(history: History, ending: Ended | None) -> Account:
    board = board_of(history)
    reviewed = finished(ending) and not board.brief.outline_only
    passed = reviewed and board.passed
    by, reason = _reason(board) if reviewed else ("", "")
    objectors = dict.fromkeys(lab for lab, _ in board.objections)
    demonstration = board.brief.stand_in and "A demonstration, not advice."
    account = Account(
        kind="Plan",
        answer=answer(board, ending),
        reason=clip(one_line(reason), REASON_CHARS),
        reason_by=by,
        caveats=[each for each in (shrinkage(board), demonstration) if each],
        trust="The critics graded it against the criteria, so read those too." if passed else "",
        dissent=f"{', '.join(objectors)} objected." if reviewed and objectors else "",
        next_steps=list(_next_steps(board)) if finished(ending) else [],
        state="passed" if passed else "not passed" if reviewed else "outline",
        tone="good" if passed else "doubtful",
    )
    return completed(account, history, ending, warnings(history, board, ending))


def _reason(board: Board) -> tuple[str, str]:
    if board.objections:
        lab, first = board.objections[0]
        return lab, f'"{first.criterion}" {first.problem}'
    if board.passed:
        return "", "Those who signed off found every criterion met, and no flaw in the design."
    return "", "Too few critics signed off."


def _next_steps(board: Board) -> Iterator[str]:
    if board.brief.outline_only:
        yield "For the whole plan, ask again without `--outline`."
        return
    if board.objections:
        yield f"Settle {plural(len(board.objections), 'open objection')} before you build on it."
    handoff = ", and give HANDOFF.md to whoever does the work" if board.handoff else ""
    yield f"Read the plan in deliverable.md{handoff}."


def warnings(history: History, board: Board, ending: Ended | None) -> list[str]:
    flaws = [
        f"In {stage_name(turn.stage, turn.round)}, {turn.lab} was asked twice, and still "
        f"{turn.flaw}."
        for turn in board.turns
        if turn.flaw
    ]
    return [*warnings_of(history, status_of(ending)), *flaws, *false_quotes(board)]


def false_quotes(board: Board) -> list[str]:
    return [f"The draft cites {each.in_brackets}, but {each.note}." for each in board.refuted]
