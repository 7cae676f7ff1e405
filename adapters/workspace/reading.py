"""Reading, listing and searching. Lines are made as they are wanted, so a caller can stop."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from ...models.base import clip, plural
from ...models.evidence import Refused
from .clock import Deadline
from .file_kinds import has_binary_name
from .files import AllowedFolder, Files, lines_of
from .patterns import MAX_PATTERN_CHARS, Globs, Regex
from .rules import is_plain

_MATCH_CHARS = 300
_MOST_GLOBS = 100


def numbered(path: str, text: str, first: int = 1, last: int | None = None) -> Iterator[str]:
    lines = lines_of(text)
    if first > max(len(lines), 1):
        raise Refused(f"{path} has only {plural(len(lines), 'line')}.")
    yield f"{path} ({plural(len(lines), 'line')})"
    for number, line in enumerate(lines[first - 1 : last], first):
        yield f"{number} {line}"


def whole_file(files: Files, path: str) -> str:
    return "\n".join(numbered(path, files.read(path)))


def glob(patterns: Iterable[str], under: str = "") -> Callable[[AllowedFolder, str], bool]:
    fits = path_glob(patterns, under)

    def picks(place: AllowedFolder, name: str) -> bool:
        return place.kinds[name] != "folder" and fits(place.prefix + name if is_plain(name) else "")

    return picks


def path_glob(patterns: Iterable[str], under: str = "") -> Callable[[str], bool]:
    """Picks files as a .gitignore would: a pattern with no slash fits at any depth."""
    lines = [pattern.strip().replace("./", "/", pattern.startswith("./")) for pattern in patterns]
    if any(len(line) > MAX_PATTERN_CHARS or ".." in line.split("/") for line in lines):
        raise Refused("A glob must be short, and stay inside the working directory.")
    lines = list(islice((each for line in lines for each in _alternatives(line)), _MOST_GLOBS))
    # A folder's name stands for the files in it.
    globs = Globs([*lines, *(f"{line.rstrip('/')}/**" for line in lines if "*" not in line)])
    return lambda path: any(map(globs.decide, {path, path.removeprefix(f"{under}/")}))


def _alternatives(pattern: str) -> Iterator[str]:
    """`*.{ts,tsx}` is two globs."""
    if not (braces := re.search(r"\{([^{},]*,[^{}]*)\}", pattern)):
        yield pattern
        return
    for choice in braces[1].split(","):
        yield from _alternatives(pattern[: braces.start()] + choice + pattern[braces.end() :])


@dataclass(frozen=True)
class Search:
    pattern: Regex
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    most: int | None = None
    """Matches in one file."""
    before: int = 0
    after: int = 0
    invert: bool = False

    def matches(
        self, files: Files, path: str, deadline: Deadline
    ) -> Iterator[tuple[str, list[str], list[int]]]:
        """Each file that has a match, with its lines and the indexes of those that match.

        The pattern meets only masked text, so no answer tells whether a guess at a key was right.
        """
        included = glob(self.include) if self.include else None
        excluded = glob(self.exclude) if self.exclude else None
        limit, search = files.guard.max_file_bytes, self.pattern.search
        text = ""

        def may_match(place: AllowedFolder, name: str) -> object:
            nonlocal text
            if place.kinds[name] != "file" or (included and not included(place, name)):
                return False
            if excluded and excluded(place, name):
                return False
            try:
                data = place.folder.read(name, limit)
                if data and has_binary_name(name) and b"\0" in data:
                    return False  # It would only be decoded to be withheld.
                text = files.screen(name, data)
            except (OSError, Refused):
                return False
            return self.invert or search(text.encode())

        with files.place(path) as (_, name):
            if name:
                files.read(path)  # A file that is asked for by name is refused aloud.
        for place, name in files.walk(path, deadline, may_match):
            lines = lines_of(text)
            hits = [n for n, line in enumerate(lines) if bool(search(line.encode())) != self.invert]
            if hits:
                yield place.prefix + name, lines, hits[: self.most]

    def lines(self, files: Files, path: str, deadline: Deadline) -> Iterator[str]:
        for found, lines, hits in self.matches(files, path, deadline):
            matched, done = set(hits), 0
            for hit in hits:
                for n in range(max(hit - self.before, done), min(hit + self.after + 1, len(lines))):
                    mark, done = ":" if n in matched else "-", n + 1
                    yield f"{found}{mark}{n + 1}{mark} {clip(lines[n], _MATCH_CHARS)}"
