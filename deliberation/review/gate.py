"""What was read, and whether the change may pass. It is pure: no model has a say here.

The gate fails on a report that blocks, on a reply whose findings are in doubt, on source that went
unread, and on too few approvals. Under the rule `any`, a disputed report still blocks.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...models.base import clip, one_line, plural
from ...models.evidence import Skipped
from ...models.review.findings import Coverage, Gate, GateRules
from ...models.review.reports import SEVERITIES
from .board import Board
from .votes import approving, has_source, votes_of, was_read
from .weighing import Weighed

_NAMED = 5


class Cause(NamedTuple):
    """One reason for which the gate fails."""

    briefly: str
    in_full: list[str]


def coverage_of(board: Board, changed: Sequence[str], run_id: str) -> Coverage:
    """Which paths were read and which were not. `changed` were edited after being sent."""
    brief = board.brief
    missed = {
        file.path: "too few seats voted on it"
        for number, part in enumerate(brief.parts)
        if not was_read(board, number)
        for file in part
    }
    missed |= dict.fromkeys(changed, "changed since the review began")
    skipped = [each for each in brief.unsent if each.path not in missed]
    skipped += [Skipped(path=path, why=why) for path, why in missed.items()]
    unread = {each.path for each in skipped}
    before = brief.earlier.read if brief.earlier else {}
    runs = {path: each.run_id for path, each in before.items()}
    runs |= {file.path: run_id for part in brief.parts for file in part}
    reviewed = [path for path in brief.patches or runs if path in runs and path not in unread]
    return Coverage(
        commit=brief.commit or None,
        reviewed=reviewed,
        skipped=skipped,
        parts=len(brief.parts),
        read_by={path: runs[path] for path in reviewed if brief.earlier},
    )


def gate_of(board: Board, coverage: Coverage) -> tuple[Gate, str]:
    """The gate, and the one sentence that says how it went."""
    rules = board.brief.gate
    failing = {
        name: each
        for name, reports in board.findings.items()
        for each in reversed(reports)
        if _fails(each, rules)
    }
    causes = list(_causes(board, failing, coverage))
    reasons = [reason for cause in causes for reason in cause.in_full]
    gate = Gate(passed=not causes, reasons=reasons, rule=rules.rule, failing=list(failing))
    if not causes:
        return gate, f"The gate passes: {_why_it_passes(board, coverage)}."
    return (
        gate,
        f"The gate {'would fail' if rules.rule == 'none' else 'fails'}: {causes[0].briefly}.",
    )


def _fails(each: Weighed, rules: GateRules) -> bool:
    grave = SEVERITIES.index(each.report.severity) <= SEVERITIES.index(rules.min_severity)
    return each.blocks and grave and (each.status == "stands" or rules.rule == "any")


def _causes(board: Board, failing: dict[str, Weighed], coverage: Coverage) -> Iterator[Cause]:
    if failing:
        texts = {name: clip(one_line(each.report.text), 120) for name, each in failing.items()}
        yield Cause(
            f"{_named(list(failing))} {'block' if len(failing) > 1 else 'blocks'} the change",
            [f"{name} blocks: {text}" for name, text in texts.items()],
        )
    if doubts := sorted({(at[0], doubt) for at, doubt in doubts_of(board).items()}):
        yield Cause(
            "a seat's findings could not all be read",
            [f"A reply of {seat} {doubt}." for seat, doubt in doubts],
        )
    too_few = has_source(board) and len(approving(board)) * 2 <= len(board.brief.seats)
    if coverage.unread and not board.brief.gate.allow_partial:
        names = _named([clip(one_line(each.path), 100) for each in coverage.unread])
        way_out = "" if too_few else " To pass without, set allow_partial (--allow-partial)."
        yield Cause(_unread(coverage), [f"{_unread(coverage)}: {names}.{way_out}"])
    if too_few:
        count = _count(len(approving(board)), board)
        yield Cause(f"only {count}", [f"{count}, and more than half must."])


def doubts_of(board: Board) -> dict[tuple[str, int, int], str]:
    """The replies whose findings could not all be read, by seat, round and part.

    A doubt is cleared only by a later vote of that seat on the same question.
    """
    doubts: dict[tuple[str, int, int], str] = {}
    for turn in board.turns:
        if turn.doubt or turn.vote not in (None, "abstain"):
            doubts[turn.seat, turn.round, turn.part] = turn.doubt
    return {at: doubt for at, doubt in doubts.items() if doubt}


def _why_it_passes(board: Board, coverage: Coverage) -> str:
    votes, passing = votes_of(board), approving(board)
    if not has_source(board):
        why = "no seat was sent anything to read"
    elif any(votes.get(seat) == "reject" for seat in passing):
        why = f"{_count(len(passing), board)}, or object only to what is dismissed"
    else:
        why = _count(len(passing), board)
    return f"{why}, though {_unread(coverage)}" if coverage.unread else why


def _count(approvals: int, board: Board) -> str:
    return f"{approvals} of {len(board.brief.seats)} seats approve"


def _unread(coverage: Coverage) -> str:
    return f"{plural(len(coverage.unread), 'file')} went unread"


def _named(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED} more" if names[_NAMED:] else ""
    return ", ".join(names[:_NAMED]) + more
