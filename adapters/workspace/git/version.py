"""The files of a commit, or of the index, for the tools that walk folders."""

import hashlib
from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from ..files import AllowedFolder, Files, Withheld
from ..open_folder import Folder, Kind, Listed, open_folder
from .changes import GitHistory

_KINDS: dict[str, Kind] = {"120000": "link", "160000": "folder"}


class VersionFiles(Files):
    """The guard is the same, and what the history withholds is withheld too."""

    def __init__(self, history: GitHistory, version: str) -> None:
        on_disk = history.git.files
        super().__init__(on_disk.root, on_disk.guard, on_disk.clean)
        self.history, self.entries = history, history.entries(version)
        self.repository = on_disk.repository
        self.listings = defaultdict[str, dict[str, Kind]](dict)
        for path, (mode, _) in self.entries.items():
            prefix, (*folders, name) = "", path.split("/")
            for folder in folders:
                self.listings[prefix][folder] = "folder"
                prefix += f"{folder}/"
            self.listings[prefix][name] = _KINDS.get(mode, "file")
        # Today's ignore rules decide, and not the version's own, which a change could rewrite.
        self.tracked.update(self.entries, self.listings)

    @contextmanager
    def _open_root(self) -> Generator[Listed]:
        with open_folder(self.root) as disk:
            yield _Folder(self, "", disk)

    @contextmanager
    def place(self, path: str) -> Generator[tuple[AllowedFolder, str]]:
        if reason := self._hides(path):
            raise Withheld(path, reason)
        with super().place(path) as found:
            yield found

    def walk(self, *args: Any, **options: Any) -> Iterator[tuple[AllowedFolder, str]]:
        found = super().walk(*args, **options)
        return ((place, name) for place, name in found if not self._hides(place.prefix + name))

    def _hides(self, path: str) -> str | None:
        return self.history.withholds(path) if path and f"{path}/" not in self.listings else None


@dataclass(frozen=True)
class _Folder:
    files: VersionFiles
    prefix: str
    disk: Folder | None

    def kinds(self) -> dict[str, Kind]:
        return self.files.listings[self.prefix]

    @contextmanager
    def enter(self, name: str) -> Generator[Listed]:
        with ExitStack() as stack:
            disk = None
            with suppress(OSError):
                disk = self.disk and stack.enter_context(self.disk.enter(name))
            if disk and self.prefix + name in self.files.entries:
                yield disk  # A submodule, whose history is not read.
            else:
                yield replace(self, prefix=f"{self.prefix}{name}/", disk=disk)

    def read(self, name: str, limit: int) -> bytes | None:
        """From the disk if the same bytes are there, since git would be started for each file."""
        _, blob = self.files.entries[self.prefix + name]
        with suppress(OSError):
            if self.disk and (data := self.disk.read(name, limit)) is not None:
                for stored in (data, data.replace(b"\r\n", b"\n")):
                    digest = hashlib.sha1 if len(blob) == 40 else hashlib.sha256
                    if digest(b"blob %d\0%b" % (len(stored), stored)).hexdigest() == blob:
                        return stored
        return self.files.history.git.output("cat-file", "blob", blob, limit=limit)
