"""Begins a review where the last of its branch left off.

It works out what need not be read again, and moves each open report to where its code is now.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import cache

from ...models.base import clip
from ...models.evidence import ChangedFile, Refused, Sides, is_uncommitted
from ...models.protocols import Workspace
from ...models.review.brief import ReviewBrief
from ...models.review.reports import LINE_CHARS, Code, LiveDismissal, Place, Report
from ...models.review.state import Carried, Read, ReviewState, Waiver
from .anchors import ALIKE
from .decisions import renumbered
from .delta import changed_lines, delta_of, patch_digests, reverted_lines
from .parts import bytes_for_change, in_parts
from .places import around
from .weighing import dismissed_words, has_line, weigh

_PRESENT = 6
"""The lines on each side of an open finding's place that the seats are shown."""
_LEFT = "(This file was part of the change when it was last read, and is not now.)"

Stored = Callable[[str], dict[str, str]]
"""Given a run's id, returns the whole diff of each path that it read, if it is stored."""


def following(
    brief: ReviewBrief,
    files: Sequence[ChangedFile],
    state: ReviewState,
    waivers: Sequence[Waiver],
    workspace: Workspace,
    stored: Stored,
) -> ReviewBrief:
    """Narrows a `brief` for all of `files` to what is unread, and adds the earlier `state`."""
    if brief.diff and is_uncommitted(brief.diff):
        state = _with_aside(state, files, workspace)
    before = _texts_read(brief, files, state, workspace, stored)
    tracker = _Tracker(brief, files, state, before, workspace)
    state = _rekeyed(state, [tracker.followed(renumbered(each, brief)) for each in state.reports])
    if state.setup != brief.setup:
        closed = (*state.closed, *(each.mark for each in state.rejections))
        state = state.model_copy(
            update={"read": {}, "votes": {}, "rejections": (), "lapsed": (), "closed": closed}
        )
    state, waived = _with_waivers(brief, state, waivers)
    brief = brief.model_copy(update={"earlier": state, "dismissals": (*brief.dismissals, *waived)})

    stale = _stale(brief, state) | _to_ask_again(brief, state)
    read = {path: each for path, each in state.read.items() if path not in stale}
    if read.keys().isdisjoint(brief.patches):
        read = {}
    sent = list(_unread(brief, files, read, before))
    brief = brief.model_copy(update={"earlier": state.model_copy(update={"read": read})})
    parts = in_parts(sent, bytes_for_change(brief))
    home = {file.path: number for number, part in enumerate(parts) for file in part}
    reports = tuple(_in_part(each, home) for each in state.reports)
    shortened = {file.path for file in sent if file not in files}
    return brief.model_copy(
        update={
            "parts": parts,
            "texts": {file.path: file.text for file in files if file.path in shortened},
            "earlier": state.model_copy(update={"read": read, "reports": reports}),
        }
    )


def _with_aside(
    state: ReviewState, files: Sequence[ChangedFile], workspace: Workspace
) -> ReviewState:
    """Puts aside the reports whose code is still on disk but is not in this change.

    That happens when the code is left unstaged, or has been committed. Neither fixes the fault.
    """
    waiting = [each for each in state.reports if _is_only_on_disk(each, files, workspace)]
    reports = tuple(each for each in state.reports if each not in waiting)
    return state.model_copy(update={"reports": reports, "aside": (*state.aside, *waiting)})


def _is_only_on_disk(each: Carried, files: Sequence[ChangedFile], workspace: Workspace) -> bool:
    """Whether the edit that it cites is still made on disk, though `files` do not make it."""
    place, code = each.report.place, each.report.code
    if not (place and code and each.in_change):
        return False
    line = code.line(place.line).strip()
    edits = (changed_lines(file.text) for file in files if file.path == place.path)
    if any(line == clip(text, LINE_CHARS).strip() for own in edits for text in own.values()):
        return False
    try:
        lines = [clip(text, LINE_CHARS).strip() for text in workspace.read(place.path).split("\n")]
    except Refused:
        return False
    # A neighbouring line must match too, since a line such as `return None` may be anywhere.
    least = _SAME_LINE + any(text.strip() for at, text in code.numbered() if at != place.line)
    fits = _fits(code, place.line, lines)
    return any(lines[at - 1] == line and fit >= least for at, fit in fits) != place.removed


def _rekeyed(state: ReviewState, moved: Sequence[Carried]) -> ReviewState:
    """Gives the `moved` reports new keys, since a key is made partly from line numbers."""
    keys = {each.report.key: each.report.key for each in moved}
    reports: list[Carried] = []
    for each in moved:
        if (report := each.report.keyed()).key in keys.values():
            report = each.report
        keys[each.report.key] = report.key
        reports.append(each.model_copy(update={"report": report}))
    rejections = tuple(
        each.model_copy(update={"grounds": tuple(keys.get(key, key) for key in each.grounds)})
        for each in state.rejections
    )
    return state.model_copy(update={"reports": tuple(reports), "rejections": rejections})


def _texts_read(
    brief: ReviewBrief,
    files: Sequence[ChangedFile],
    state: ReviewState,
    workspace: Workspace,
    stored: Stored,
) -> dict[str, str]:
    """For each path that has changed since it was read, the diff that was read, if found."""

    @cache
    def in_git(versions: tuple[str, ...]) -> dict[str, str]:
        with suppress(Refused):  # A force-push may have taken the commits away.
            if versions:
                return {f.path: f.text for f in workspace.change((), brief.diff, versions).files}
        return {}

    texts: dict[str, str] = {}
    for file in files:
        if (read := state.read.get(file.path)) and read.digest != brief.patches[file.path]:
            text = stored(read.run_id).get(file.path) or in_git(read.versions).get(file.path, "")
            if patch_digests([file.model_copy(update={"text": text})])[file.path] == read.digest:
                texts[file.path] = text
    return texts


def _unread(
    brief: ReviewBrief, files: Sequence[ChangedFile], read: dict[str, Read], before: dict[str, str]
) -> Iterator[ChangedFile]:
    for file in files:
        if file.path not in read:
            yield file
        elif read[file.path].digest != brief.patches[file.path]:
            yield delta_of(before[file.path], file) if file.path in before else file
    # Name the files that have left the change, since the rest of it may depend on them.
    for path in sorted(read.keys() - brief.patches.keys() - {each.path for each in brief.unsent}):
        yield ChangedFile(path=path, name=f"diff of {path}", text=_LEFT)


def _stale(brief: ReviewBrief, state: ReviewState) -> set[str]:
    """The paths to read again, because their dismissals have changed since the seats read them."""
    shown = {each.mark: each for each in brief.dismissals if each.id}
    stale = {path for mark, paths in state.told.items() if mark not in shown for path in paths}
    # A new dismissal may cover a report in other words, and only the report's seat can say.
    blocking = [each.report for each in weigh(brief, ()).values() if each.blocks]
    named = {path for mark in shown.keys() - state.told.keys() for path in shown[mark].code}
    unplaced = any(not shown[mark].code for mark in shown.keys() - state.told.keys())
    for report in blocking:
        if unplaced and not has_line(report):
            return set(state.read)
        stale |= named & {citation.path for citation in report.citations}
    return stale


def _to_ask_again(brief: ReviewBrief, state: ReviewState) -> set[str]:
    """The paths to send again so that seats see unanswered findings, if nothing else is new."""
    digests = {path: each.digest for path, each in state.read.items()}
    paths = set[str]()
    if brief.patches.items() <= digests.items():
        for each in weigh(brief, ()).values():
            if each.blocks and each.carried and each.carried.unanswered:
                cited = {citation.path for citation in each.report.citations}
                paths |= cited & brief.patches.keys() or brief.patches.keys()
    return paths


def _with_waivers(
    brief: ReviewBrief, state: ReviewState, waivers: Sequence[Waiver]
) -> tuple[ReviewState, list[LiveDismissal]]:
    """Turns each waiver into a dismissal like the repository's, which the seats are shown."""
    reasons = {each.id: f"{each.reason} (by {each.by})" for each in waivers}
    # A waiver covers only the reports that its finding had then. A later one may be a new fault.
    used = {(each.id, each.waived) for each in state.reports}
    reasons = {name: reason for name, reason in reasons.items() if (name, reason) not in used}
    shown = sum(bool(each.id) for each in brief.dismissals)
    added: dict[str, LiveDismissal] = {}
    reports: list[Carried] = []
    for each in state.reports:
        report, marked = each.report, dict[str, str]()
        if reason := each.waived or reasons.get(each.id):
            place, code = report.place, report.code
            dismissal = LiveDismissal(
                id=f"X{shown + len(added) + 1}",
                finding=dismissed_words(report),
                reason=reason,
                code={place.path: (code.line(place.line).strip(),)} if place and code else {},
                places=(place,) if place else (),
            )
            marked = {"waived": reason, "under": added.setdefault(each.id, dismissal).mark}
        reports.append(each.model_copy(update=marked))
    told = state.told | {each.mark: () for each in added.values()}
    return state.model_copy(update={"reports": tuple(reports), "told": told}), [*added.values()]


def _in_part(each: Carried, home: dict[str, int]) -> Carried:
    part = home.get(each.report.place.path, 0) if each.report.place else 0
    return each.model_copy(update={"report": each.report.model_copy(update={"part": part})})


class _Tracker:
    """Finds out what has become of the code that a report cites."""

    def __init__(
        self,
        brief: ReviewBrief,
        files: Sequence[ChangedFile],
        state: ReviewState,
        before: dict[str, str],
        workspace: Workspace,
    ) -> None:
        versions = brief.project.attached.versions if brief.project else ()

        @cache
        def sides(path: str) -> Sides:
            with suppress(Refused):
                return workspace.sides(path, versions)
            return Sides(path, None, None)

        self._sides, self._before, self._earlier_paths = sides, before, state.paths
        self._texts = {file.path: file.text for file in files}
        self._held = self._texts.keys() | {each.path for each in brief.unsent}
        digests = {path: each.digest for path, each in state.read.items()}
        self._touched = {path for path in self._texts if digests.get(path) != brief.patches[path]}
        self._touched |= {*state.paths} - self._held

    def followed(self, each: Carried) -> Carried:
        report = self._moved(each.report)
        place, present = report.place, ""
        if place and not place.removed and (lines := self._sides(place.path).new):
            shown = around(place.line, lines, _PRESENT).numbered()
            present = "\n".join(f"{number} {line}" for number, line in shown)
        facts = {
            "report": report.model_copy(update={"part": 0}),
            "present": present,
            "touched": place.path in self._touched if place else bool(self._touched),
            "left": self._has_left(each),
        }
        return each.model_copy(update=facts)

    def _has_left(self, each: Carried) -> bool:
        """Whether git shows a report's code reverted, with no similar line in its place."""
        place, code = each.report.place, each.report.code
        if place and code:
            added = (changed_lines(self._texts.get(path, "")) for path in self._touched)
            like = [t.strip() for own in added for at, t in own.items() if at[1] == place.removed]
            if get_close_matches(code.line(place.line).strip(), like, n=1, cutoff=ALIKE):
                return False
        if not (place and code and each.in_change):
            # It cites no changed line, so it has left only if every earlier file was reverted.
            earlier = {*self._earlier_paths}
            return bool(earlier) and self._held <= earlier and all(map(self._is_reverted, earlier))
        if before := self._before.get(place.path):
            return code.line(place.line).strip() in reverted_lines(before, self._texts[place.path])
        return self._is_reverted(place.path)

    def _is_reverted(self, path: str) -> bool:
        """Whether a file has left the change. One that may have been renamed has not."""
        sides = self._sides(path)
        if path in self._held or sides.path in self._held:
            return False
        return sides.new is not None or self._held <= {*self._earlier_paths}

    def _moved(self, report: Report) -> Report:
        place, code = report.place, report.code
        if not (place and code):
            return report
        own, best = self._sides(place.path), (0, 0, place.path, place.line)
        for sides in (own, *map(self._sides, sorted(self._touched - {place.path}))):
            lines = (sides.old if place.removed else sides.new) or []
            for line, fit in _fits(code, place.line, lines):
                # It moves to another file only if the cited line and a neighbour match there.
                if sides is own or (fit > _SAME_LINE and best[0] < _SAME_LINE):
                    best = max(best, (fit, -abs(line - place.line), sides.path, line))
            if best[0] >= _SAME_LINE:
                break
        fit, _, path, line = best
        if not fit:
            return report
        sides, by = self._sides(path), line - place.line
        citations = tuple(
            cited.model_copy(update={"path": path, "line": max(cited.line + by, 1)})
            if cited.path == place.path
            else cited
            for cited in report.citations
        )
        now = around(line, (sides.old if place.removed else sides.new) or [])
        moved = Place(path=path, line=line, removed=place.removed)
        return report.model_copy(update={"place": moved, "code": now, "citations": citations})


_SAME_LINE = 3
"""The score for a match of the cited line. Each neighbouring line that matches scores one."""


def _fits(code: Code, cited: int, lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Each line that could be the cited one, with a score for how much of `code` matches there."""
    plain = [clip(line, LINE_CHARS).strip() for line in lines]
    known = [(n - cited, text.strip()) for n, text in code.numbered() if text.strip()]
    for at in range(len(plain)):
        same = [by for by, text in known if 0 <= at + by < len(plain) and plain[at + by] == text]
        if same:
            yield at + 1, sum(1 if by else _SAME_LINE for by in same)
