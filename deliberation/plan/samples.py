"""The canned replies of mock seats, which show each turn that a real run can take."""

from ...models.plan.work import PlanStage
from ...models.seat import Seat
from .board import Board

_PARTS = (
    ("Thin first slice", "The smallest version that works from end to end."),
    ("Staged rollout", "A release to a few users first, behind a switch."),
    ("Walking skeleton", "Every layer wired together before any is finished."),
)
_WAY_BACK = "The plan says how to undo the change."


def sample(board: Board, stage: PlanStage, seat: Seat) -> object:
    place = board.brief.cast[stage].index(seat)
    match stage:
        case "questions":
            question = {"question": "Is there existing data to keep?", "default": "No."}
            return {"questions": [question | {"why": "It would add a migration."}]}
        case "criteria":
            return {"criteria": ["Each step can be checked on its own.", _WAY_BACK]}
        case "skeleton":
            return "- First version\n- Release\n- Way back"
        case "proposals":
            title, what = _PARTS[place % len(_PARTS)]
            part = {"title": title, "serves": "C1", "what": what, "why": "Faults show early."}
            return {"proposals": [part | {"how": "In one change.", "acceptance_test": "It runs."}]}
        case "debate":
            others = [p for p in board.tabled if p.lab != seat.lab]
            return {"posts": [{"on": p.id, **_post(board, p.title)} for p in others]}
        case "replies":
            own = [p for p in board.tabled if p.lab == seat.lab]
            return {"replies": [{"id": p.id, **_reply(board, p.title)} for p in own]}
        case "build" | "revise":
            return _draft(board, revised=stage == "revise")
        case "review":
            lacking = place == 0 and not board.draft_round and board.brief.max_rounds > 1
            objection = {"met": False, "problem": "It has no way back.", "fix": "Add one."}
            return {
                "checks": [
                    {"criterion": id_, **(objection if lacking and id_ == "C2" else {"met": True})}
                    for id_ in board.criteria
                ]
            }
        case "handoff":
            tool = next(iter(board.brief.tools), "")
            return {
                "summary": "A canned handoff from a mock seat.",
                "steps": ["Build the first version.", "Release it behind a switch."],
                "tests": [{"check": "Turning the switch off undoes the change.", "tool": tool}],
            }


def _first(board: Board) -> str | None:
    return next((p.id for p in board.tabled if p.title == _PARTS[0][0]), None)


def _post(board: Board, title: str) -> dict[str, str]:
    if title == _PARTS[1][0]:
        return {"stance": "object", "text": "It does not say how few."}
    if title == _PARTS[2][0] and (first := _first(board)):
        return {"stance": "merge", "merge_with": first, "text": "These are one idea."}
    return {"stance": "support", "text": "It is the cheapest way to learn."}


def _reply(board: Board, title: str) -> dict[str, str]:
    if title == _PARTS[1][0]:
        return {"action": "amend", "text": "Start with one user in twenty."}
    if title == _PARTS[2][0] and (first := _first(board)):
        return {"action": "withdraw", "replaced_by": first, "text": "The other covers it."}
    return {"action": "keep", "text": "Nobody objected."}


def _draft(board: Board, revised: bool) -> str:
    parts = [f"## {p.title}\n\n{p.what}" for p in board.surviving]
    way_back = ["## Way back\n\nTurn the switch off."] if revised else []
    lines = "\n".join(f"- {p.id}: accepted - it is a step above" for p in board.surviving)
    ledger = [f"## Scope ledger\n\n{lines}"] if lines else []
    return "\n\n".join(["# A canned plan from a mock seat", *parts, *way_back, *ledger])
