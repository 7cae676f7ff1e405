"""Writes a file all at once or not at all."""

from pathlib import Path

from ..models.private import make_private_folder


def write_whole(path: Path, text: str | bytes, mode: int = 0o666) -> None:
    """A full disk or a kill leaves the file as it was, and never empty or cut short."""
    draft = path.with_name(f"{path.name}.part")
    try:
        draft.unlink(missing_ok=True)  # One that a kill left behind would keep its own mode.
        draft.touch(mode)
        draft.write_bytes(text if isinstance(text, bytes) else text.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_private(path: Path, text: str) -> None:
    """For one of moot's own files, which only its user may read. Its folder is made if need be."""
    make_private_folder(path.parent)
    write_whole(path, text, 0o600)
