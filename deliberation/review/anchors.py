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
_TELLING_CHARS = 30
"""Less code than this, such as `import os`, may well stand in another file by chance."""
_WHOLE_FILE = re.compile(r".* \([\d,]+ lines?\)$", re.MULTILINE)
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
        self._shown = {
            path: {*map(_plain, _NUMBERED.findall(_as_diff(diff)))} for path, diff in diffs.items()
        }

    def hold(self, anchor: Anchor) -> bool:
        """Whether the change makes half of the anchor's edits in its file, or most in another."""
        lines = (*(edit[1:] for edit in anchor.edits), *anchor.near)
        can_move = sum(map(len, lines)) >= _TELLING_CHARS
        return any(
            min(_share(anchor.edits, made), _share(lines, self._shown[path]))
            >= (0.5 if path == anchor.path else ALIKE)
            for path, made in self._made.items()
            if can_move or path == anchor.path
        )

    def rework(self, anchor: Anchor) -> bool:
        """Whether the change makes an edit like the anchor's, with the same lines around it."""
        if not anchor.near or _share(anchor.near, self._shown.get(anchor.path, ())) < 0.5:
            return False
        (cited,) = anchor.edits
        alike = [edit for edit in self._made[anchor.path] if edit[0] == cited[0]]
        is_extended = any(edit.startswith(cited) for edit in alike)  # As by a comment.
        return is_extended or bool(get_close_matches(cited, alike, n=1, cutoff=ALIKE))


def _as_diff(text: str) -> str:
    """A file that is reviewed whole counts as adding each of its lines."""
    return re.sub(r"(?m)^\d+ ", r"\g<0>+ ", text) if _WHOLE_FILE.match(text) else text


def _edits(diff: str) -> dict[tuple[int, bool], str]:
    """The diff's `changed_lines` that are not blank, each with its + or - in front."""
    lines = changed_lines(_as_diff(diff)).items()
    return {at: ("-" if at[1] else "+") + _plain(text) for at, text in lines if text.strip()}


def _plain(line: str) -> str:
    return clip(line, LINE_CHARS).strip()


def _share(lines: Sequence[str], among: Collection[str]) -> float:
    """The share of `lines` found in `among`, by length, since short lines match by chance."""
    return sum(len(line) for line in lines if line in among) / sum(map(len, lines))
