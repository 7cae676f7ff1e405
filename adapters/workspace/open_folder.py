"""An open folder. Names are opened relative to it, and never through a link.

So nothing that is swapped for a link between a check and a read can lead outside. Windows has
no such calls: there a path is checked just before it is opened.
"""

import errno
import os
import stat
from collections.abc import Generator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

Kind = Literal["file", "folder", "link", "special"]

BY_HANDLE = os.open in os.supports_dir_fd
# O_NONBLOCK, or opening a named pipe would wait for a writer.
_FLAGS = sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_NOCTTY", "O_BINARY"))
_SMALL = 32_768


class Listed(Protocol):
    """A folder on disk, or in a commit."""

    def kinds(self) -> dict[str, Kind]: ...
    def enter(self, name: str) -> AbstractContextManager["Listed"]: ...
    def read(self, name: str, limit: int) -> bytes | None: ...


@dataclass(frozen=True)
class Folder:
    _at: int | Path

    def kinds(self) -> dict[str, Kind]:
        with os.scandir(self._at) as entries:
            return {entry.name: _kind(entry) for entry in entries}

    @contextmanager
    def enter(self, name: str) -> Generator["Folder"]:
        if isinstance(self._at, Path):
            yield Folder(_direct(self._at / name))
            return
        handle = os.open(name, _FLAGS | os.O_DIRECTORY, dir_fd=self._at)
        try:
            yield Folder(handle)
        finally:
            os.close(handle)

    def read(self, name: str, limit: int) -> bytes | None:
        """None if it is longer than `limit`."""
        if isinstance(self._at, Path):
            handle = os.open(_direct(self._at / name), _FLAGS)
        else:
            handle = os.open(name, _FLAGS, dir_fd=self._at)
        try:
            # Most files end within one read. Unlike `read`, it fails on a pipe and takes nothing.
            if BY_HANDLE and len(data := os.pread(handle, _SMALL, 0)) < min(_SMALL, limit):
                return data
            status = os.fstat(handle)
            if not stat.S_ISREG(status.st_mode):
                raise OSError(errno.EINVAL, "Not a regular file")
            return os.read(handle, status.st_size) if status.st_size <= limit else None
        finally:
            os.close(handle)


@contextmanager
def open_folder(path: Path) -> Generator[Folder]:
    """`path` is already resolved, so a link in it was put there since."""
    _direct(path)
    if not BY_HANDLE:
        yield Folder(path)
        return
    handle = os.open(path, _FLAGS | os.O_DIRECTORY)
    try:
        yield Folder(handle)
    finally:
        os.close(handle)


def _direct(path: Path) -> Path:
    if Path(os.path.realpath(path)) != path:
        raise OSError(errno.ELOOP, "It is a link")
    return path


def _kind(entry: os.DirEntry[str]) -> Kind:
    if entry.is_file(follow_symlinks=False):
        return "file"
    if entry.is_dir(follow_symlinks=False):
        return "folder"
    return "link" if entry.is_symlink() else "special"
