"""The Workspace of a folder on this machine."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ...models.evidence import Attached, Change, Missing, ReadLimits, Refused, ToolRequest
from . import reading, tools
from .attach import attach, require_text, withheld_warning
from .clock import Deadline
from .coverage import read_change
from .files import AllowedFolder, Files, lines_of
from .git.changes import open_history
from .git.spans import Span
from .rules import SECRET


class LocalWorkspace:
    """Make one for each step: it remembers the ignore files that it has read."""

    def __init__(self, root: str, guard: ReadLimits, clean: Callable[[str], str]) -> None:
        """`root` is a resolved path. `clean` masks the credentials in a text."""
        self._files = Files(Path(root), guard, clean)
        self._deadline = Deadline(guard.timeout)

    @property
    def commands(self) -> list[str]:
        return tools.commands(self._files.guard)

    def tree(self, depth: int, most: int) -> tuple[str, list[str]]:
        text, secrets = reading.tree(self._files, depth, most)
        warning = withheld_warning(dict.fromkeys(secrets, SECRET))
        return self._files.clean(text), [self._files.clean(warning)] if warning else []

    def attach(self, files: Sequence[str], diff: str | None) -> Attached:
        return attach(self._files, files, diff)

    def change(self, files: Sequence[str], diff: str | None) -> Change:
        require_text(self._files, files)
        return read_change(self._files, files, diff)

    def read(self, path: str) -> str:
        return self._files.read(self._files.relative(path))

    def read_at(self, commit: str, path: str) -> str | None:
        if commit:
            with (
                suppress(Missing),
                open_history(self._files, Deadline(self._files.guard.timeout)) as history,
            ):
                return history.read(history.git.commit(commit), self._files.relative(path))
        return None

    def use(self, request: ToolRequest, limit: int) -> str:
        return tools.use(self._files, request, limit)

    def versions(self, path: str, commits: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
        files, found = self._files, set[str | None]()
        path = files.relative(path)
        # The version that seats were shown comes first, since their line numbers are its own.
        for version in dict.fromkeys([files.guard.version, None, *commits]):
            with suppress(Missing):
                yield path, lines_of(self._read(version, path))
                found.add(version)
        if found:
            if commits and commits[-1] not in found:
                yield from ((path, lines_of(text)) for text in self._before_rename(path, commits))
            return

        def ends_so(place: AllowedFolder, name: str) -> bool:
            return place.kinds[name] == "file" and (place.prefix + name).endswith(f"/{path}")

        longer = [p.prefix + name for p, name in islice(files.walk("", self._deadline, ends_so), 2)]
        if len(longer) > 1:
            raise Refused(f"Several files are called {path}.")
        if longer:
            yield from self.versions(longer[0], commits)

    def _before_rename(self, path: str, commits: Sequence[str]) -> list[str]:
        """Its older side, if the diff renamed it. Seats see that side's lines under `path`."""
        *newer, old = commits
        with open_history(self._files, self._deadline) as history:
            changes, _ = history.changes(Span(old, newer[0] if newer else None))
            renamed = [each for each in changes if each.path == path and each.status == "R"]
            return [history.texts(change)[0] for change in renamed]

    def _read(self, version: str | None, path: str) -> str:
        if version is None:
            return self._files.read(path)
        with open_history(self._files, self._deadline) as history:
            return history.read(version, path)
