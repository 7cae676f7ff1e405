"""Finds a project's rules for a review, where coding agents find them.

All are read from the base, so that a change cannot rewrite its own.
"""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import yaml

from ...models.evidence import Attachment, Refused
from .git.changes import GitHistory
from .reading import path_glob

_FOR_REVIEWS = "REVIEW.md"
_FOR_AGENTS = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")
_MOST_FILES = 40
_CODE = re.compile(r"(?ms)^ *```.*?^ *```|`[^`\n]*`")
_IMPORT = re.compile(r"(?<![^\s(*])@([\w./~-]*\w)")
_FRONT_MATTER = re.compile(r"(?s)---\n(.*?)\n---")


def rules_for(
    history: GitHistory, base: str, changed: Sequence[str]
) -> tuple[list[Attachment], list[str]]:
    """The rules that bear on the changed paths, outermost first, and warnings of those unread."""
    finder = _Finder(history, base)
    for folder in sorted({folder for path in changed for folder in _folders_above(path)}):
        within = [path.removeprefix(folder) for path in changed if path.startswith(folder)]
        finder.add_folder(folder, within)
    rules = [
        Attachment(name=history.git.files.clean(path), text=text)
        for text, path in finder.found.items()
    ]
    return rules, [history.git.files.clean(warning) for warning in finder.warnings]


class _Finder:
    def __init__(self, history: GitHistory, base: str) -> None:
        self._history, self._entries = history, history.entries(base)
        self._base, self._seen = base, set[str]()
        self._topics = [path for path in self._entries if re.search(r"\.claude/rules/.*md$", path)]
        self.found: dict[str, str] = {}
        """Each path by its text, since one file is often a copy of another."""
        self.warnings: list[str] = []

    def add_folder(self, folder: str, changed: Sequence[str]) -> None:
        """Rules that are written for reviews take the place of those for coding agents."""
        if self._add(folder + _FOR_REVIEWS, changed):
            return
        topics = (path for path in self._topics if path.startswith(f"{folder}.claude/rules/"))
        for path in (*(folder + name for name in _FOR_AGENTS), *topics):
            self._add(path, changed)

    def _add(self, path: str, changed: Sequence[str]) -> bool:
        """Adds a file and what it imports. False if there are no rules in it."""
        if path in self._seen or path not in self._entries:
            return path in self.found.values()
        self._seen.add(path)
        try:
            if target := self._link(path):
                return self._follow(path, target, changed)
            if len(self.found) >= _MOST_FILES:
                raise Refused(f"A review takes {_MOST_FILES} files of rules at most.")
            text = self._history.read(self._base, path).strip()
        except Refused as refusal:
            self.warnings.append(f"{path} was not read. {refusal}")
            return False
        if not text or (path in self._topics and not _applies(text, changed)):
            return False
        self.found.setdefault(text, path)
        for name in _IMPORT.findall(_CODE.sub("", text)):
            self._follow(path, name, changed)
        return True

    def _follow(self, source: str, name: str, changed: Sequence[str]) -> bool:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(source), name))
        # Any other word after an @ may be a person or a package.
        if path not in self._entries and name.endswith(".md"):
            self.warnings.append(f"{source} points to {name}, which the base does not have here.")
        return self._add(path, changed)

    def _link(self, path: str) -> str:
        """Where a link leads. That name is looked for in the base, and never on disk."""
        mode, blob = self._entries[path]
        if mode != "120000":
            return ""
        return os.fsdecode(self._history.git.output("cat-file", "blob", blob, limit=1_000) or b"")


def _folders_above(path: str) -> Iterator[str]:
    yield ""
    yield from (path[: end + 1] for end, sign in enumerate(path) if sign == "/")


def _applies(text: str, changed: Sequence[str]) -> bool:
    """A file in .claude/rules may name the `paths` that it is for. In doubt, it applies."""
    if front := _FRONT_MATTER.match(text):
        with suppress(yaml.YAMLError, Refused, LookupError, TypeError, RecursionError):
            globs = yaml.load(front[1], yaml.BaseLoader)["paths"]
            if isinstance(globs, str):
                globs = re.split(r",(?![^{]*\})", globs)
            if usable := [glob for glob in globs if isinstance(glob, str) and glob.strip()]:
                return any(map(path_glob(usable), changed))
    return True
