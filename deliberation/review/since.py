"""What has become of the earlier findings, and what a review hands to the next of its branch."""

from collections.abc import Iterator, Sequence
from hashlib import sha256

from ...models.base import clip
from ...models.evidence import Citation
from ...models.journal.events import Gated
from ...models.journal.history import History
from ...models.review.findings import Finding, Since
from ...models.review.state import Carried, Read, Rejection, ReviewState
from ..evidence.citations import OLD_SIDE
from .anchors import Edits, anchor_of
from .board import Board, board_of
from .delta import changed_lines
from .gate import doubts_of
from .votes import grounds_of, last_vote, readers, rejections_of, votes_of, was_read
from .weighing import Weighed

_ARGUMENT_CHARS = 300
_MOST_ASIDE = 200
_MOST_LAPSED = 20


def since_of(board: Board, gone: Sequence[Finding]) -> Since | None:
    if not ((earlier := board.brief.earlier) and earlier.run_id):
        return None
    fates = {name: _fate(reports) for name, reports in board.findings.items()}

    def named(fate: str) -> list[str]:
        return [name for name in fates if fates[name] == fate]

    return Since(
        run_id=earlier.run_id,
        new=named("new"),
        still_there=named("still there"),
        fixed=named("fixed"),
        withdrawn=named("withdrawn"),
        dismissed=named("dismissed"),
        gone=list(gone),
    )


def _fate(reports: Sequence[Weighed]) -> str:
    statuses = {each.status for each in reports}
    if not any(each.carried for each in reports):
        return "new"
    if "stands" in statuses:
        return "still there"
    if "disputed" in statuses:
        return "withdrawn"
    return next(fate for fate in ("dismissed", "fixed", "withdrawn") if fate in statuses)


def state_of(history: History) -> ReviewState:
    """What a review hands to the next. An unfinished one hands on findings, but no path as read."""
    board, run_id = board_of(history), history.run_id
    brief = board.brief
    before = brief.earlier or ReviewState(run_id="")
    gated = history.latest(Gated) if history.ended else None
    aside = (*before.aside, *_put_aside(board))[-_MOST_ASIDE:]
    ended = [each.carried for each in board.weighed.values() if each.carried and each.is_closed]
    closed = {each.mark for each in (*before.aside, *ended)} - {each.mark for each in aside}
    held = rejections_of(board)
    lifted = [each for each in before.rejections if not each.grounds and each not in held]
    lapsed = [each for each in lifted if not each.is_on(brief.patches)]
    closed |= {each.mark for each in lifted if each not in lapsed}
    return ReviewState(
        run_id=run_id,
        setup=brief.setup,
        last_id=board.last_id,
        reports=tuple(_carried(board, run_id, passed=bool(gated and gated.gate.passed))),
        aside=aside,
        closed=(*before.closed, *sorted(closed)),
        paths=tuple(brief.digests),
        read=_read(board, run_id, gated, before.read) if gated else before.read,
        votes=before.votes | votes_of(board),
        rejections=tuple(all_rejections(board, run_id)),
        lapsed=(*before.lapsed, *lapsed)[-_MOST_LAPSED:],
        told={each.mark: tuple(each.code) for each in brief.dismissals if each.id},
    )


def _carried(board: Board, run_id: str, *, passed: bool) -> Iterator[Carried]:
    diffs = board.brief.whole_texts()
    sent = {path: changed_lines(text) for path, text in diffs.items()}
    unanswered = {name for turn in board.turns for name in board.awaiting(turn.seat, turn.part)}
    for name, reports in board.findings.items():
        for each in (each for each in reports if not each.is_closed):
            old, place = each.carried, each.report.place
            # Drop the objections that did not close it, since the code may change again.
            checks = tuple(c for c in each.checks.values() if c.upheld or each.status != "stands")
            runs = old.runs if old else ()
            in_change, anchor = bool(old and old.in_change), old.anchor if old else None
            if place and place.path in sent:
                in_change = (place.line, place.removed) in sent[place.path]
                anchor = None if in_change else anchor
            made = sha256(f"{run_id} {each.report.key}".encode()).hexdigest()[:12]
            yield Carried(
                id=name,
                mark=old.mark if old else made,
                report=each.report,
                anchor=anchor or anchor_of(each.report, diffs),
                checks=checks,
                runs=runs if old and old.checks == checks else (*runs, run_id),
                in_change=in_change,
                under=each.dismissal.mark if each.dismissal else "",
                waived=old.waived if old else "",
                unanswered=name in unanswered and not passed,
            )


def _put_aside(board: Board) -> Iterator[Carried]:
    """The blocking reports that this review closed, and that must reopen if their code returns."""
    diffs, changed = board.brief.whole_texts(), board.brief.patches
    edits = Edits(diffs)
    for each in (each for each in board.weighed.values() if each.is_closed):
        if not ((old := each.carried) and old.anchor and old.report.blocking):
            continue
        is_unchanged = old.anchor.path in changed.keys() - diffs or edits.hold(old.anchor)
        mend = tuple(c for c in _quotes_of_fix(each) if is_unchanged and c.path in changed)
        if old.left or mend or not is_unchanged:
            checks = tuple(check for check in old.checks if check.upheld)
            facts = {"mended": not old.left, "mend": mend, "checks": checks}
            yield old.model_copy(update=facts | {"left": False, "present": ""})


def _quotes_of_fix(each: Weighed) -> Iterator[Citation]:
    for check in each.checks.values():
        if each.status == "fixed" and not check.upheld:
            yield from (c for c in check.citations if c.mark == "verified" and c.note != OLD_SIDE)


def _read(board: Board, run_id: str, gated: Gated, before: dict[str, Read]) -> dict[str, Read]:
    """Which paths count as read, so that the next review need not send them again.

    If the gate failed while a seat had not voted on a path, it is sent again, so that the seat can.
    """
    brief, missed = board.brief, dict[str, set[str]]()
    seats, doubted = {seat.label for seat in brief.seats}, {at[2] for at in doubts_of(board)}
    unread = {each.path for each in gated.coverage.unread}
    for number, part in enumerate(brief.parts):
        last = (last_vote(board, seat, number) for seat in readers(board, number))
        absent = seats - {turn.seat for turn in last if turn and turn.vote != "abstain"}
        is_whole = was_read(board, number) and (gated.gate.passed or not absent)
        for file in part:
            missed.setdefault(file.path, set()).update(absent)
            if number in doubted or not is_whole:
                unread.add(file.path)
    versions = brief.project.attached.versions if brief.project and brief.commit else ()
    # A rebase may drop the commits in which a path was read, so note today's, with the same diff.
    same = {path for path, each in before.items() if each.digest == brief.patches.get(path)}
    read = before | {path: before[path].model_copy(update={"versions": versions}) for path in same}
    for path in (path for path in missed if path not in unread):
        old = read.pop(path, None)
        if digest := brief.patches.get(path):
            absent = tuple(sorted(missed[path].union(old.missed_by if old else ())))
            read[path] = Read(run_id=run_id, digest=digest, versions=versions, missed_by=absent)
    return read


def all_rejections(board: Board, run_id: str) -> Iterator[Rejection]:
    """The votes to reject that count: those of earlier reviews, and then this one's."""
    brief, held = board.brief, rejections_of(board)
    yield from held
    for seat in (seat.label for seat in brief.seats):
        for number, part in enumerate(brief.parts):
            if not (turn := last_vote(board, seat, number)) or turn.vote != "reject":
                continue
            grounds = [each for each in grounds_of(board, turn) if not each.is_closed]
            has_cause = any(each.blocks or each.dismissal for each in grounds)
            keys = tuple(sorted({each.report.key for each in grounds if has_cause}))
            digests = {file.path: brief.patches.get(file.path, "") for file in part}
            if not any((e.seat, e.grounds, e.digests) == (seat, keys, digests) for e in held):
                # With no finding to rest on, its reason may be in the argument alone.
                said = f"{turn.rationale} {'' if keys else clip(turn.argument, _ARGUMENT_CHARS)}"
                yield Rejection(
                    run_id=run_id, seat=seat, rationale=said.strip(), grounds=keys, digests=digests
                )
