"""Checks a seat's reply in each stage against the board, and makes it the seat's work."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import takewhile
from typing import TypeVar

from ...models.base import clip, one_line
from ...models.plan.work import (
    AcceptanceTest,
    LedgerLine,
    Objection,
    Part,
    PlanStage,
    Post,
    Question,
    Reply,
    Work,
)
from ..replies.json_reply import Unreadable, read_json
from ..replies.loose_fields import NOTHING
from ..replies.thinking import without_thinking
from .available_tools import strangers
from .board import Board
from .forms import (
    ChecksForm,
    CriteriaForm,
    FlawForm,
    HandoffForm,
    PostsForm,
    ProposalsForm,
    QuestionsForm,
    RepliesForm,
    read_listing,
)
from .paths import without_folders

MAX_CRITERIA = 12
MAX_FLAWS = 3
DESIGN_FLAW = "Design flaw"
"""Stands for the criterion in an objection that no criterion foresaw."""
PROBLEM_CHARS = 600

T = TypeVar("T")

_LEDGER_HEADING = re.compile(r"^[#* ]+.{0,20}ledger\W*$", re.I | re.M)
_LEDGER_LINE = re.compile(r"^[ \t>|*_`+\d.)\[-]{0,12}(P\d+)(?![^\W_])(.*)$", re.I)
# A reason goes on in lines that are indented or plain, unless one is another proposal's item.
_RUNS_ON = re.compile(r"(?!\s*(?:[-*+|]|\d+[.)])[ *_`\[]*P\d)(?:\s+\S|[^\s#|>*+-])", re.I)
_FATE = r"[-:|(\u2013\u2014][ *_`]{0,9}(accepted|cut)(?![^\W_])"
# A title may begin with either word, as in "P1 (Cut latency): accepted".
_FATES = (
    re.compile(rf"{_FATE}(?=[ *_`]{{0,9}}(?:[:|(),.;\u2013\u2014]|- |$))", re.I),
    re.compile(_FATE, re.I),
)


class Flawed(Unreadable):
    """Worth asking again for, but `work` can be used if nothing better comes."""

    def __init__(self, problems: Sequence[str], work: Work) -> None:
        super().__init__(clip("; ".join(problems), PROBLEM_CHARS))
        self.work = work


def read(board: Board, stage: PlanStage, lab: str, text: str) -> Work:
    """Raises Unreadable, or Flawed, with a reason that the seat can act on."""
    problems: list[str] = []
    work = _READERS[stage](board, lab, without_folders(text, board.brief.folders), problems)
    if problems:
        raise Flawed(problems, work)
    return work


def _questions(board: Board, lab: str, text: str, problems: list[str]) -> Work:
    asked = _at_most(
        read_listing(text, QuestionsForm).questions, board.brief.max_questions, problems
    )
    return Work(questions=tuple(Question(**question.model_dump()) for question in asked))


def _criteria(board: Board, lab: str, text: str, problems: list[str]) -> Work:
    distinct = list(dict.fromkeys(map(one_line, read_listing(text, CriteriaForm).criteria)))
    return Work(criteria=tuple(_at_most(distinct, MAX_CRITERIA, problems)))


def _skeleton(board: Board, lab: str, text: str, problems: list[str]) -> Work:
    return Work(text=_page(text))


def _proposals(board: Board, lab: str, text: str, problems: list[str]) -> Work:
    parts = _at_most(read_listing(text, ProposalsForm).proposals, board.brief.parts, problems)
    return Work(parts=tuple(Part(**part.model_dump()) for part in parts))


def _posts(board: Board, lab: str, text: str, problems: list[str]) -> Work:
    every = [proposal.id for proposal in board.tabled]
    others = [proposal.id for proposal in board.tabled if proposal.lab != lab]
    posts: dict[str, Post] = {}
    for post in read_listing(text, PostsForm).posts:
        on = _id(post.on, others)
        partner = _id(post.merge_with, every) if post.stance == "merge" else None
        if on is None or on in posts:
            problems.append(f"post once on each of {', '.join(others)}, not {clip(post.on, 20)!r}")
        elif post.stance == "merge" and partner in (None, on):
            problems.append(f"the merge on {on} needs another proposal's id as merge_with")
        else:
            posts[on] = Post(by=lab, on=on, stance=post.stance, text=post.text, merge_with=partner)
    if not posts:
        raise Unreadable(problems[0] if problems else f"post on {', '.join(others)}")
    return Work(posts=tuple(posts.values()))


def _replies(board: Board, lab: str, text: str, problems: list[str]) -> Work:
    every = [proposal.id for proposal in board.tabled]
    own = [proposal.id for proposal in board.tabled if proposal.lab == lab]
    replies: dict[str, Reply] = {}
    for reply in read_listing(text, RepliesForm).replies:
        id_ = _id(reply.id, own)
        named = reply.replaced_by if reply.action == "withdraw" else ""
        heir = _id(named, set(every) - {id_})
        if id_ is None or id_ in replies:
            problems.append(f"reply once for each of {', '.join(own)}, not {clip(reply.id, 20)!r}")
        elif reply.action == "amend" and not reply.text:
            problems.append(f"the amendment of {id_} needs its text")
        else:
            if named and not heir:
                problems.append(f"replaced_by of {id_} is not another proposal's id")
            replies[id_] = Reply(id=id_, action=reply.action, text=reply.text, replaced_by=heir)
    if silent := [id_ for id_ in own if id_ not in replies]:
        problems.append(f"there is no reply for {', '.join(silent)}")
    if not replies:
        raise Unreadable("; ".join(problems[-3:]))
    return Work(replies=tuple(replies.values()))


def _draft(board: Board, lab: str, text: str, problems: list[str]) -> Work:
    page, ids = _page(text), [proposal.id for proposal in board.surviving]
    ledger = {line.id: line for line in _ledger(page) if line.id in ids}
    if lost := [id_ for id_ in ids if id_ not in ledger]:
        problems.append(f"the scope ledger does not mark {', '.join(lost)} as accepted or cut")
    return Work(text=page, ledger=tuple(ledger.values()))


def _ledger(page: str) -> Iterator[LedgerLine]:
    lines = _LEDGER_HEADING.split(page)[-1].splitlines()
    for at, line in enumerate(lines, 1):
        if opened := _ledger_line(line):
            more = takewhile(_runs_on, lines[at:])
            yield opened.model_copy(update={"note": one_line(" ".join([opened.note, *more]))})


def _runs_on(text: str) -> bool:
    return bool(_RUNS_ON.match(text)) and not _ledger_line(text)


def _ledger_line(text: str) -> LedgerLine | None:
    line = _LEDGER_LINE.match(text)
    rest = f":{line[2].rstrip()}" if line else ""
    if not (line and (fate := _FATES[0].search(rest) or _FATES[1].search(rest))):
        return None
    status = "cut" if fate[1].lower() == "cut" else "accepted"
    note = rest[fate.end() :].lstrip(" *_):|.,;\u2013\u2014-").rstrip(" |")
    return LedgerLine(id=line[1].upper(), status=status, note=note)


def _review(board: Board, lab: str, text: str, problems: list[str]) -> Work:
    criteria = board.criteria
    by_text = {criterion.casefold(): id_ for id_, criterion in criteria.items()}
    graded: set[str | None] = set()
    objections: dict[str, Objection] = {}
    review = read_listing(text, ChecksForm)
    for check in review.checks:
        id_ = by_text.get(check.criterion.casefold()) or _id(check.criterion, criteria)
        if check.met is not None:
            graded.add(id_)
        if check.met is False:
            # An objection counts even if it is to something that the criteria left out.
            name = criteria[id_] if id_ else check.criterion
            objection = Objection(criterion=name, problem=check.problem, fix=check.fix)
            objections.setdefault(name, objection)
    if skipped := [id_ for id_ in criteria if id_ not in graded]:
        problems.append(f"there is no check for {', '.join(skipped)}, with met true or false")
    raised = [*objections.values(), *_design_flaws(review.flaws, problems)]
    if problems and not raised:
        raise Unreadable(problems[0])  # Half a review may object, but it cannot sign off.
    return Work(objections=tuple(raised))


def _design_flaws(flaws: list[FlawForm], problems: list[str]) -> list[Objection]:
    found = [flaw for flaw in flaws if flaw.problem.casefold().rstrip(".") not in NOTHING]
    return [
        Objection(criterion=DESIGN_FLAW, problem=flaw.problem, fix=flaw.fix)
        for flaw in _at_most(found, MAX_FLAWS, problems)
    ]


def _handoff(board: Board, lab: str, text: str, problems: list[str]) -> Work:
    handoff, tools = read_json(text, HandoffForm), board.brief.tools
    tests = [AcceptanceTest(**test.model_dump()) for test in handoff.tests]
    if tools and (foreign := [name for test in tests for name in strangers(test, tools)]):
        tests = [test for test in tests if not strangers(test, tools)]
        problems.append(
            f"a test that names {clip(', '.join(dict.fromkeys(foreign)), 100)} cannot be used: "
            f"the available tools are {', '.join(tools)}"
        )
    if not tests:
        raise Unreadable(problems[0])
    return Work(text=handoff.summary, steps=tuple(handoff.steps), tests=tuple(tests))


_READERS: dict[PlanStage, Callable[[Board, str, str, list[str]], Work]] = {
    "questions": _questions,
    "criteria": _criteria,
    "skeleton": _skeleton,
    "proposals": _proposals,
    "debate": _posts,
    "replies": _replies,
    "build": _draft,
    "review": _review,
    "revise": _draft,
    "handoff": _handoff,
}


def _page(text: str) -> str:
    page = without_thinking(text).strip()
    if wrapped := re.fullmatch(r"(`{3,})(?:markdown|md)\s*\n(.*)\n\1", page, re.DOTALL):
        page = wrapped[2].strip()
    if not page:
        raise Unreadable("the reply is empty")
    return page


def _at_most(items: list[T], most: int, problems: list[str]) -> list[T]:
    if len(items) > most:
        problems.append(f"the list has {len(items)} entries, and only {most} can be used")
    return items[:most]


def _id(written: str, known: Collection[str]) -> str | None:
    """P2, from "P2", "p2: The store", "Proposal P2" or 2."""
    found = re.match(r"\W{0,3}(?:(?:PROPOSAL|CRITERION)\W{1,3})?([A-Z]\d+\b|\d+$)", written.upper())
    return next((id_ for id_ in known if found and found[1] in (id_, id_[1:])), None)
