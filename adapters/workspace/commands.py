"""What `run_command` offers. These only look like the programs: none of them is started."""

import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase

from ...models.evidence import Refused
from .clock import Deadline
from .files import MAX_DEPTH, AllowedFolder, Files, lines_of
from .flags import Flags, read_flags
from .git.subcommands import git
from .patterns import regex
from .reading import Search, numbered

Command = Callable[[Files, Sequence[str], Deadline], Iterator[str]]
_GREP_FLAGS = (
    "-i --ignore-case -w -v -l -c -E -P -F -e= -A= -B= -C= -m= --max-count= --include= --exclude= "
    # These change nothing: a match always has its path, number and whole line, to be cited by.
    "--exclude-dir= -r -R -n -H -h -I -o -s"
)


def _paths(files: Files, flags: Flags, *otherwise: str) -> list[str]:
    if not (given := [*flags.words, *flags.paths] or otherwise):
        raise Refused("Name a file. There is no shell, and nothing is piped.")
    return [files.relative(path) for path in given]


def _shown(place: AllowedFolder, name: str) -> str:
    return place.prefix + name + "/" * (place.kinds[name] == "folder")


def _ls(files: Files, args: Sequence[str], deadline: Deadline) -> Iterator[str]:
    flags = read_flags("ls", args, "-a -A -l -h -1 -F -R")
    for path in _paths(files, flags, "."):
        for found in files.walk(path, deadline, depth=MAX_DEPTH if flags.has("-R") else 1):
            yield _shown(*found)


def _cat(files: Files, args: Sequence[str], _: Deadline) -> Iterator[str]:
    for path in _paths(files, read_flags("cat", args, "-n")):
        yield from numbered(path, files.read(path))


def _head(files: Files, args: Sequence[str], _: Deadline) -> Iterator[str]:
    flags = read_flags("head", args, "-n=")
    for path in _paths(files, flags):
        yield from numbered(path, files.read(path), last=flags.number("-n", otherwise=10))


def _tail(files: Files, args: Sequence[str], _: Deadline) -> Iterator[str]:
    flags = read_flags("tail", args, "-n=")
    count, from_top = flags.number("-n", otherwise=10), "+" in "".join(flags.values("-n"))
    for path in _paths(files, flags):
        text = files.read(path)
        first = count if from_top else len(lines_of(text)) - max(count, 1) + 1
        yield from numbered(path, text, max(first, 1))


def _grep(files: Files, args: Sequence[str], deadline: Deadline) -> Iterator[str]:
    flags = read_flags("grep", args, _GREP_FLAGS)
    if not flags.has("-e") and not (flags.words or flags.paths):
        raise Refused("grep needs a pattern.")
    given = flags.values("-e") or [(flags.words or flags.paths).pop(0)]
    if flags.has("-F"):
        given = [re.escape(pattern) for pattern in given]
    elif not flags.has("-E", "-P"):
        given = [re.sub(r"\\.|[|(){}+?]", _from_basic, pattern) for pattern in given]
    any_case = "(?i)" if flags.has("-i", "--ignore-case") else ""
    edge = r"\b" * flags.has("-w")
    search = Search(
        regex(f"{any_case}{edge}(?:{'|'.join(given)}){edge}"),
        include=flags.values("--include"),
        exclude=flags.values("--exclude", "--exclude-dir"),
        most=flags.number("-m", "--max-count", otherwise=0) or None,
        before=flags.number("-C", "-B", otherwise=0),
        after=flags.number("-C", "-A", otherwise=0),
        invert=flags.has("-v"),
    )
    for path in _paths(files, flags, "."):
        if flags.has("-l", "-c"):
            for found, _, hits in search.matches(files, path, deadline):
                yield found if flags.has("-l") else f"{found}: {len(hits)}"
        else:
            yield from search.lines(files, path, deadline)


def _from_basic(found: re.Match[str]) -> str:
    """In grep's basic syntax these signs are plain, and a backslash makes them operators."""
    sign = found[0][-1]
    if sign in "|(){}+?":
        return sign if len(found[0]) == 2 else f"\\{sign}"
    return r"\b" if sign in "<>" else found[0]


def _find(files: Files, args: Sequence[str], deadline: Deadline) -> Iterator[str]:
    flags = read_flags("find", args, "-name= -iname= -path= -type= -maxdepth= -print")
    kinds = [{"f": "file", "d": "folder"}.get(letter) for letter in flags.values("-type")]

    def wanted(place: AllowedFolder, name: str) -> bool:
        path = place.prefix + name
        return (
            all(kind == place.kinds[name] for kind in kinds)
            and all(fnmatchcase(name, glob) for glob in flags.values("-name"))
            and all(fnmatchcase(name.lower(), glob.lower()) for glob in flags.values("-iname"))
            and all(
                fnmatchcase(path, glob) or fnmatchcase(f"./{path}", glob)
                for glob in flags.values("-path")
            )
        )

    depth = flags.number("-maxdepth", otherwise=MAX_DEPTH)
    for path in _paths(files, flags, "."):
        for found in files.walk(path, deadline, wanted, depth=depth):
            yield _shown(*found)


def _git(files: Files, args: Sequence[str], deadline: Deadline) -> Iterator[str]:
    """`git grep` searches the files as they are, which takes no git."""
    words = [arg for arg in args if arg != "--no-pager"]
    if words[:1] == ["grep"]:
        return _grep(files, words[1:], deadline)
    return git(files, words, deadline)


COMMANDS: dict[str, Command] = {
    "ls": _ls,
    "cat": _cat,
    "head": _head,
    "tail": _tail,
    "grep": _grep,
    "find": _find,
    "git": _git,
}
