"""BOARD.md, deliverable.md and HANDOFF.md. What a model wrote is always quoted or escaped."""

import re
from collections.abc import Sequence

from ...models.base import clip, one_line
from ...models.journal.events import Ended, PlanTurn
from ...models.journal.history import History
from ...models.plan.report import Report
from ...models.plan.work import AcceptanceTest, Objection, Proposal, Work
from ..render.cost import cost_section
from ..render.markdown import (
    bullets,
    document,
    fenced,
    inline,
    page,
    passage,
    quoted,
    section,
    table,
)
from ..render.opening import opening, warning_list
from ..render.outcome import status_of
from .account import account_of, false_quotes, warnings
from .board import Board
from .paths import without_folders, without_paths


def board_page(history: History, board: Board, report: Report, ending: Ended | None) -> str:
    """What a reviewer needs comes first; the argument follows."""
    brief = board.brief
    dropouts = (f"**{inline(d.lab)}**, {d.stage}: {inline(d.reason)}" for d in report.dropouts)
    skeleton, draft = board.work("skeleton").text, board.draft.text
    return page(
        _opening(history, board, ending),
        f"Chain: {inline(brief.chain)}.",
        section("Open objections", _objections(board.objections)),
        section("Dropouts", bullets(dropouts)),
        section("Scoreboard", *_scoreboard(report)),
        cost_section(history),
        section("Task", passage(brief.task), _precedents(history, board)),
        _questions(board),
        section("Criteria", _criteria(board)),
        section("Skeleton", skeleton and quoted(skeleton)),
        section("Proposals", *(_proposal(board, proposal) for proposal in report.proposals)),
        section("Reviews", bullets(_review(t) for t in board.turns if t.stage == "review")),
        section("Evidence", *_evidence(board)),
        section("Last draft", draft and quoted(draft)),
    )


def deliverable_page(board: Board, report: Report) -> str:
    """moot's words come first, and end at the rule."""
    demo = "Stand-in seats took part, so this is a demonstration." if board.brief.stand_in else ""
    return page(
        f"**{inline(report.headline)}** Run `{report.runId}`; BOARD.md has the argument.",
        demo,
        warning_list(false_quotes(board)),
        _objections(board.objections),
        "---",
        document(board.draft.text),
    )


def handoff_page(
    history: History, board: Board, report: Report, handoff: Work, ending: Ended | None
) -> str:
    tools = ", ".join(board.brief.tools)
    return page(
        f"# Handoff: {inline(title_of(board.brief.task))}",
        f"**{inline(report.headline)}** The plan is deliverable.md.",
        _warnings(history, board, ending),
        passage(handoff.text),
        section("Open objections", _objections(board.objections)),
        _questions(board),
        section("Steps", "\n".join(_step(n, step) for n, step in enumerate(handoff.steps, 1))),
        section(
            "Acceptance tests",
            tools and f"Each was checked against the available tools: {inline(tools)}.",
            *(_test(n, test) for n, test in enumerate(handoff.tests, 1)),
        ),
        section("Criteria", _criteria(board)),
    )


def title_of(task: str) -> str:
    first = re.sub(r"^\s*#+(?:\s|$)", "", task.partition("\n")[0])
    return clip(one_line(first) or one_line(task), 150)


def _opening(history: History, board: Board, ending: Ended | None) -> str:
    """A path in a caveat is this machine's. In the task or an objection, it may be /api/users."""
    account, folders = account_of(history, ending), board.brief.folders
    cleaned = {
        "caveats": [without_paths(each, folders) for each in account.caveats],
        "next_steps": [without_paths(each, folders) for each in account.next_steps],
    }
    text = opening(history, account.model_copy(update=cleaned), status_of(ending))
    return without_folders(text, folders)


def _warnings(history: History, board: Board, ending: Ended | None) -> str:
    folders = board.brief.folders
    return warning_list(without_paths(each, folders) for each in warnings(history, board, ending))


def _objections(objections: Sequence[tuple[str, Objection]]) -> str:
    return bullets(f"**{inline(lab)}** objects: {_objection(each)}" for lab, each in objections)


def _objection(objection: Objection) -> str:
    fix = objection.fix and f" Fix: {objection.fix}"
    return inline(f'"{objection.criterion}" {objection.problem}{fix}')


def _scoreboard(report: Report) -> list[str]:
    if not report.proposals:
        return []
    labs = (
        [inline(s.lab), *map(str, (s.proposed, s.accepted, s.cut, s.withdrawn, s.unaccounted))]
        for s in report.scoreboard.labs
    )
    rows = (
        [row.id, inline(row.title), inline(row.lab), row.status, inline(row.note)]
        for row in report.scoreboard.rows
    )
    return [
        table(["Lab", "Proposed", "Accepted", "Cut", "Withdrawn", "Unaccounted"], labs),
        table(["Id", "Proposal", "Lab", "Fate", "Why"], rows),
    ]


def _evidence(board: Board) -> list[str]:
    """What was asked of the project. The answers are left out, since the folder is passed on."""
    asked = dict.fromkeys(
        f"{lookup.request.label}{' (refused)' if lookup.refused else ''}"
        for lookup in board.lookups
    )
    lists = {"Looked up": asked, "Cited": map(str, board.citations)}
    folders = board.brief.folders
    return [
        section(title, bullets(inline(without_folders(line, folders)) for line in lines), level=3)
        for title, lines in lists.items()
    ]


def _precedents(history: History, board: Board) -> str:
    lines = bullets(
        f"{inline(p.id)}: {inline(title_of(without_folders(p.question, board.brief.folders)))}"
        for p in history.precedents
    )
    return lines and f"Earlier decisions, as advice:\n\n{lines}"


def _questions(board: Board) -> str:
    asked = bullets(
        inline(f"{q.question} {q.why} Default: {q.default}")
        for q in board.work("questions").questions
    )
    if board.answers:
        return section("Questions", asked, "The user answered:", passage(board.answers))
    taken = asked and not board.brief.attended
    return section("Questions", asked, "The defaults were taken." if taken else "")


def _criteria(board: Board) -> str:
    return bullets(f"{id_}: {inline(text)}" for id_, text in board.criteria.items())


def _proposal(board: Board, p: Proposal) -> str:
    fields = {"Serves": p.serves, "What": p.what, "Why": p.why, "How": p.how}
    fields["Acceptance test"] = p.acceptance_test
    said = [
        f"**{inline(post.by)}**, {post.stance}"
        f"{f' with {post.merge_with}' if post.merge_with else ''}: {inline(post.text)}"
        for post in board.posts
        if post.on == p.id
    ]
    if reply := board.replies.get(p.id):
        heir = f" in favour of {reply.replaced_by}" if reply.replaced_by else ""
        said.append(f"**The author**, {reply.action}{heir}: {inline(reply.text)}")
        if reply.action == "withdraw" and not p.withdrawn:
            said.append("It stands, because what it gave way to had given way to it.")
    return section(
        f"{p.id}: {inline(p.title)}",
        inline(f"By {p.lab}{f' ({p.model})' if p.model else ''}."),
        *(passage(f"{name}: {text}") for name, text in fields.items() if text),
        bullets(said),
        level=3,
    )


def _review(turn: PlanTurn) -> str:
    who = f"Round {turn.round}: **{inline(turn.lab)}**"
    if turn.work is None:
        return f"{who} abstained."
    lines = [f"\n  - {_objection(objection)}" for objection in turn.work.objections]
    return f"{who} objected.{''.join(lines)}" if lines else f"{who} signed off."


def _step(number: int, step: str) -> str:
    label = f"{number}. "
    text = quoted(step) if "\n" in step else inline(step)
    return label + text.replace("\n", "\n" + " " * len(label))


def _test(number: int, test: AcceptanceTest) -> str:
    tool = f" ({inline(test.tool)})" if test.tool else ""
    command = test.command and fenced(test.command)
    return section(f"Test {number}{tool}", passage(test.check), command, level=3)
