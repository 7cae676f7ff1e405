"""A file's lines as a run showed them to its seats, since the file may have been edited since."""

import re
from collections.abc import Iterator, Sequence

from ...models.evidence import Project
from ...models.journal.events import Looked
from ...models.journal.history import History

_HEADING = re.compile(r"(?P<path>.+?)(?:, (?:in|on disk,) .*)? \(\d+ lines?\)")
_DIFF = re.compile(r"diff of (?P<path>.+?)(?: \((?:new|renamed from .*)\))?(?:, piece .*)?")
_IN_FILE = re.compile(r"(\d{1,7}) (.*)")
_IN_DIFF = re.compile(r"(\d{1,7}) [+ ] (.*)")
_OLD_COMMIT = re.compile(r"\bgit\b.*\bshow\b")


def shown_texts(project: Project, history: History) -> list[str]:
    """The attachments, each under its name, and what look-ups found in the present files."""
    attached = [f"{one.name}\n{one.text}" for one in project.attached.attachments]
    lookups = (lookup for looked in history.ever(Looked) for lookup in looked.lookups)
    return attached + [one.output for one in lookups if not _OLD_COMMIT.search(one.request.label)]


def shown_versions(path: str, texts: Sequence[str]) -> Iterator[list[str]]:
    """The file's lines in each text that has some. Those that the text lacks are empty."""
    for text in texts:
        if path in text and (lines := dict(_numbered(path, text))):
            yield [lines.get(number, "") for number in range(1, max(lines) + 1)]


def _numbered(path: str, text: str) -> Iterator[tuple[int, str]]:
    searched = re.compile(rf"{re.escape(path)}[:-](\d{{1,7}})[:-] (.*)")
    under_heading: re.Pattern[str] | None = None
    current = ""
    for line in text.split("\n"):
        if under_heading and (found := under_heading.fullmatch(line)):
            if current == path:
                yield int(found[1]), found[2]
        elif found := searched.fullmatch(line):
            yield int(found[1]), found[2]
        elif heading := _DIFF.fullmatch(line):
            current, under_heading = heading["path"], _IN_DIFF
        elif not _IN_FILE.fullmatch(line) and (heading := _HEADING.fullmatch(line)):
            current, under_heading = heading["path"], _IN_FILE
