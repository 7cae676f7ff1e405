"""A mock seat's replies in a plan, which show each turn that a real run can take.

Like a model, it has only its prompt to go on. The three models of the chain mock-budget each
propose another part, so that one is kept, one amended and one withdrawn, and mock-a objects to
the first draft.
"""

import re

from ...models.call import Prompt

_KEPT, _AMENDED, _MERGED = "Thin first slice", "Staged rollout", "Walking skeleton"
_PARTS = {
    "mock-a": (_KEPT, "The smallest version that works from end to end."),
    "mock-b": (_AMENDED, "A release to a few users first, behind a switch."),
    "mock-c": (_MERGED, "Every layer wired together before any is finished."),
}
_OBJECTOR = "mock-a"
_UNDOABLE = "The plan says how to undo the change."
_WAY_BACK = "## Way back\n\nTurn the switch off."
_LEDGER = "## Scope ledger"
_PROPOSAL = re.compile(r'<material name="(P\d+)">\nTitle: (.*)\n.*\nWhat: (.*)')


def canned_json(prompt: Prompt) -> object | None:
    """None unless the prompt asks for the shape of one of a plan's stages."""
    text, model = prompt.text, prompt.model or ""
    title, what = _PARTS.get(model, _PARTS["mock-a"])
    match (prompt.shape or {}).get("required"):
        case ["questions"]:
            question = {"question": "Is there existing data to keep?", "default": "No."}
            return {"questions": [question | {"why": "It would add a migration."}]}
        case ["criteria"]:
            return {"criteria": ["Each step can be checked on its own.", _UNDOABLE]}
        case ["proposals"]:
            part = {"title": title, "serves": "C1", "what": what, "why": "Faults show early."}
            return {"proposals": [part | {"how": "In one change.", "acceptance_test": "It runs."}]}
        case ["posts"]:
            others = _under(text, "The other labs' proposals") or {
                id_: other for id_, other in _titles(text).items() if other != title
            }
            return {"posts": [{"on": id_, **_post(text, other)} for id_, other in others.items()]}
        case ["replies"]:
            own = _under(text, "Your own proposals") or [_id_of(text, title)]
            return {"replies": [{"id": id_, **_reply(text, title)} for id_ in own]}
        case ["checks"]:
            return {"checks": _checks(text, strict=model == _OBJECTOR)}
        case ["summary", "steps", "tests"]:
            tool = _material(text, "available tools").partition("\n")[0]
            return {
                "summary": "A canned handoff from a mock seat.",
                "steps": ["Build the first version.", "Release it behind a switch."],
                "tests": [{"check": "Turning the switch off undoes the change.", "tool": tool}],
            }
        case _:
            return None


def canned_page(text: str) -> str | None:
    """None unless a plan's skeleton or draft is asked for.

    Users may reword the templates, so what a prompt shows counts before what it says.
    """
    if _material(text, "objections"):
        parts, heading, ledger = _material(text, "draft").partition(f"\n\n{_LEDGER}")
        return f"{parts}\n\n{_WAY_BACK}{heading}{ledger}"
    if _PROPOSAL.search(text) or "\nStage: build." in text:
        return _draft(text)
    return "- First version\n- Release\n- Way back" if "\nStage: skeleton." in text else None


def _material(text: str, name: str) -> str:
    return text.partition(f'<material name="{name}">\n')[2].partition("\n</material>")[0]


def _titles(text: str) -> dict[str, str]:
    """The titles of the proposals that a text shows, by id."""
    return {id_: title for id_, title, _ in sorted(_PROPOSAL.findall(text))}


def _under(text: str, heading: str) -> dict[str, str]:
    """Empty if a user's template lacks the heading. The seat then goes by its own title."""
    return _titles(text.partition(heading)[2])


def _id_of(text: str, title: str) -> str | None:
    return next((id_ for id_, shown in _titles(text).items() if shown == title), None)


def _post(text: str, title: str) -> dict[str, str]:
    if title == _AMENDED:
        return {"stance": "object", "text": "It does not say how few."}
    if title == _MERGED and (kept := _id_of(text, _KEPT)):
        return {"stance": "merge", "merge_with": kept, "text": "These are one idea."}
    return {"stance": "support", "text": "It is the cheapest way to learn."}


def _reply(text: str, title: str) -> dict[str, str]:
    if title == _AMENDED:
        return {"action": "amend", "text": "Start with one user in twenty."}
    if title == _MERGED and (kept := _id_of(text, _KEPT)):
        return {"action": "withdraw", "replaced_by": kept, "text": "The other covers it."}
    return {"action": "keep", "text": "Nobody objected."}


def _checks(text: str, *, strict: bool) -> list[dict[str, object]]:
    criteria = sorted(re.findall(r"(?m)^(C\d+): (.*)", _material(text, "criteria")))
    lacking = strict and _WAY_BACK not in _material(text, "draft")
    objection = {"met": False, "problem": "It has no way back.", "fix": "Add one."}
    return [
        {"criterion": id_, **(objection if lacking and wording == _UNDOABLE else {"met": True})}
        for id_, wording in criteria
    ]


def _draft(text: str) -> str:
    proposals = _PROPOSAL.findall(text)
    parts = [f"## {title}\n\n{what}" for _, title, what in proposals]
    lines = "\n".join(f"- {id_}: accepted - it is a step above" for id_, _, _ in proposals)
    ledger = [f"{_LEDGER}\n\n{lines}"] if lines else []
    return "\n\n".join(["# A canned plan from a mock seat", *parts, *ledger])
