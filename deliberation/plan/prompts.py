"""What each seat is shown in each stage."""

import re
from collections.abc import Iterable, Sequence

from ...models.base import paragraphs
from ...models.call import Prompt
from ...models.plan.work import PANEL_STAGES, PlanBrief, PlanStage, Proposal
from ...models.seat import Seat
from ..evidence.prompts import has_tools
from ..prompting.anonymity import anonymise
from ..prompting.caching import marked
from ..prompting.templates import excerpt, fill, material, placeholders, rotated, templates_of
from ..runtime.calls import prompt_for, shape_of
from ..runtime.recall import earlier_decisions
from .board import Board
from .evidence import found, marks_on, project_parts
from .forms import SHAPES
from .stage_replies import MAX_CRITERIA

PROPOSAL_BYTES = 5_000
"""The most that is passed on of one proposal. A draft is always passed on whole."""
REMARK_BYTES = 1_200
"""Likewise of a question, a criterion, a post, a reply or an objection."""
SKELETON_BYTES = 12_000


def stage_prompt(board: Board, stage: PlanStage, seat: Seat) -> Prompt:
    """What stays the same across stages comes first, so that a provider can cache it."""
    brief = board.brief
    template = templates_of(brief)[stage]
    values = {name: _value(board, stage, seat, name) for name in placeholders(template)}
    prompt = prompt_for(
        seat,
        fill(template, **values),
        in_role=stage in PANEL_STAGES,
        working_directory=brief.working_directory,
        images=brief.project.attached.images if brief.project else (),
    )
    start = paragraphs(_task(board), *project_parts(brief, seat))
    if prompt.text.startswith(start) and _starts_alike_elsewhere(brief, stage, seat):
        prompt = marked(prompt, len(start))
    # A seat that is held to the stage's JSON could not ask for a file.
    return prompt if has_tools(brief, seat) else in_form(prompt, stage)


def _starts_alike_elsewhere(brief: PlanBrief, stage: PlanStage, seat: Seat) -> bool:
    """Whether the seat has another stage with the same system prompt and task."""
    if stage == "questions":
        return False  # The answers become part of the task.
    return any(
        seat in (seats if other in PANEL_STAGES else seats[:1])
        and (not seat.role_text or (other in PANEL_STAGES) == (stage in PANEL_STAGES))
        for other, seats in brief.cast.items()
        if other not in (stage, "questions")
    )


def in_form(prompt: Prompt, stage: PlanStage) -> Prompt:
    if (kind := SHAPES.get(stage)) is None:
        return prompt
    return prompt.model_copy(update={"form": "json", "shape": shape_of(kind)})


def questions_prompt(board: Board) -> str:
    return fill(templates_of(board.brief)["answers"], questions=_questions(board))


def _value(board: Board, stage: PlanStage, seat: Seat, name: str) -> object:
    brief, templates = board.brief, templates_of(board.brief)
    # So that nothing is first for every reader.
    turn = brief.cast[stage].index(seat) if stage in PANEL_STAGES else 0
    match name:
        case "task":
            return paragraphs(_task(board), *project_parts(brief, seat), found(board, stage))
        case "advice":
            return earlier_decisions(templates, board.follows, board.advice)
        case "most":
            return {"questions": brief.max_questions, "proposals": brief.parts}.get(
                stage, MAX_CRITERIA
            )
        case "criteria":
            lines = [f"{id_}: {text}" for id_, text in board.criteria.items()]
            return material("criteria", _remarks(rotated(lines, turn)))
        case "skeleton":
            return material("skeleton", excerpt(board.work("skeleton").text, SKELETON_BYTES))
        case "own":
            return _proposals(board, [p for p in board.tabled if p.lab == seat.lab], stage)
        case "others":
            others = [p for p in board.tabled if p.lab != seat.lab]
            return _proposals(board, rotated(others, turn), "debate")
        case "proposals":
            return _proposals(board, board.surviving, stage)
        case "ledger":
            ids = ", ".join(proposal.id for proposal in board.surviving)
            return ids and fill(templates["ledger"], ids=ids)
        case "draft":
            return _cited(board, "draft", board.draft.text)
        case "objections":
            lines = [
                f"- {o.criterion} Problem: {o.problem} Fix: {o.fix}" for _, o in board.objections
            ]
            return _cited(board, "objections", _remarks(lines))
        case _:
            tools = material("available tools", "\n".join(brief.tools))
            return tools and fill(templates["tools"], tools=tools)


def _cited(board: Board, name: str, text: str) -> str:
    """The marks stand outside the text's fence, where its author cannot have written them."""
    checked = material(f"citations in {name}, as checked", marks_on(text, board.citations))
    return "\n".join(filter(None, [material(name, text), checked]))


def _task(board: Board) -> str:
    templates, asked = templates_of(board.brief), material("questions", _questions(board))
    answers = material("the user's answers", board.answers)
    return fill(
        templates["task"],
        task=board.brief.task,
        answers=asked and fill(templates["answered"], questions=asked, answers=answers),
    )


def _questions(board: Board) -> str:
    return _remarks(
        f"{n}. {q.question}"
        + (f"\n   Why: {q.why}" if q.why else "")
        + f"\n   Default: {q.default}"
        for n, q in enumerate(board.work("questions").questions, 1)
    )


def _proposals(board: Board, proposals: Sequence[Proposal], stage: PlanStage) -> str:
    """With what was said of each, except in the debate itself, where all post at once."""
    blocks: list[str] = []
    for p in proposals:
        fields = (
            f"Title: {p.title}\nServes: {p.serves}\nWhat: {p.what}\nWhy: {p.why}\nHow: {p.how}\n"
            f"Acceptance test: {p.acceptance_test}"
        )
        said = _remarks(_discussion(board, p.id)) if stage != "debate" else ""
        text = f"{excerpt(fields, PROPOSAL_BYTES)}\n{said}".strip()
        blocks.append(_cited(board, p.id, _nameless(board, text)))
    return "\n".join(blocks)


def _discussion(board: Board, id_: str) -> Iterable[str]:
    for post in board.posts:
        if post.on == id_:
            partner = f" with {post.merge_with}" if post.merge_with else ""
            yield f"Another lab ({post.stance}{partner}): {post.text}"
    if reply := board.replies.get(id_):
        # A proposal that is shown although its author withdrew it has nothing left to replace it.
        action = "keep" if reply.action == "withdraw" else reply.action
        yield f"Its author ({action}): {reply.text}"


def _remarks(lines: Iterable[str]) -> str:
    return "\n".join(excerpt(line, REMARK_BYTES) for line in lines)


def _nameless(board: Board, text: str) -> str:
    """Models also number their own proposals after themselves, as in DEEPSEEK-1."""
    seats, task = board.brief.seats, board.brief.task
    names = {name.upper() for seat in seats for name in (seat.lab, seat.label, _family(seat))}
    tags = "|".join(re.escape(n) for n in sorted(names) if n and f"{n}-" not in task.upper())
    untagged = re.sub(rf"(?i)\b(?:{tags})-\d+\b(?![.-]\w)", "[a proposal]", text) if tags else text
    return anonymise(untagged, seats, task)


def _family(seat: Seat) -> str:
    """claude, of anthropic/claude-sonnet-4."""
    return re.split(r"[^A-Za-z]", (seat.model or "").rpartition("/")[2])[0]
