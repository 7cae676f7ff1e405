"""What was read, and whether the change may pass. It is pure: no model has a say here.

The gate fails on a blocking finding, on too few approvals, and on source that went unread. The rule
`confirmed` differs from `any` in one thing: a finding that the other seats disputed does not count.
"""

from collections import Counter
from collections.abc import Sequence

from ...models.base import clip, one_line, plural
from ...models.debate.brief import APPROVE, APPROVE_WITH_CHANGES
from ...models.debate.verdict import RaisedCondition
from ...models.evidence import Skipped
from ...models.findings import SEVERITIES
from ...models.journal.events import PartTurn
from ...models.journal.rounds import Round
from ...models.review.brief import ReviewBrief
from ...models.review.gate import Coverage, Gate, GateRules
from ..debate.tally import counted_round, has_quorum

_NAMED = 5


def coverage_of(brief: ReviewBrief, turns: Sequence[PartTurn]) -> Coverage:
    """A file was reviewed if a quorum voted on every part that holds some of it."""
    readers = Counter(each.part for each in turns if each.turn.round == 1 and each.turn.entry)
    paths = dict.fromkeys(file.path for part in brief.parts for file in part)
    missed = {
        file.path: Skipped(path=file.path, why="too few seats voted on it")
        for index, part in enumerate(brief.parts)
        if not has_quorum(readers[index], len(brief.seats))
        for file in part
    }
    return Coverage(
        commit=brief.commit or None,
        reviewed=[path for path in paths if path not in missed],
        skipped=[*brief.unsent, *missed.values()],
        parts=len(brief.parts),
    )


def gate_of(
    brief: ReviewBrief,
    rounds: Sequence[Round],
    findings: Sequence[RaisedCondition],
    coverage: Coverage,
) -> Gate:
    rules, seats = brief.gate, len(brief.seats)
    failing = [finding for finding in findings if _fails(finding, rules)]
    reasons = [f"{f.id} blocks ({f.standing}): {clip(one_line(f.text), 120)}" for f in failing]
    if rounds and (approving := len(_approving(rounds, seats, findings))) * 2 <= seats:
        reasons.append(f"{approving} of {seats} seats approve, and more than half must.")
    if rounds and brief.require_all and len(rounds[-1].present) < seats:
        reasons.append("A seat is absent, and require_all asks for every one.")
    if (paths := unread(coverage)) and not rules.allow_partial:
        reasons.append(
            f"{unread_line(paths)} To pass without, set allow_partial (--allow-partial)."
        )
    ids = [finding.id for finding in failing]
    return Gate(passed=not reasons, reasons=reasons, rule=rules.rule, failing=ids)


def _fails(finding: RaisedCondition, rules: GateRules) -> bool:
    grave = SEVERITIES.index(finding.severity or "high") <= SEVERITIES.index(rules.min_severity)
    waived = rules.rule == "confirmed" and finding.standing == "disputed"
    return finding.blocking and grave and not waived


def _approving(
    rounds: Sequence[Round], seats: int, findings: Sequence[RaisedCondition]
) -> set[str]:
    """A seat that has since changed its mind is left out, even if that round had no quorum."""
    if (counted := counted_round(rounds, seats)) is None:
        return set()
    since = rounds[counted.number - 1 :]
    votes = {seat: r.votes.get(seat) for r in since for seat in (*r.votes, *r.abstained)}
    return {
        seat
        for seat in counted.votes
        if votes[seat] in (APPROVE, APPROVE_WITH_CHANGES)
        or (votes[seat] and _objects_only_to_the_dismissed(seat, rounds[0], findings))
    }


def _objects_only_to_the_dismissed(
    seat: str, blind: Round, findings: Sequence[RaisedCondition]
) -> bool:
    """Otherwise a dismissed finding would go on blocking, through the vote of its seat."""
    own = [finding for finding in findings if seat in finding.raised_by]
    lifted = any(finding.dismissed for finding in own) and blind.turns[seat].blocks
    return lifted and not any(finding.blocking for finding in own)


def unread(coverage: Coverage) -> list[str]:
    return [skipped.path for skipped in coverage.skipped if not skipped.passes]


def unread_line(paths: Sequence[str]) -> str:
    names = ", ".join(clip(one_line(path), 100) for path in paths[:_NAMED])
    more = f" and {len(paths) - _NAMED} more" if paths[_NAMED:] else ""
    return f"{plural(len(paths), 'file')} went unread: {names}{more}."
