"""Which files in a folder are decision records, and what each is called in the store."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ...models.base import storable
from ...models.errors import BadRequest
from ..projects import ADR_FOLDERS, adr_folders, project_of, repository
from .dates import year_first
from .read import FORMATS

MAX_ADRS = 5000
MAX_FOLDERS = 20_000
"""So many of a project's folders are looked through for those of its packages' records."""
_RECORD_FOLDER = re.compile(
    r"(?i)adrs?|(?:architectur(?:e|al)[-_ ])?(?:decisions|decision[-_ ](?:records?|logs?))"
)
_NOT_OWN = re.compile(r"\..*|node_modules|site-packages|venv|target|build|dist|__pycache__")
_SAMPLES = re.compile(r"(?i)(?:.*[-_])?tests?|fixtures|testdata|examples?|vendor|third[-_]party")
_INDEX = re.compile(r"(?i)readme|_?index|toc")
_TEMPLATE = re.compile(
    r"(?i)(?:(?:m?adr|dr|decision|record|[0xn]+)[-_ ]*){0,4}template.*"
    r"|.{0,12}?\d[-_ ]+(?:m?adr[-_])?template|(?:\D*|[\W0]*)(?:mod[eè]le|vorlage|plantilla)"
)
_OTHER_TEXT = (".txt", ".org", ".html", ".pdf", ".doc", ".docx", ".odt", ".textile")

PassedOver = Callable[[Path, str], None]
"""Is told of a file or folder that is not read, and why."""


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


def name_of(file: Path) -> str:
    """The README of the folder 0007-use-x goes by its folder's name."""
    own_folder = _INDEX.fullmatch(file.stem) and re.match(
        r"(?i)(?:adr-?)?\d+[-_]\D", file.parent.name
    )
    return file.parent.name if own_folder else file.stem


def day_of(file: Path) -> datetime | None:
    """The date in a name such as 20240305-use-x.md."""
    return year_first(name_of(file)[: len("adr-2024-03-05-")])


def number_of(file: Path) -> int | None:
    """The 7 of 0007-use-x.md, adr-7.md or DR007.md. A date is no number."""
    found = re.match(r"(?i)(?:adr[-_ ]?|(?:[a-z]{1,5}[-_ ]?){1,2}(?=0\d\d))?(\d+)", name_of(file))
    return int(found[1]) if found and not day_of(file) else None


class References:
    """Finds the file that a record means by a link, a name, a number or a date."""

    def __init__(self, files: Collection[Path]) -> None:
        self._files = files
        self._known = defaultdict[tuple[Path, object], list[Path]](list)
        for file in files:
            for key in {name_of(file), number_of(file), day_of(file)} - {None}:
                self._known[_series_of(file), key].append(file)

    def find(self, reference: str, file: Path) -> Path | None:
        """None too if several fit, as when two records have one number."""
        target = Path(os.path.normpath(file.parent / unquote(reference).strip()))
        if target in self._files:
            return target
        for key in (target.name, name_of(target), number_of(target), day_of(target)):
            if found := self._known.get((_series_of(file), key)):
                return None if found[1:] else found[0]
        return None


def _series_of(file: Path) -> Path:
    return file.parent if name_of(file) == file.stem else file.parent.parent


def record_folders(top: Path, passed_over: PassedOver) -> list[Path]:
    """A project's folders of records: its own, and then those of its packages."""
    found = adr_folders(top)
    for folder in _folders_under(top, found, passed_over):
        if any(map(_SAMPLES.fullmatch, folder.relative_to(top).parts)):
            passed_over(
                folder, "it is among tests, examples or others' code. Import it by its path"
            )
        else:
            found.append(folder)
    return found


def _folders_under(top: Path, known: Collection[Path], passed_over: PassedOver) -> Iterator[Path]:
    """The nearest first. Neither links nor other repositories are entered."""
    waiting = [top]
    for count, folder in enumerate(waiting):
        if count == MAX_FOLDERS:
            passed_over(top, f"only {MAX_FOLDERS:,} of its folders were looked through")
            return
        _, inner, names = next(os.walk(folder), ("", list[str](), list[str]()))
        if folder in known or (folder != top and ".git" in (*inner, *names)):
            continue
        if folder != top and _RECORD_FOLDER.fullmatch(folder.name) and any(map(_is_page, names)):
            yield folder
            continue
        own = (folder / name for name in sorted(inner) if not _NOT_OWN.fullmatch(name))
        waiting += (each for each in own if not each.is_symlink())


def _is_page(name: str) -> bool:
    return Path(name).suffix.lower() in FORMATS


def pages_in(folder: Path, passed_over: PassedOver) -> list[Path]:
    """The files that may be records. Pictures and the like are left without a word."""
    pages: list[Path] = []
    for parent, inner, names in os.walk(folder):
        inner[:] = [name for name in inner if name[0] != "." and name != "node_modules"]
        for file in (Path(parent, name) for name in sorted(names) if name[0] != "."):
            if file.suffix.lower() in _OTHER_TEXT:
                passed_over(file, "it is not Markdown, reStructuredText or AsciiDoc")
            elif _is_page(file.name):
                if cause := _why_no_record(file):
                    passed_over(file, cause)
                else:
                    pages.append(file)
        if len(pages) > MAX_ADRS:
            raise BadRequest(
                f"{folder} has over {MAX_ADRS:,} pages. Name the folder of ADRs in it."
            )
    return sorted(pages)


def may_be_record(path: str, adr_dir: str = "") -> bool:
    """By its path from the repository's top alone. `adr_dir` is what its .adr-dir says."""
    if not _is_page(path):
        return False
    file, named = Path(path), Path(adr_dir.strip()).as_posix()
    if _INDEX.fullmatch(name_of(file)) or _TEMPLATE.fullmatch(name_of(file)):
        return False
    if path.startswith(tuple(f"{folder}/" for folder in (*ADR_FOLDERS, named))):
        return True
    for folder in file.parts[:-1]:
        if _RECORD_FOLDER.fullmatch(folder):
            return True
        if _NOT_OWN.fullmatch(folder) or _SAMPLES.fullmatch(folder):
            return False
    return bool(re.match(r"(?i)adr[-_ ]?\d", file.name))


def _why_no_record(file: Path) -> str | None:
    if _INDEX.fullmatch(name_of(file)):
        return "it is the folder's index"
    if _TEMPLATE.fullmatch(name_of(file)):
        return "it is a template"
    # A link may lead out of the project, and a pipe would never end.
    return "it is a link or a pipe" if file.is_symlink() or file.is_fifo() else None
