"""Keeps moot's own folders from the machine's other users."""

import stat
from contextlib import suppress
from pathlib import Path


def make_private_folder(folder: Path) -> None:
    """Makes it, and any that are missing above it. One that is there already keeps its mode."""
    if not folder.parent.exists():
        make_private_folder(folder.parent)
    folder.mkdir(0o700, exist_ok=True)


def close_folder(folder: Path) -> None:
    """Takes away other users' rights, unless it is the home folder or is shared, as /tmp is."""
    with suppress(OSError, RuntimeError):  # It may not be there yet, or may be another user's.
        mode = folder.stat().st_mode
        if mode & 0o077 and not mode & stat.S_ISVTX and folder.resolve() != Path.home().resolve():
            folder.chmod(stat.S_IMODE(mode) & ~0o077)
