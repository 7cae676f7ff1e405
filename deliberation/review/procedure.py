"""The review procedure: find, check, and decide the gate.

1. Every seat reads every part of the change alone, and reports the faults that it finds.
2. The seats check each blocking report that only one of them made. A seat is also asked whether a
   report of its own is one that the repository has dismissed, and about each earlier finding
   that blocks and that it has passed over.
3. A seat whose report another found "real, but not blocking" decides whether it still blocks.

Most reviews need only the first round. questions.py says who is asked what, and turn.py reads each
reply. weighing.py says what has become of each report, and gate.py decides on that alone.
grouping.py groups the reports into findings for the reader. A finding that several seats made needs
no check, but grouping never makes a report count for less.
"""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from ...models.errors import BadRequest
from ...models.evidence import OWN_OUTPUT, Refused
from ...models.journal import keys
from ...models.journal.events import Called, Ended, Gated, Grouped, Resumed, ReviewTurn, RoundOpened
from ...models.journal.history import History
from ...models.protocols import Embedder, Workspace
from ...models.review.brief import ReviewBrief
from ...models.review.reports import BLIND, CHECK, RECONSIDER
from ..runtime.run import Run
from .board import board_of
from .decisions import superseding
from .findings import findings_of
from .gate import coverage_of, gate_of
from .grouping import bar_of, grouped
from .parts import digests_of
from .questions import questions
from .since import since_of
from .turn import Question, take_turn
from .votes import votes_of

NOT_RESUMABLE = "An earlier moot began this review, so it cannot be resumed. Run it again."


async def review(run: Run) -> Ended:
    await _hear(run, _under_way(run.history))
    for number in (BLIND, CHECK, RECONSIDER):
        if asked := _untaken(run.history, questions(board_of(run.history), number)):
            invited = tuple(dict.fromkeys(each.call.seat.label for each in asked))
            run.record(RoundOpened(round=number, invited=invited), key=keys.opening(number))
            await _hear(run, asked)
        await _group(run)
    await run.step(keys.GATE, Gated, partial(_gated, run))
    turns = run.history.current(ReviewTurn)
    if all(turn.is_whole for turn in turns):
        return Ended(status="complete")
    return Ended(status="partial" if any(turn.vote for turn in turns) else "failed")


def _under_way(history: History) -> list[Question]:
    """The questions that were answered, but whose replies were unread when the run stopped.

    A resume reads these first, since it may go on to ask different questions.
    """
    for entry in reversed(history.entries):
        if isinstance(opened := entry.event, RoundOpened):
            then = board_of(History(history.run_id, history.entries[: entry.seq]))
            asked = _untaken(history, questions(then, opened.round))
            return [each for each in asked if history.get(each.call.key, Called)]
    return []


def _untaken(history: History, asked: Sequence[Question]) -> list[Question]:
    return [each for each in asked if not history.get(keys.turn(each.call.key), ReviewTurn)]


async def _hear(run: Run, asked: Sequence[Question]) -> None:
    brief = run.history.brief(ReviewBrief)

    async def hear_part(own: Sequence[Question]) -> None:
        # Money is reserved part by part, so that what one part did not spend can go to the next.
        await run.reserve([each.call for each in own])
        await run.together(
            run.step(keys.turn(each.call.key), ReviewTurn, partial(take_turn, run, brief, each))
            for each in own
        )

    await run.together(hear_part(list(own)) for _, own in groupby(asked, lambda each: each.part))


async def _group(run: Run) -> None:
    board = board_of(run.history)
    # No report joins a closed finding, so a new fault on the same line gets a new id.
    closed = {name: board.groups[name] for name in board.gone}
    known = {name: own for name, own in board.groups.items() if name not in closed}
    apart = {key for own in closed.values() for key in own}
    reports = {key: each.report for key, each in board.weighed.items() if key not in apart}

    # An old report may be grouped with its own seat's new one, until that seat answers it.
    carried = {key for key, each in board.weighed.items() if each.awaits_its_seat}

    def group(embedder: Embedder) -> Grouped:
        groups = grouped(embedder, known, reports, bar_of(embedder), board.last_grouped_id, carried)
        return Grouped(groups=closed | groups)

    if board.ungrouped:
        await run.step(
            keys.grouping(len(board.weighed)), Grouped, partial(run.with_embedder, group)
        )


async def _gated(run: Run) -> Gated:
    board = board_of(run.history)
    brief, findings = board.brief, findings_of(board)
    changed = await run.with_workspace(brief, partial(_changed, brief))
    coverage = coverage_of(board, changed, run.history.run_id)
    gate, headline = gate_of(board, coverage)
    return Gated(
        headline=headline + superseding(brief),
        gate=gate,
        coverage=coverage,
        findings=findings,
        votes=votes_of(board),
        since=since_of(board, findings_of(board, gone=True)),
    )


def _changed(brief: ReviewBrief, workspace: Workspace) -> list[str]:
    """The paths whose text has changed on disk since it was sent to the seats."""
    if brief.commit and not brief.files:
        return []
    versions = brief.project.attached.versions if brief.project else ()
    try:
        now = workspace.change(brief.files, brief.diff, versions)
    except Refused:
        return list(brief.digests)
    before = brief.digests | {each.path: "" for each in brief.unsent if not each.passes}
    after = digests_of(now.files) | {each.path: "" for each in now.skipped if not each.passes}
    changed = [path for path in before | after if before.get(path) != after.get(path)]
    # Leave out moot's own output files. After a resume, they would look like edits.
    output = {each.path for each in brief.unsent if each.why == OWN_OUTPUT}
    return [path for path in changed if path not in output]


def reopening(history: History) -> Resumed:
    """What a resume does again: each turn that went wrong. Only its failed calls are paid for."""
    if not history.brief(ReviewBrief).resumable:
        raise BadRequest(NOT_RESUMABLE)
    again = list(keys.all_within(history.keys, keys.END))
    for key in history.keys:
        if (turn := history.get(key, ReviewTurn)) and not turn.is_whole:
            call = keys.call_of(key)
            own = keys.all_within(history.keys, call)
            again += [key, keys.ballot(call, 0)]
            again += [each for each in own if _failed(history, each)]
    return Resumed(superseded=tuple(dict.fromkeys(again)))


def _failed(history: History, key: str) -> bool:
    """Whether the step is a call that got no answer, even on its second try."""
    called = history.get(keys.again(key), Called) or history.get(key, Called)
    return bool(called and called.fault)
