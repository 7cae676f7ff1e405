"""Reads a change for a review, and accounts for every path in it.

A debate's attachments are cut to fit a prompt. A review may gate a merge, so nothing is cut here:
each path is either read whole, or skipped with why, and whether a gate may pass without it.

A skipped path passes only if it is known not to be source, by something that the change itself
cannot arrange: the kind of its name, the user's config, or the base's .gitattributes. A renamed
file needs that under both of its names. A few untracked things pass as no part of the change: a
secret file, another repository, and moot's own output. Whatever else goes unread does not pass.
Every byte still comes through the guard, which here lets in tracked files that git would ignore.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from ...models.base import clip, plural, storable
from ...models.credentials import holds_private_key
from ...models.decoding import text_of
from ...models.evidence import OWN_OUTPUT, Change, ChangedFile, Refused, Skipped
from .attach import require_text
from .clock import Deadline, TooSlow
from .file_kinds import has_binary_name, is_lock_file, is_sample
from .files import BINARY, Files, Withheld, is_opaque, lines_of
from .git.changes import FileChange, GitHistory, open_history
from .git.sandbox import Git
from .git.spans import Span, branch_of, diff_span, own_span
from .matching import matching
from .own_output import output_files
from .project_rules import rules_for
from .reading import path_glob, whole_file
from .rules import EXCLUDED, IGNORED, SECRET, is_plain
from .surroundings import MOST_FILES, surroundings

MAX_BYTES = 8_000_000
MAX_FILES = 3_000
_TIMEOUTS = 30
"""Reading a change may take this many times a tool's timeout."""
_MOST_MESSAGES = 50
_MESSAGE_CHARS = 2_000
_MARKS = {"linguist-generated": "generated", "linguist-vendored": "vendored", "binary": BINARY}
_LOCK_FILE = "a lock file"


def read_change(
    files: Files, patterns: Sequence[str], diff: str | None, versions: Sequence[str]
) -> Change:
    deadline = Deadline(_TIMEOUTS * files.guard.timeout)
    with ExitStack() as stack:
        history = None
        # Files can be reviewed where there is no history.
        with suppress(*([] if diff else [Refused])):
            history = stack.enter_context(open_history(files, deadline))
        if history is None:
            return _Account(files, deadline, None, "").change(patterns, None)

        span = own_span(history.git, diff or "uncommitted")
        if versions:
            span = replace(span, old=versions[-1], new=versions[0] if versions[1:] else None)
        history.admit_tracked(span.versions)
        base = "" if span.old == history.git.empty_tree else span.target or span.old
        # Before the files, which may use up the time.
        found: dict[str, object] = {"branch": storable(branch_of(history.git, span))}
        if diff:
            messages = _messages(history.git, span)
            found |= {"commit": span.new or "", "versions": span.versions, "messages": messages}
            found["commits"] = _commits(history.git, span)
        account = _Account(files, deadline, history, base)
        change = account.change(patterns, span if diff else None)
        if not versions:  # A second reading only looks for edits.
            found |= {"files": account.with_surroundings()} | _rules(files, base, change)
        return change.model_copy(update=found)


def _rules(files: Files, base: str, change: Change) -> dict[str, object]:
    if not (base and change.files):
        return {}
    # With time of its own, since the change may have used up all that it had.
    with open_history(files, Deadline(_TIMEOUTS * files.guard.timeout)) as history:
        rules, warnings = rules_for(history, base, [file.path for file in change.files])
    return {"rules": tuple(rules), "warnings": tuple(warnings)}


class _Account:
    def __init__(
        self, files: Files, deadline: Deadline, history: GitHistory | None, base: str
    ) -> None:
        self._files, self._deadline, self._history, self._base = files, deadline, history, base
        self._read: dict[tuple[str, str], ChangedFile] = {}
        self._skipped: dict[str, Skipped] = {}
        self._edits: dict[str, FileChange] = {}
        """The files that have an old and a new version, by the title of their diff."""
        self._marks: dict[str, str] = {}
        self._bytes_left = MAX_BYTES
        self._output = output_files(files.root) - files.tracked - files.committed
        self._wanted: set[str] = set()
        """The files that were named one by one. They are read even if they have an excuse."""

    def change(self, patterns: Sequence[str], span: Span | None) -> Change:
        require_text(self._files, patterns)
        matches = [matching(self._files, pattern, self._deadline) for pattern in patterns]
        self._wanted = {asked for asked, found, _ in matches if found == [asked]}
        if self._history and span:
            self._add_diff(self._history, span)
        for asked, found, withheld in matches:
            self._add_files(asked, [*found, *self._among(withheld, asked)])
        # A path can come up twice. Being sent outweighs an excuse, but never a failure to read.
        sent = {path for path, _ in self._read}
        skipped = [s for path, s in self._skipped.items() if not (s.passes and path in sent)]
        return Change(files=tuple(self._read.values()), skipped=tuple(skipped), base=self._base)

    def with_surroundings(self) -> tuple[ChangedFile, ...]:
        """The files that were read, with the code around their edits."""
        edited: dict[str, tuple[str, list[str]]] = {}
        for (path, title), file in self._read.items():
            wanted = title in self._edits and (path, path) not in self._read
            if self._history and wanted and len(edited) < MOST_FILES:
                with suppress(Refused):
                    edited[title] = file.text, lines_of(self._history.texts(self._edits[title])[1])
        around = surroundings(edited)
        return tuple(
            file.model_copy(update={"around": around.get(title, "")})
            for (_, title), file in self._read.items()
        )

    def _add_diff(self, history: GitHistory, span: Span) -> None:
        changes, outside = history.changes(span)
        if span.merging and span.target:
            # A conflict that is left as git wrote it differs only from the branch's own version.
            left = history.conflicted() - {change.path for change in changes}
            ours, _ = history.changes(Span(span.target, span.new))
            changes += [change for change in ours if change.path in left]
        edited = list(_edited_submodules(history)) if span.new is None else []
        self._learn_marks([*edited, *(name for change in changes for name in change.paths)])
        nested = history.nested if span.new is None else []
        for change in changes:
            if change.status == "A" and f"{change.path}/" in nested:
                self._skip_repository(change.path)
                continue
            excuses = [self._excuse(path) for path in change.paths]
            if change.made_executable and excuses[0] == _LOCK_FILE:
                excuses[0] = None
            read = partial(history.patch, change, whole=_becomes_source(change, excuses))
            title = f"diff of {history.title(change)}"
            self._add(change.paths, excuses, title, read, tracked=change.tracked)
            if change.status in "MR" and change.old.blob != change.new.blob:
                self._edits[title] = change
        for path in edited:
            excuse = self._excuse(path)
            self._skip(path, excuse or "a submodule with edits of its own", passes=bool(excuse))
        if outside:
            # Their names are withheld, like all else out there.
            count = plural(outside, "changed file")
            self._skip("..", f"{count} outside the working directory", passes=False)

    def _add_files(self, asked: str, paths: Sequence[str]) -> None:
        self._learn_marks(paths)
        nested = self._history.nested if self._history else []
        others = [folder for folder in nested if not f"{asked}/".startswith(folder)]
        for path in paths:
            if folder := next(filter(path.startswith, others), None):
                self._skip_repository(folder.rstrip("/"))
            elif PurePosixPath(path).name != ".git":
                read = partial(whole_file, self._files, path)
                tracked = path == asked or path in self._files.tracked
                self._add([path], [self._excuse(path)], path, read, tracked=tracked)

    def _among(self, withheld: dict[str, str], asked: str) -> Iterator[str]:
        """The withheld files that were asked for. A walk stops at a folder, but git knows more."""
        is_glob = asked not in withheld and set(asked) & set("*?[")
        fits = path_glob([asked if is_glob else f"/{asked or '**'}"])
        yield from (
            path
            for path, why in withheld.items()
            # With no history to say what a folder holds, the folder itself is named.
            if path == asked or (why != IGNORED and not (path.endswith("/") and self._history))
        )
        for path in sorted(path for path in self._files.tracked if not path.endswith("/")):
            if is_plain(path) and fits(path) and self._files.withholds(path):
                yield path

    def _learn_marks(self, paths: Sequence[str]) -> None:
        if self._history and self._base:
            for path, attribute in self._history.attributes(self._base, paths, list(_MARKS)):
                self._marks[path] = f"marked as {_MARKS[attribute]} in the base's .gitattributes"

    def _add(
        self,
        paths: Sequence[str],
        excuses: Sequence[str | None],
        title: str,
        read: Callable[[], str],
        *,
        tracked: bool,
    ) -> None:
        """`paths` has the old name too, if it was renamed, and `excuses` has one for each name."""
        path = paths[0]
        if (path, title) in self._read:
            return None
        if excuses[0] and all(excuses) and path not in self._wanted:
            return self._skip(path, excuses[0], passes=True)
        if len(self._read) >= MAX_FILES:
            return self._skip(path, f"past the limit of {MAX_FILES:,} files", passes=False)
        try:
            text = read()
        except Withheld as refusal:
            why, passes = self._judge(paths, refusal, tracked)
            return self._skip(path, why, passes=passes)
        except TooSlow:
            return self._skip(path, "not read in time (tool_security.tool_timeout)", passes=False)
        except Refused as refusal:
            return self._skip(path, f"unreadable: {refusal}", passes=False)
        if (size := len(text.encode())) > self._bytes_left:
            return self._skip(path, f"past the limit of {MAX_BYTES // 10**6} MB", passes=False)
        self._bytes_left -= size
        clean = self._files.clean
        self._read[path, title] = ChangedFile(path=clean(path), name=clean(title), text=text)
        return None

    def _excuse(self, path: str) -> str | None:
        """Why a path needs no reading, if its name tells."""
        if is_plain(path) and self._files.is_excluded_by_config(path):
            return EXCLUDED
        if path in self._output:
            return OWN_OUTPUT
        if is_lock_file(path):
            return _LOCK_FILE
        if is_sample(path) and self._files.withholds(path) == SECRET:
            return "a sample of a secret file"
        return self._marks.get(path)

    def _judge(self, paths: Sequence[str], refusal: Withheld, tracked: bool) -> tuple[str, bool]:
        """Why the guard kept a file back, and whether that passes."""
        why = refusal.reason
        if is_opaque(refusal) and all(map(has_binary_name, paths)):
            return BINARY, True
        if why == BINARY:
            return "not plain text, nor marked as binary in the base's .gitattributes", False
        if why == EXCLUDED and not any(map(self._files.is_excluded_by_config, paths)):
            return "in a folder that is excluded by default (see exclude_patterns)", False
        if why == SECRET and self._files.withholds(_folder_of(paths[0])):
            return "in a folder that is named like one for secrets", False
        # Someone's own .env, lying in the folder, is no part of the change.
        return why, why == SECRET and not tracked and len(paths) == 1

    def _skip_repository(self, path: str) -> None:
        self._skip(path, "an untracked repository or worktree", passes=True)

    def _skip(self, path: str, why: str, *, passes: bool) -> None:
        if passes and path in self._skipped:
            return
        shown = path if is_plain(path) else ascii(path)
        clean = self._files.clean
        self._skipped[path] = Skipped(path=clean(shown), why=clean(why), passes=passes)


def _becomes_source(change: FileChange, excuses: Sequence[str | None]) -> bool:
    """Whether lines that it leaves unchanged may run for the first time, or were never reviewed."""
    suffixes = {PurePosixPath(path).suffix for path in change.paths}
    return change.made_executable or any(excuses[1:]) or len(suffixes) > 1


def _folder_of(path: str) -> str:
    """A harmless name beside `path`, which is withheld only if their folder is."""
    return path[: path.rfind("/") + 1] + "file"


def _commits(git: Git, span: Span) -> tuple[str, ...]:
    with suppress(Refused):  # Nothing may be committed yet.
        ends = (span.new or git.commit("HEAD"), f"^{span.target or span.old}")
        return tuple(git.text("rev-list", "--reverse", "--topo-order", *ends, "--").split())
    return ()


def _messages(git: Git, span: Span) -> tuple[str, ...]:
    with suppress(Refused):  # Nothing may be committed yet.
        commits = (span.new or git.commit("HEAD"), f"^{span.target or span.old}")
        options = ("-z", "--reverse", "--no-merges", "--format=%B", f"-{_MOST_MESSAGES}")
        return tuple(
            clip(git.files.clean(text_of(os.fsencode(text))).strip(), _MESSAGE_CHARS)
            for text in git.fields("log", *options, *commits, "--")
            if not holds_private_key(text)
        )
    return ()


def _edited_submodules(history: GitHistory) -> Iterator[str]:
    """git would look inside them under their own config, so each gets a sandbox of its own."""
    files = history.git.files
    for path in history.submodules():
        root = files.root / path
        if os.path.realpath(root) != str(root) or not os.path.lexists(root / ".git"):
            continue
        try:
            with open_history(Files(root, files.guard, files.clean), history.git.deadline) as inner:
                changes, _ = inner.changes(diff_span(inner.git, []))
                edited = changes or any(_edited_submodules(inner))
        except Refused:
            edited = True  # It cannot be shown to be clean.
        if edited:
            yield path
