"""What changed between two versions.

git says only which files changed. Both sides of each are read through the guard, and the patch
is made from those, so a diff can show nothing that `read_file` would refuse.
"""

import os
import shutil
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property

from ....models.evidence import Missing
from ..clock import Deadline
from ..files import ENCRYPTED, POINTER, Files, Withheld, is_opaque
from ..git_process import GitFailed
from ..rules import EXCLUDED, IGNORED, SECRET
from ..secret_files import is_secret
from . import unseen
from .patch_lines import patch_lines
from .sandbox import REGULAR, Git, open_git
from .spans import INDEX, Span, diff_span

CONFLICT = "in a merge conflict"
FILTERED = "rewritten by a git filter when it is staged, so `git add` it first"
_STORING_FILTERS = ("lfs", "annex", "git-crypt")
"""These keep a file elsewhere or encrypted. What any other filter removes is not for sharing."""
RENAME_HISTORY = 1_000
"""How many commits are searched for other names that a secret has had."""
_ABSENT = "000000"
_SUBMODULE = "160000"
_RAW = ("--raw", "-z", "--no-abbrev", "--ignore-submodules=dirty")


@dataclass(frozen=True)
class _Side:
    name: str
    mode: str
    blob: str


_Pair = tuple[str, _Side, _Side]
"""A status letter, and the file before and after."""


@dataclass(frozen=True)
class FileChange:
    path: str
    status: str
    old: _Side
    new: _Side
    on_disk: bool
    withheld: str | None
    paths: tuple[str, ...]
    """`path` and, if it was renamed, what it was called."""
    tracked: bool

    @property
    def made_executable(self) -> bool:
        return self.new.mode == unseen.EXECUTABLE != self.old.mode


class GitHistory:
    def __init__(self, git: Git) -> None:
        self.git, self._files = git, git.files
        self._compared: dict[tuple[str, str | None], list[_Pair]] = {}

    def admit_tracked(self, versions: Sequence[str]) -> None:
        """Lifts the ignore rules from what git tracks, now or in these versions."""
        for path in self.listed("ls-files"):
            folders = (path[: end + 1] for end, sign in enumerate(path) if sign == "/")
            self._files.tracked.update([path, *folders])
        for commit in filter(None, versions):
            self._files.committed.update(self.listed("ls-tree", "-r", "--name-only", commit))

    def listed(self, command: str, *args: str) -> list[str]:
        """The paths that a git command lists in the working directory, withheld or not."""
        names = self.git.fields(command, "-z", *args)
        return [path for name in names if (path := self.git.inside(name))]

    def entries(self, version: str) -> dict[str, tuple[str, str]]:
        """The mode and the blob of each path in a commit or the INDEX, withheld or not."""
        listing = ("ls-tree", "-rz", version) if version else ("ls-files", "-z", "--stage")
        entries: dict[str, tuple[str, str]] = {}
        for entry in self.git.fields(*listing):
            details, _, name = entry.partition("\t")
            if path := self.git.inside(name):
                mode, *rest = details.split()
                entries[path] = mode, rest[1] if version else rest[0]
        return entries

    def conflicted(self) -> set[str | None]:
        """The paths that a merge left in conflict, whether or not they are resolved by now."""
        entries = self.git.fields("ls-files", "-z", "--unmerged", "--resolve-undo")
        return {self.git.inside(entry.partition("\t")[2]) for entry in entries}

    def changes(self, span: Span) -> tuple[list[FileChange], int]:
        """The changes in the working directory, and how many there are outside it."""
        if not (pairs := self._compare(span)):
            return [], 0
        self._taint(pairs, self._aliases)
        changes: list[FileChange] = []
        outside = 0
        filtered = self._filtered([new.name for *_, new in pairs]) if span.new is None else {}
        for status, old, new in pairs:
            before, after = self.git.inside(old.name), self.git.inside(new.name)
            if (path := after or before) is None:
                if not (span.new is None and f"{new.name}/" in self._untracked):  # A worktree.
                    outside += 1
                continue
            # A file that crossed the working directory's edge is shown only on this side of it.
            if before is None:
                status, old = "A", _Side(new.name, _ABSENT, "")
            elif after is None:
                status, new = "D", _Side(old.name, _ABSENT, "")
            reason = self.withholds(path) or self.withholds(before or path)
            on_disk, paths = span.new is None, tuple(dict.fromkeys([path, before or path]))
            tracked = not (on_disk and status == "A" and new.name in self._untracked)
            if new.name in filtered and status != "D":
                on_disk, new = False, replace(new, blob=filtered[new.name])
                reason = reason or (None if new.blob else FILTERED)
            if tracked or reason != IGNORED:
                changes.append(FileChange(path, status, old, new, on_disk, reason, paths, tracked))
        return changes, outside

    def _filtered(self, names: Sequence[str]) -> dict[str, str]:
        """Those that git would pass through a filter, such as one that strips a notebook.

        No filter is run here. So each has its staged blob, or "" if it was edited since.
        """
        filters, attributes = self.git.repository.filters(self.git.deadline)
        if not (filters := {name for name in filters if not name.startswith(_STORING_FILTERS)}):
            return {}
        (personal := self.git.scratch / "attributes").write_bytes(attributes)
        command = ("-c", f"core.attributesFile={personal}", "check-attr", "--stdin", "-z", "filter")
        fields = self.git.fields(*command, stdin=os.fsencode("\0".join(names)))
        used = zip(fields[::3], fields[2::3], strict=True)
        found = [name for name, value in used if value in filters]
        staged = self._unedited() if found else {}
        return {name: staged.get(name, "") for name in found}

    def _unedited(self) -> dict[str, str]:
        """The blob of each file that has the size and the time that it was staged with."""
        git, prefix = replace(self.git, index="index-dated-ahead"), self.git.repository.prefix
        # Of a file that is as new as the index, git would compare the unfiltered text.
        with suppress(FileNotFoundError):
            copy = shutil.copy(git.scratch / self.git.index, git.scratch / git.index)
            os.utime(copy, (time.time(), time.time() + 60))
        edited = set(git.fields("diff-files", "-z", "--name-only", "--ignore-submodules"))
        staged = {prefix + path: blob for path, (_, blob) in self.entries(INDEX).items()}
        return {name: blob for name, blob in staged.items() if name not in edited}

    def _compare(self, span: Span) -> list[_Pair]:
        """Kept, since the search for aliases wants the uncommitted changes too."""
        if (ends := (span.old, span.new)) not in self._compared:
            sides = ("--cached", span.old) if span.new == INDEX else ends
            git = self._with_new_files if span.new is None and self._untracked else self.git
            fields = git.fields("diff", *_RAW, "-M", *filter(None, sides), "--")
            self._compared[ends] = _pairs(fields)
        return self._compared[ends]

    @cached_property
    def _untracked(self) -> set[str]:
        return set(self.git.fields("ls-files", "-z", "--others", "--exclude-standard"))

    @property
    def nested(self) -> list[str]:
        """The untracked folders that are repositories or worktrees, each ending in a slash."""
        paths = (self.git.inside(name) for name in self._untracked if name.endswith("/"))
        return sorted(filter(None, paths))

    @cached_property
    def _with_new_files(self) -> Git:
        """New files go in a second index, so that git shows them and sees which were renamed."""
        git = replace(self.git, index="index-with-new-files")
        with suppress(FileNotFoundError):
            shutil.copy2(git.scratch / self.git.index, git.scratch / git.index)
        blob = "1" * len(self.git.empty_tree)  # git reads the file, since its time differs.
        entries = (
            # A name that ends in a slash is a repository of its own.
            f"{_SUBMODULE if name.endswith('/') else '100644'} {blob}\t{name.rstrip('/')}\0"
            for name in self._untracked
        )
        git.text("update-index", "-z", "--index-info", stdin=os.fsencode("".join(entries)))
        return git

    def withholds(self, path: str) -> str | None:
        if reason := self._files.withholds(path, ignores=path not in self._files.committed):
            return reason
        renamed = self.git.repository.prefix + path in self._aliases
        return "a withheld file, renamed" if renamed else None

    @property
    def _aliases(self) -> set[str]:
        if self._files.aliases is None:
            self._files.aliases = self._find_aliases()
        return self._files.aliases

    def _find_aliases(self) -> set[str]:
        """The names that secret and excluded files had before or after a rename."""
        commits = self.git.output("rev-list", "--all", f"-{RENAME_HISTORY}")
        renames = ("diff-tree", "--stdin", "--no-commit-id", "-r", *_RAW, "--diff-filter=R")
        try:
            fields = self.git.fields(*renames, "-M", stdin=commits)
        except GitFailed:  # A partial clone lacks the old texts, but knows which were equal.
            fields = self.git.fields(*renames, "-M100%", stdin=commits)
        return self._taint(_pairs(fields) + self._compare(diff_span(self.git, [])), set())

    def _taint(self, changed: Sequence[_Pair], tainted: set[str]) -> set[str]:
        pairs = [{old.name, new.name} for status, old, new in changed if status == "R"]
        tainted.update(name for pair in pairs for name in pair if self._is_private(name))
        while spread := [pair for pair in pairs if len(pair & tainted) == 1]:
            self.git.deadline.check()
            tainted.update(*spread)
        return tainted

    def _is_private(self, name: str) -> bool:
        self.git.deadline.check()
        if (path := self.git.inside(name)) is not None:
            return self._files.withholds(path, ignores=False) in (SECRET, EXCLUDED)
        folders = name.split("/")[:-1]
        return is_secret(name, folder=False) or any(is_secret(f, folder=True) for f in folders)

    def read(self, version: str, path: str) -> str:
        """A file as it is in a commit, or in the INDEX."""
        if reason := self.withholds(path):
            raise Withheld(path, reason)
        name = self.git.repository.prefix + path
        listing = ("ls-tree", "-z", version) if version else ("ls-files", "-z", "--stage")
        for entry in self.git.fields(*listing, "--", name):
            details, _, listed = entry.partition("\t")
            if listed == name:
                mode, *rest = details.split()
                data = self.git.blob(path, mode, rest[1] if version else rest[0])
                return self._files.screen(path, data)
        raise Missing(f"There is no file {path} in that commit.")

    def unscreened_in(self, commit: str, wanted: Callable[[str], bool]) -> dict[str, bytes | None]:
        """A commit's `wanted` files whose names are allowed, as `Files.unscreened` gives them."""
        found: dict[str, bytes | None] = {}
        blobs: dict[str, tuple[str, int]] = {}
        for entry in self.git.fields("ls-tree", "-r", "-l", "-z", commit):
            details, _, name = entry.partition("\t")
            mode, _, blob, size = details.split()
            path = self.git.inside(name)
            if path and mode in REGULAR and wanted(path) and not self.withholds(path):
                if not size.isdigit():  # A partial clone lacks it.
                    raise GitFailed(f"The history lacks {path}, and moot never fetches.")
                found[path] = None
                if int(size) <= self._files.guard.max_file_bytes:
                    blobs[path] = blob, int(size)
        ids = "".join(f"{blob}\n" for blob, _ in blobs.values()).encode()
        if (output := self.git.output("cat-file", "--batch", stdin=ids)) is None:
            raise GitFailed("The files are too large to be read together.")
        end = 0
        for path, (_, size) in blobs.items():
            start = output.index(b"\n", end + 1) + 1  # Past the line that git puts before each.
            found[path] = output[start : (end := start + size)]
        return found

    def attributes(
        self, commit: str, paths: Sequence[str], wanted: Sequence[str]
    ) -> Iterator[tuple[str, str]]:
        """Each path with each `wanted` attribute that the commit's .gitattributes files set."""
        git, prefix = replace(self.git, index="index-of-commit"), self.git.repository.prefix
        git.text("read-tree", commit)
        names = os.fsencode("".join(f"{prefix}{path}\0" for path in paths))
        fields = git.fields("check-attr", "--cached", "--stdin", "-z", *wanted, stdin=names)
        for name, attribute, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
            if value in ("set", "true"):
                yield name.removeprefix(prefix), attribute

    def submodules(self) -> Iterator[str]:
        return (path for path, (mode, _) in self.entries(INDEX).items() if mode == _SUBMODULE)

    def patch(self, change: FileChange, *, whole: bool = False) -> str:
        """Each line under its number: in the new file or, if it was removed, in the old one.

        Above them stands whatever the change does that they do not show. With `whole`, no line of
        the new file is left out.
        """
        sides, notes = self._sides(change), list[str]()
        new = self._files.screen(change.path, sides[1])
        before, after = (data or b"" for data in sides)
        try:
            old = self._files.screen(change.path, sides[0])
        except Withheld as refusal:
            # The new text can stand alone, unless its owner keeps it encrypted.
            why = refusal.reason
            if not (new and is_opaque(refusal) and (whole or why == POINTER)) or why == ENCRYPTED:
                raise
            old, before, notes = "", b"", [f"The old file is not shown: it is {why}."]
        if change.on_disk and b"\r\n" not in before:
            after = self._as_committed(change.new.name, after)
        lines = patch_lines(self.git, old, new, whole=whole)
        modes = (None if side.mode == _ABSENT else side.mode for side in (change.old, change.new))
        notes += [*unseen.of_modes(*modes), *unseen.of_bytes(before, after)]
        notes += unseen.of_lines(lines)
        if old == new and not notes and before != after:
            notes = ["The file changes in a way that cannot be shown, such as within a masked key."]
        unchanged = "(no line differs)" if old else "(The file is empty.)"
        return "\n".join([*(f"({note})" for note in notes), *lines]) or unchanged

    def _as_committed(self, name: str, data: bytes) -> bytes:
        """CRLF on disk is no change where git turns it into LF, as it does on Windows."""
        if (plain := data.replace(b"\r\n", b"\n")) == data:
            return data
        stored = self.git.text("hash-object", "--stdin", f"--path={name}", stdin=data)
        return plain if stored == self.git.text("hash-object", "--stdin", stdin=plain) else data

    def texts(self, change: FileChange) -> tuple[str, str]:
        """The file before and after."""
        old, new = (self._files.screen(change.path, data) for data in self._sides(change))
        return old, new

    def _sides(self, change: FileChange) -> tuple[bytes | None, bytes | None]:
        if change.withheld:
            raise Withheld(change.path, change.withheld)
        if change.status == "U":
            raise Withheld(change.path, CONFLICT)
        return self._unscreened(change, change.old), self._unscreened(change, change.new)

    def _unscreened(self, change: FileChange, side: _Side) -> bytes | None:
        if side.mode == _ABSENT:
            return b""
        if side.mode == _SUBMODULE:
            raise Withheld(change.path, "a repository of its own")
        if change.on_disk and side is change.new:
            return self._files.unscreened(change.path)
        return self.git.blob(change.path, side.mode, side.blob)

    def title(self, change: FileChange) -> str:
        if change.status == "R" and not change.withheld:
            return f"{change.path} (renamed from {self.git.inside(change.old.name)})"
        return change.path + {"A": " (new)", "D": " (deleted)"}.get(change.status, "")


@contextmanager
def open_history(files: Files, deadline: Deadline) -> Generator[GitHistory]:
    with open_git(files, deadline) as git:
        yield GitHistory(git)


def _pairs(fields: Iterable[str]) -> list[_Pair]:
    pairs: list[_Pair] = []
    rest = iter(fields)
    for details in rest:
        old_mode, new_mode, old_blob, new_blob, status = details.removeprefix(":").split()
        old = next(rest)
        new = next(rest) if status[0] == "R" else old
        pairs.append((status[0], _Side(old, old_mode, old_blob), _Side(new, new_mode, new_blob)))
    return pairs
