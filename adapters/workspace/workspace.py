"""The Workspace of a folder on this machine."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from ...models.checkout import Where
from ...models.evidence import Attached, Change, Missing, ReadLimits, Refused, Sides, ToolRequest
from . import tools
from .attach import attach, withheld_warning
from .clock import Deadline
from .coverage import read_change
from .files import AllowedFolder, Files, Withheld, lines_of
from .git.changes import open_history
from .git.sandbox import open_git
from .git.spans import Span, branch_of, named_span
from .rules import IGNORED, SECRET
from .tree import tree

_TIMEOUTS = 6
"""Reading many files at once may take this many times a tool's timeout."""
_WHERE_SECONDS = 2


class LocalWorkspace:
    """Make one for each step: it remembers the ignore files that it has read."""

    def __init__(self, root: str, guard: ReadLimits, clean: Callable[[str], str]) -> None:
        """`root` is a resolved path. `clean` masks the credentials in a text."""
        self._root, self._guard, self._clean = Path(root), guard, clean
        self._deadline = Deadline(guard.timeout)

    @cached_property
    def _files(self) -> Files:
        files = Files(self._root, self._guard, self._clean)
        if self._guard.reviewed is not None:
            with suppress(Refused), open_history(files, Deadline(self._guard.timeout)) as history:
                history.admit_tracked(self._guard.reviewed)
        return files

    @property
    def commands(self) -> list[str]:
        """What `run_command` offers."""
        return tools.commands(self._guard)

    def tree(self, depth: int, most: int) -> tuple[str, list[str]]:
        """An outline of up to `most` entries, and warnings that name what it withholds."""
        text, secrets = tree(self._files, depth, most)
        warning = withheld_warning(dict.fromkeys(secrets, SECRET))
        return self._files.clean(text), [self._files.clean(warning)] if warning else []

    def where(self, project: str, diff: str | None) -> Where:
        """The version that is checked out, or the newer side of `diff`, as far as git can tell."""
        branch, commit, dirty = "", None, False
        with suppress(Refused), open_git(self._files, Deadline(_WHERE_SECONDS)) as git:
            span = named_span(git, diff or "uncommitted")
            branch = self._clean(branch_of(git, span))
            if not span.new:
                edited = (
                    "diff",
                    "--raw",
                    "--no-renames",
                    "--ignore-submodules=dirty",
                    "HEAD",
                    "--",
                )
                dirty = bool(git.text(*edited))
            # Last, since a commit alone would say that nothing was edited.
            commit = span.new or git.commit("HEAD")
        return Where(
            project=self._clean(project), branch=branch or None, commit=commit, dirty=dirty
        )

    def attach(self, files: Sequence[str], diff: str | None) -> Attached:
        return attach(self._files, files, diff)

    def change(
        self, files: Sequence[str], diff: str | None, versions: Sequence[str] = ()
    ) -> Change:
        guarded = Files(self._root, self._guard, self._clean)
        change = read_change(guarded, files, diff, versions)
        return change.model_copy(update={"warnings": (*change.warnings, *guarded.doubts())})

    def read(self, path: str) -> str:
        return self._files.read(self._files.relative(path))

    def read_at(self, commit: str, path: str) -> str | None:
        """A file as it is in a commit. None if it is not there, or if `commit` is empty."""
        if commit:
            with (
                suppress(Missing),
                open_history(self._files, Deadline(self._files.guard.timeout)) as history,
            ):
                return history.read(history.git.commit(commit), self._files.relative(path))
        return None

    def read_all(self, commit: str, wanted: Callable[[str], bool]) -> dict[str, str | Refused]:
        """The `wanted` files of a commit, by path, or those on disk if `commit` is empty.

        One whose name is withheld is left out, and one whose content is withheld has the refusal.
        """
        files, deadline = self._files, Deadline(_TIMEOUTS * self._guard.timeout)
        if commit:
            with open_history(files, deadline) as history:
                found = history.unscreened_in(history.git.commit(commit), wanted)
        else:
            walk = files.walk("", deadline, lambda place, name: wanted(place.prefix + name))
            paths = [place.prefix + name for place, name in walk if place.kinds[name] == "file"]
            found = {path: files.unscreened(path) for path in paths}
        texts: dict[str, str | Refused] = {}
        for path, data in found.items():
            try:
                texts[path] = files.screen(path, data)
            except Withheld as refusal:
                texts[path] = refusal
        return texts

    def use(self, request: ToolRequest, limit: int) -> str:
        return tools.use(self._files, request, limit)

    def versions(self, path: str, commits: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
        path, found = self._files.relative(path), set[str | None]()
        # The version that seats were shown comes first, since their line numbers are its own.
        for version in dict.fromkeys([self._guard.version, None, *commits]):
            if (lines := self._lines(version, path)) is not None:
                yield path, lines
                found.add(version)
        if not found:
            if longer := self._full_path(path):
                yield from self.versions(longer, commits)
        elif commits and commits[-1] not in found and (was := self._renames(commits).get(path)):
            yield path, self._lines(commits[-1], was) or []

    def sides(self, path: str, commits: Sequence[str]) -> Sides:
        path = self._files.relative(path)
        try:
            new = self._lines(commits[0] if commits[1:] else None, path)
        except Withheld as refusal:
            if not (refusal.reason == IGNORED and path in self._files.committed):
                raise
            new = None  # The change takes it out of git.
        old = None
        with suppress(*([] if new is None else [Withheld])):
            old = self._lines(commits[-1], path) if commits else None
            if commits and old is None and new and (was := self._renames(commits).get(path)):
                old = self._lines(commits[-1], was)
        if new is None:
            moved = (now for now, was in self._renames(commits).items() if was == path)
            if other := self._full_path(path) if old is None else next(moved, None):
                return self.sides(other, commits)
        return Sides(path, new, old)

    def _full_path(self, path: str) -> str | None:
        """The one file whose path ends so. Seats often leave out the first folders."""

        def ends_so(place: AllowedFolder, name: str) -> bool:
            return place.kinds[name] == "file" and (place.prefix + name).endswith(f"/{path}")

        found = islice(self._files.walk("", self._deadline, ends_so), 2)
        longer = [place.prefix + name for place, name in found]
        if len(longer) > 1:
            raise Refused(f"Several files are called {path}.")
        return longer[0] if longer else None

    def _renames(self, commits: Sequence[str]) -> dict[str, str]:
        """Each renamed file's old name, by its new one, under which seats see both sides."""
        if not commits:
            return {}
        *newer, old = commits
        with open_history(self._files, self._deadline) as history:
            changes, _ = history.changes(Span(old, newer[0] if newer else None))
            return {each.path: each.paths[-1] for each in changes if each.status == "R"}

    def _lines(self, version: str | None, path: str) -> list[str] | None:
        """None if the version has no such file. The version None is what is on disk."""
        with suppress(Missing):
            if version is None:
                return lines_of(self._files.read(path))
            with open_history(self._files, self._deadline) as history:
                return lines_of(history.read(version, path))
        return None
