"""The folders in which a caller may have moot read or write."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...decision_graph.projects import project_of, repository
from ...models.base import clip, user_path
from ...models.errors import BadRequest


@dataclass(frozen=True)
class Roots:
    folders: Sequence[Path] | None = None
    """None for a caller on this machine, who could open any of these files without moot."""
    started_in: str | Path = "."
    """Where a caller on this machine is."""

    def callers_repository(self) -> Path | None:
        """The one that the caller is in. A server's own folder means nothing to one over HTTP."""
        if self.folders is not None:
            return None
        with suppress(OSError):  # The current folder may have been deleted.
            return repository(Path(os.path.realpath(self.started_in)))
        return None

    def hold(self, path: str | Path) -> bool:
        """Wherever its links lead, and whether or not it exists."""
        if self.folders is None:
            return True
        try:
            real = Path(os.path.realpath(user_path(path)))
        except (OSError, ValueError):
            return False
        return any(real.is_relative_to(os.path.realpath(root)) for root in self.folders)

    def check(self, path: str | Path, what: str) -> None:
        """Call it before looking for the path, so that no refusal tells what is there."""
        if not self.hold(path):
            raise self._refusal(f"{what} {clip(str(path), 200)!r}")

    def check_project(self, folder: str | None) -> None:
        """A project's history and ADRs are those of its whole repository."""
        if self.folders is None or not folder:
            return
        self.check(folder, "working_directory")
        real = Path(os.path.realpath(user_path(folder)))
        if not (self.hold(repository(real) or real) and self.hold(project_of(real))):
            raise self._refusal(f"The repository that holds {clip(folder, 200)!r}")

    def _refusal(self, subject: str) -> BadRequest:
        listed = ", ".join(map(str, self.folders or ())) or "there are none"
        return BadRequest(
            f"{subject} is outside the folders that callers over HTTP may use ({listed}). Paths "
            "are the server's own. Send the text instead, or add the folder to server.roots."
        )


ANYWHERE = Roots()
