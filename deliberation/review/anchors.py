"""Ties a report to the edits that it was made on, and tells whether a change makes those edits.

It compares only the text of the lines, so a stash, a commit or a rebase makes no difference.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches

from ...models.base import clip
from ...models.review.reports import LINE_CHARS, Report
from ...models.review.state import Anchor
from .delta import changed_lines

ALIKE = 0.7
"""How alike two lines must be for one to count as an edit of the other."""
_SAMPLE = 6
_NUMBERED = re.compile(r"^\d+ [-+ ] ?(.*)", re.MULTILINE)


def anchor_of(report: Report, diffs: Mapping[str, str]) -> Anchor | None:
    """The edit that a report cites, or else the longest edits of a cited or the largest file."""
    place, code = report.place, report.code
    if place and code:
        edit = _edits(diffs.get(place.path, "")).get((place.line, place.removed))
        if edit:
            near = (text.strip() for at, text in code.numbered() if at != place.line)
            return Anchor(path=place.path, edits=(edit,), near=tuple(filter(None, near)))
    paths = [each.path for each in report.citations]
    for path in (*paths, *sorted(diffs, key=lambda path: -len(diffs[path]))):
        if edits := sorted(_edits(diffs.get(path, "")).values(), key=len, reverse=True):
            return Anchor(path=path, edits=tuple(edits[:_SAMPLE]))
    return None


class Edits:
    """All that a change adds and removes."""

    def __init__(self, diffs: Mapping[str, str]) -> None:
        self._made = {path: {*_edits(diff).values()} for path, diff in diffs.items()}
        self._shown = {path: {*map(_plain, _NUMBERED.findall(diffs[path]))} for path in diffs}

    def hold(self, anchor: Anchor) -> bool:
        """Whether the change makes half of the anchor's edits in its file, or all in another."""
        least, paths = (0.5, [anchor.path]) if anchor.path in self._made else (1, self._made)
        lines = (*(edit[1:] for edit in anchor.edits), *anchor.near)
        return any(
            _share(anchor.edits, self._made[path]) >= least
            and _share(lines, self._shown[path]) >= least
            for path in paths
        )

    def rework(self, anchor: Anchor) -> bool:
        """Whether the change makes an edit like the anchor's, with the same lines around it."""
        if not anchor.near or _share(anchor.near, self._shown.get(anchor.path, ())) < 0.5:
            return False
        (cited,) = anchor.edits
        alike = (edit for edit in self._made[anchor.path] if edit[0] == cited[0])
        return bool(get_close_matches(cited, alike, n=1, cutoff=ALIKE))


def _edits(diff: str) -> dict[tuple[int, bool], str]:
    """The diff's `changed_lines` that are not blank, each with its + or - in front."""
    lines = changed_lines(diff).items()
    return {at: ("-" if at[1] else "+") + _plain(text) for at, text in lines if text.strip()}


def _plain(line: str) -> str:
    return clip(line, LINE_CHARS).strip()


def _share(lines: Sequence[str], among: Collection[str]) -> float:
    """The share of `lines` found in `among`, by length, since short lines match by chance."""
    return sum(len(line) for line in lines if line in among) / sum(map(len, lines))
