"""The guard: the files under the working directory that may be read. Nothing else reads them.

What a seat reads goes to its vendor, and a seat may ask for any path. So every route to a file's
text (the tools, attachments, citations and diffs) passes the same three checks.

1. The path. `Files.relative` turns what was asked for into a path from the root, by its text
   alone, and refuses one that leads outside.
2. Each name on the way. `Files.place` goes down one folder at a time. It opens only names that
   the folder lists, and never a link (open_folder.py). At each name it asks the rules (rules.py),
   which withhold secret files, the config's `exclude_patterns` and whatever git ignores. Each
   folder's .gitignore adds to the rules for what lies under it.
3. The content. `Files.screen` withholds a file that is too large, is binary, is only a pointer or
   holds a private key, and masks credentials in the rest before anything is searched or cut. A
   PDF is turned into its text first (media.py).

A file in git's history has no folder to walk. Its path is judged by today's rules
(`Files.withholds`), and its bytes go through the same `screen`. In a review, the ignore rules do
not apply to a file that git tracks (`GitHistory.admit_tracked`).

Two things must stay true. A withheld name gets the same answer whether or not it exists, so a
refusal tells a seat nothing. And where the guard cannot tell, as with a .gitignore that is too
large to read, it withholds.
"""

import os
import posixpath
import re
import unicodedata
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...models.base import clip, plural
from ...models.call import Image
from ...models.credentials import holds_private_key
from ...models.decoding import doubt_of, text_of
from ...models.evidence import Missing, ReadLimits, Refused
from .clock import Deadline
from .media import Unusable, image_of, pdf_text
from .open_folder import Kind, Listed, open_folder
from .patterns import Globs
from .repository import Repository, find_repository, local_ignores
from .rules import IGNORED, Rules, exclusions, is_plain
from .secret_files import SECRET_FOLDERS, fold

BINARY = "binary"
PRIVATE_KEY = "holding a private key"
POINTER = "a pointer to a file that Git LFS or git-annex keeps"
ENCRYPTED = "encrypted by git-crypt"
_POINTER = re.compile(r"\s*version https?://(git-lfs|hawser|git-media)\.|/annex/objects/\S+$")
MAX_DEPTH = 64
_MAX_PATH_CHARS = 1_000
_IGNORE_BYTES = 200_000
_MOST_DOUBTS = 10
UNREADABLE = {"link": "a symbolic link", "special": "not a regular file"}


class Withheld(Refused):
    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"{path} is withheld: it is {reason}. Go on without it.")
        self.reason = reason


class TooLarge(Withheld):
    pass


@dataclass(frozen=True)
class AllowedFolder:
    """An open folder that is not withheld."""

    root: Path
    folder: Listed
    prefix: str
    """Its path, ending in a slash unless it is the root."""
    kinds: dict[str, Kind]
    rules: Rules

    def withholds(self, name: str) -> str | None:
        kind = self.kinds[name]
        reason = self.rules.withholds(self.prefix + name, folder=kind == "folder")
        return reason or UNREADABLE.get(kind)

    def spelt(self, name: str) -> str | None:
        """Only a listed name is ever opened, so no alias that a file system accepts gets by."""
        if name in self.kinds:
            return name
        forms = (unicodedata.normalize(form, name) for form in ("NFC", "NFD"))
        return next((form for form in forms if form in self.kinds), None)


class Files:
    def __init__(self, root: Path, guard: ReadLimits, clean: Callable[[str], str]) -> None:
        self.root, self.guard, self.clean = root, guard, clean
        self.aliases: set[str] | None = None
        """Other names of withheld files, once git's history has been searched for them."""
        self.tracked: set[str] = set()
        """In a review, the files in git's index, and their folders."""
        self.committed: set[str] = set()
        """In a review, the files of its commits. On disk, such a name may be a private file's."""
        self._doubts: dict[str, str] = {}
        self._rules_in: dict[str, Rules] = {}

    @cached_property
    def repository(self) -> Repository | None:
        return find_repository(self.root, Deadline(self.guard.timeout))

    def relative(self, given: str) -> str:
        """The path from the root, which is "". It is not yet known to exist or to be allowed."""
        given = given.strip().replace(os.sep, "/")
        if len(given) > _MAX_PATH_CHARS or not is_plain(given):
            raise Refused(f"{clip(given, 60)!r} is not a usable path.")
        path = Path(posixpath.normpath(given))
        if path.is_relative_to(self.root):
            path = path.relative_to(self.root)
        if path.anchor or ".." in path.parts:
            raise Refused(f"{given} is outside the working directory. Give a path inside it.")
        return "/".join(path.parts)

    def _open_root(self) -> AbstractContextManager[Listed]:
        return open_folder(self.root)

    @contextmanager
    def place(self, path: str) -> Generator[tuple[AllowedFolder, str]]:
        """The folder `path` and "", or the folder that holds the file `path` and its name."""
        try:
            with ExitStack() as stack:
                folder = stack.enter_context(self._open_root())
                place, parts = _place(self.root, folder, "", self._outer_rules), path.split("/")
                for depth, part in enumerate(filter(None, parts), 1):
                    last = depth == len(parts)
                    if (name := place.spelt(part)) is None:
                        raise self._absent(path)
                    if reason := place.withholds(name):
                        raise Withheld(path, reason)
                    if place.kinds[name] == "folder":
                        place = stack.enter_context(enter(place, name))
                    elif last:
                        yield place, name
                        return
                    else:
                        raise self._absent(path)
                yield place, ""
        except OSError as error:
            raise Refused(f"{path or '.'} cannot be read: {error.strerror}.") from None

    def _absent(self, path: str) -> Refused:
        """A withheld name gets the same answer whether or not it exists."""
        if reason := self.withholds(path):
            return Withheld(path, reason)
        return Missing(f"There is no file {path}. Paths start at the working directory.")

    def withholds(self, path: str, *, ignores: bool = True) -> str | None:
        """Why a file's path is withheld, by today's rules, whether or not it exists today.

        Without `ignores`, it does not matter whether git ignores it.
        """
        prefix, parts = "", path.split("/")
        if len(parts) > MAX_DEPTH or {"", ".", ".."} & set(parts):
            return "an unusable path"
        for depth, part in enumerate(parts, 1):
            reason = self._rules(prefix).withholds(prefix + part, folder=depth < len(parts))
            if reason and (ignores or reason != IGNORED):
                return reason
            prefix += f"{part}/"
        return None

    def is_excluded_by_config(self, path: str) -> bool:
        """As opposed to by moot's own defaults."""
        folders = [path[: end + 1] for end, sign in enumerate(path) if sign == "/"]
        return any(self._exclusions.decide(fold(each)) for each in (*folders, path))

    @cached_property
    def _exclusions(self) -> Globs:
        return exclusions(self.guard.exclude_patterns)

    def _rules(self, prefix: str) -> Rules:
        if prefix not in self._rules_in:
            parts = prefix.split("/")[:-1]
            above = "".join(f"{part}/" for part in parts[:-1])
            rules = self._rules(above).entering(prefix) if parts else self._outer_rules
            with suppress(OSError), ExitStack() as stack:
                folder = stack.enter_context(open_folder(self.root))
                for part in parts:
                    folder = stack.enter_context(folder.enter(part))
                rules = _place(self.root, folder, prefix, rules).rules
            self._rules_in[prefix] = rules
        return self._rules_in[prefix]

    @cached_property
    def _outer_rules(self) -> Rules:
        if inside := SECRET_FOLDERS.intersection(map(fold, self.root.parts)):
            raise Refused(f"The working directory is in {min(inside)}, which is never read.")
        repository = self.repository
        ignore_case = bool(repository and repository.ignore_case)
        rules = Rules.of(self.guard.exclude_patterns, ignore_case, self.tracked)
        for prefix, data in repository.ignore_files if repository else ():
            rules = rules.ignoring(data, prefix=prefix)
        return rules

    def read(self, path: str) -> str:
        data = self.unscreened(path)
        if data is not None and path.lower().endswith(".pdf"):
            with _usable(path):
                data = pdf_text(data, Deadline(self.guard.timeout).check).encode()
        return self.screen(path, data)

    def image(self, path: str) -> Image:
        """What it shows cannot be screened, so only the caller can ask for one."""
        data = self._within_limit(path, self.unscreened(path))
        with _usable(path):
            return image_of(self.clean(path), data)

    def unscreened(self, path: str) -> bytes | None:
        """None if it is too large. Nothing of it may be shown before `screen` has passed it."""
        with self.place(path) as (place, name):
            if not name:
                raise Refused(f"{path or '.'} is a folder. Use list_files.")
            return place.folder.read(name, self.guard.max_file_bytes)

    def screen(self, path: str, data: bytes | None) -> str:
        """A file's bytes, from disk or from git, as text that may be shown."""
        data = self._within_limit(path, data)
        if data.startswith(b"\0GITCRYPT"):
            raise Withheld(path, ENCRYPTED)
        text = text_of(data).replace("\r\n", "\n")
        if _POINTER.match(text):
            raise Withheld(path, POINTER)
        if "\0" in text:
            raise Withheld(path, BINARY)
        if holds_private_key(text):
            raise Withheld(path, PRIVATE_KEY)
        if doubt := doubt_of(data, path):
            self._doubts[path] = doubt
        # Before anything is searched or cut, so that no part of a key can be had.
        return self.clean(text)

    def doubts(self) -> list[str]:
        """Warnings of the files that were screened so far and may be garbled."""
        doubts = [self.clean(doubt) for doubt in self._doubts.values()]
        if (more := len(doubts) - _MOST_DOUBTS) > 0:
            doubts[_MOST_DOUBTS:] = [f"The same holds for {plural(more, 'more file')}."]
        return doubts

    def _within_limit(self, path: str, data: bytes | None) -> bytes:
        if data is None:
            limit = self.guard.max_file_bytes
            raise TooLarge(path, f"over {limit:,} bytes (tool_security.max_file_size_bytes)")
        return data

    def walk(
        self,
        path: str,
        deadline: Deadline,
        wanted: Callable[[AllowedFolder, str], object] = lambda place, name: True,
        *,
        depth: int = MAX_DEPTH,
        on_withheld: Callable[[str, str], object] = lambda path, reason: None,
    ) -> Iterator[tuple[AllowedFolder, str]]:
        """Each allowed file and folder under `path` that is `wanted`, in order of name.

        `wanted` is asked first because it rules out most files, and the rules are slower.
        """

        def under(place: AllowedFolder, depth: int) -> Iterator[tuple[AllowedFolder, str]]:
            for name in sorted(place.kinds):
                deadline.check()
                is_folder, is_wanted = place.kinds[name] == "folder", wanted(place, name)
                if not (is_wanted or is_folder):
                    continue
                if reason := place.withholds(name):
                    if is_wanted:
                        on_withheld(place.prefix + name + "/" * is_folder, reason)
                    continue
                if is_wanted:
                    yield place, name
                if is_folder and depth > 1:
                    with suppress(OSError), enter(place, name) as inner:
                        yield from under(inner, depth - 1)

        with self.place(path) as (place, name):
            if not name:
                yield from under(place, min(depth, MAX_DEPTH))
            elif wanted(place, name):
                yield place, name


@contextmanager
def _usable(path: str) -> Generator[None]:
    try:
        yield
    except Unusable as why:
        raise Withheld(path, str(why)) from None


@contextmanager
def enter(place: AllowedFolder, name: str) -> Generator[AllowedFolder]:
    with place.folder.enter(name) as folder:
        prefix = f"{place.prefix}{name}/"
        yield _place(place.root, folder, prefix, place.rules.entering(prefix))


def _place(root: Path, folder: Listed, prefix: str, rules: Rules) -> AllowedFolder:
    kinds = folder.kinds()
    if prefix and ".git" in kinds:  # A repository within the project.
        rules = rules.ignoring(local_ignores(root / prefix), at=prefix)
    if kinds.get(".gitignore") == "file":
        if (data := folder.read(".gitignore", _IGNORE_BYTES)) is None:
            data = b"*"  # What it protects cannot be told, so all of it is withheld.
        rules = rules.ignoring(data, at=prefix)
    return AllowedFolder(root, folder, prefix, kinds, rules)


def is_opaque(refusal: Withheld) -> bool:
    """Whether the file was withheld because it cannot be read as text, and not as a secret."""
    return isinstance(refusal, TooLarge) or refusal.reason in (BINARY, POINTER, ENCRYPTED)


def lines_of(text: str) -> list[str]:
    """As an editor numbers them. `splitlines` would also break at a form feed."""
    return text.removesuffix("\n").split("\n") if text else []
