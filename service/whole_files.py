"""Writes a file all at once or not at all."""

from pathlib import Path


def write_whole(path: Path, text: str) -> None:
    """A full disk or a kill leaves the file as it was, and never empty or cut short."""
    draft = path.with_name(f"{path.name}.part")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
