"""Which files in a folder are decision records, and what each is called in the store."""

import os
import re
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ...models.base import storable
from ...models.errors import BadRequest
from ..projects import ADR_FOLDERS, project_of, repository

MAX_ADRS = 5000
_NOT_A_RECORD = re.compile(
    r"(?i)readme|_?index|toc|(?:adr[-_])?(?:[0x]+[-_])?(?:m?adr[-_])?template.*"
)


class AdrLocation(NamedTuple):
    project: str | None
    path: str
    """The same in every worktree: the file's path in the main one."""

    @property
    def id(self) -> str:
        return f"adr-{sha256(self.path.encode()).hexdigest()[:12]}"


def place_of(file: Path) -> AdrLocation:
    if top := repository(file.parent):
        project = project_of(top)
        return AdrLocation(project, storable(str(project / file.relative_to(top))))
    inside = (file.as_posix().rpartition(f"/{name}/")[0] for name in ADR_FOLDERS)
    top = min(filter(None, inside), key=len, default=None)
    return AdrLocation(top and str(Path(top)), storable(str(file)))


def number_of(file: Path) -> int | None:
    """The 7 of 0007-use-x.md or adr-007.md."""
    found = re.match(r"(?i)(?:adr[-_ ]?)?(\d+)", file.name)
    return int(found[1]) if found else None


def pages_in(folder: Path) -> list[Path]:
    pages: list[Path] = []
    for parent, inner, names in os.walk(folder):
        inner[:] = [name for name in inner if name[0] != "." and name != "node_modules"]
        pages += (
            file
            for file in (Path(parent, name) for name in names if name[0] != ".")
            if file.suffix.lower() in (".md", ".markdown")
            and not _NOT_A_RECORD.fullmatch(file.stem)
            # A link may lead out of the project, and a pipe would never end.
            and not (file.is_symlink() or file.is_fifo())
        )
        if len(pages) > MAX_ADRS:
            raise BadRequest(
                f"{folder} has over {MAX_ADRS:,} pages. Name the folder of ADRs in it."
            )
    return sorted(pages)
