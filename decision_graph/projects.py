"""Which project a folder belongs to, and where a project keeps its ADRs. git is never run."""

import os
from contextlib import suppress
from pathlib import Path

from ..models.decoding import text_of

ADR_FOLDERS = (
    *(
        f"{parent}{name}"
        for parent in ("docs/", "doc/", "docs/architecture/", "doc/architecture/", "architecture/")
        for name in ("decisions", "adr", "adrs")
    ),
    ".archgate/adrs",
    "adr",
    "adrs",
    "decisions",
    "architecture-decision-record",
    "architecture-decision-records",
)


def repository(folder: Path) -> Path | None:
    """The top of the working tree. A home folder under git holds dotfiles, and is no project."""
    home = Path(os.path.realpath(Path.home()))
    above = (path for path in (folder, *folder.parents) if not home.is_relative_to(path))
    return next((path for path in above if os.path.lexists(path / ".git")), None)


def project_of(folder: str | Path) -> str:
    """Its repository, the same for each worktree. A folder outside any is a project by itself."""
    folder = Path(os.path.realpath(folder))
    top = repository(folder) or folder
    with suppress(OSError, ValueError):
        own = top / (top / ".git").read_text("utf-8").removeprefix("gitdir:").strip()
        common = Path(os.path.realpath(own / (own / "commondir").read_text("utf-8").strip()))
        return str(common.parent if common.name == ".git" else common)
    return str(top)


def adr_folders(top: Path) -> list[Path]:
    """A link that leads out of the project is not followed: a repository may be anyone's."""
    names = list(ADR_FOLDERS)
    with suppress(OSError, ValueError):
        if (named := top / ".adr-dir").is_file():  # A pipe or a device would never end.
            names.insert(0, text_of(named.read_bytes()).strip() or names[0])
    folders = (Path(os.path.realpath(top / name)) for name in names if "\0" not in name)
    return [f for f in dict.fromkeys(folders) if top in f.parents and os.path.isdir(f)]  # noqa: PTH112
