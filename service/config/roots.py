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

    def callers_folder(self) -> Path | None:
        """The one that the caller is in. A server's own folder means nothing to one over HTTP."""
        if self.folders is not None:
            return None
        with suppress(OSError):  # The current folder may have been deleted.
            return Path(os.path.realpath(self.started_in))
        return None

    def callers_repository(self) -> Path | None:
        return repository(folder) if (folder := self.callers_folder()) else None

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
        """Refuses a home folder, and a folder whose repository is not this caller's to read."""
        if not folder:
            return
        self.check(folder, "working_directory")
        refuse_home(folder)
        if self.folders is None:
            return
        # A project's history and ADRs are those of its whole repository.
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


def refuse_home(folder: str) -> None:
    """A home folder holds histories, mail and logins that no list of secret files could name."""
    if _holds_a_home(user_path(folder)):
        raise BadRequest(
            f"{clip(os.path.realpath(user_path(folder)), 200)} is a home folder, or is above one, "
            "so it cannot be a project. Give the project's own folder as working_directory "
            "(--dir), or run moot there."
        )


def _holds_a_home(folder: Path) -> bool:
    if not os.path.isdir(folder):  # noqa: PTH112 (it raises for no path)
        return False
    # Another user's home is named after that user.
    homes = ("~", f"~{folder.resolve().name}", "/home", "/Users")
    found = [home.resolve() for home in map(user_path, homes) if home.is_absolute()]
    places = (place for home in found for place in (home, *home.parents))
    # Compared as files, since one folder may have names that differ in case or by a mount.
    return any(os.path.isdir(place) and folder.samefile(place) for place in places)  # noqa: PTH112
