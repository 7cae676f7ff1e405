"""git's reading commands. A seat's arguments are read here, and git is given only their meaning."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import islice
from typing import NamedTuple

from ....models.base import plural
from ....models.errors import unknown
from ....models.evidence import Refused
from ..clock import Deadline
from ..files import Files, Withheld, lines_of
from ..flags import Flags, read_flags
from ..reading import numbered
from .changes import GitHistory, open_history
from .pickaxe import Pickaxe
from .sandbox import Git
from .spans import Span, commit_span, diff_span

_MAX_COMMITS = 100
_NAMES = ("--stat", "--name-only", "--name-status")
_SHOWING = f"{' '.join(_NAMES)} --oneline --no-color --graph --decorate"
_TEXT_FILTERS = ("--author", "--committer", "--grep")
_LOG_FILTERS = ("--since", "--after", "--until", "--before", *_TEXT_FILTERS)
_ANY_CASE = ("-i", "--regexp-ignore-case")
_LOG_SWITCHES = (
    *("--all", "--merges", "--no-merges", "--first-parent", "--all-match", "--invert-grep"),
    *("-E", "--extended-regexp", "-F", "--fixed-strings", *_ANY_CASE),
)
_LOGGING = " ".join(
    [
        "-p --patch --reverse -n= --max-count= -S= -G=",
        *_LOG_SWITCHES,
        *(f"{name}=" for name in _LOG_FILTERS),
    ]
)


def git(files: Files, args: Sequence[str], deadline: Deadline) -> Iterator[str]:
    name, *rest = args or [""]
    if name not in _COMMANDS:
        raise Refused(unknown("git command", name, _COMMANDS))
    command, allowed = _COMMANDS[name]
    flags = read_flags(f"git {name}", rest, allowed)
    with open_history(files, deadline) as history:
        yield from command(history, flags)


def _operands(history: GitHistory, flags: Flags) -> tuple[list[str], list[str]]:
    """Revisions, then paths. As in git, a word that names a file is a path."""
    files = history.git.files
    revisions, paths = list(flags.words), list(flags.paths)
    while revisions and not flags.paths and _is_file(files, revisions[-1]):
        paths.insert(0, revisions.pop())
    paths = [files.relative(path) for path in paths]
    for path in filter(None, paths):
        if reason := history.withholds(path):
            raise Withheld(path, reason)
    return revisions, paths


def _is_file(files: Files, word: str) -> bool:
    try:
        with files.place(files.relative(word)):
            return True
    except Refused:
        return False


def _within(path: str, paths: Sequence[str]) -> bool:
    return not paths or any(
        not given
        or f"{path}/".startswith(f"{given}/")
        or ("*" in given and fnmatchcase(path, given))
        for given in paths
    )


def _changes(history: GitHistory, span: Span, paths: Sequence[str], names: bool) -> Iterator[str]:
    changes = [change for change in history.changes(span)[0] if _within(change.path, paths)]
    for change in changes:
        if change.withheld:
            continue
        yield f"{change.status} {history.title(change)}"
        try:
            yield from () if names else history.patch(change).split("\n")
        except Withheld as refusal:
            yield str(refusal)
    if withheld := sum(bool(change.withheld) for change in changes):
        yield f"({plural(withheld, 'changed file')} withheld.)"


def _status(history: GitHistory, flags: Flags) -> Iterator[str]:
    paths = [history.git.files.relative(path) for path in (*flags.words, *flags.paths)]
    yield f"On branch {history.git.text('branch', '--show-current').strip() or '(none)'}"
    yield from _changes(history, diff_span(history.git, []), paths, names=True)


def _diff(history: GitHistory, flags: Flags) -> Iterator[str]:
    revisions, paths = _operands(history, flags)
    span = diff_span(history.git, revisions, staged=flags.has("--cached", "--staged"))
    return _changes(history, span, paths, flags.has(*_NAMES))


def _log(history: GitHistory, flags: Flags) -> Iterator[str]:
    revisions, paths = _operands(history, flags)
    git = replace(history.git, globs=any("*" in path for path in paths))
    count = min(flags.number("-n", "--max-count", otherwise=20), _MAX_COMMITS)
    selection = _selection(git, flags, revisions, paths)
    hidden = _with_credentials(git, selection) if flags.has(*_TEXT_FILTERS) else set[str]()
    if pickaxe := Pickaxe.of(flags, ignore_case=flags.has(*_ANY_CASE)):
        # git is given no count, since matches in withheld files would use it up.
        proposed = git.fields("log", *pickaxe.options, *selection)
        # One at a time, so that those found before the time runs out are shown.
        confirmed = (each for each in pickaxe.confirmed(history, proposed) if each[0] not in hidden)
        found = islice(confirmed, count)
        commits = ((_described(git, [id_], flags)[0], shown) for id_, shown in found)
    else:
        listed = git.text("rev-list", f"-{count + len(hidden)}", *selection).split()
        listed = [id_ for id_ in listed if id_ not in hidden][:count]
        commits = ((commit, paths) for commit in _described(git, listed, flags))
    changes = flags.has(*_NAMES, "-p", "--patch")
    for commit, shown in reversed(list(commits)) if flags.has("--reverse") else commits:
        yield from commit.lines
        if changes:
            yield from _changes(history, commit_span(git, commit.id), shown, flags.has(*_NAMES))


def _with_credentials(git: Git, selection: Sequence[str]) -> set[str]:
    """The commits that a search passes over: git saw their keys, so a match would test a guess."""
    commits = git.fields("log", "-z", "--format=%H %an %ae %cn %ce%n%B", *selection)
    return {text.partition(" ")[0] for text in commits if git.files.clean(text) != text}


def _selection(git: Git, flags: Flags, revisions: Sequence[str], paths: Sequence[str]) -> list[str]:
    """The arguments that pick commits by their place, date, author, message and paths."""
    options = [name for name in _LOG_SWITCHES if flags.has(name)]
    options += [f"{name}={value}" for name in _LOG_FILTERS for value in flags.values(name)]
    for revision in revisions or ["HEAD"]:
        ends = re.split(r"(\.\.\.?)", revision, maxsplit=1)
        options.append(
            "".join(e if n == 1 else git.commit(e or "HEAD") for n, e in enumerate(ends))
        )
    names = [git.repository.prefix + path for path in paths or [""]]
    return [*options, "--", *filter(None, names)]


def _show(history: GitHistory, flags: Flags) -> Iterator[str]:
    revisions, paths = _operands(history, flags)
    git = history.git
    for word in revisions or ["HEAD"]:
        revision, colon, path = word.partition(":")
        commit = git.commit(revision or word)
        if colon:
            path = git.files.relative(path)
            yield from numbered(path, history.read(commit, path))
            continue
        prefix = git.repository.prefix
        if prefix and git.text("rev-list", "-1", commit, "--", prefix).strip() != commit:
            raise Refused(f"{word} changes nothing in the working directory.")
        yield from _described(git, [commit], flags)[0].lines
        if not flags.has("-s"):
            yield from _changes(history, commit_span(git, commit), paths, flags.has(*_NAMES))


class _Commit(NamedTuple):
    id: str
    lines: list[str]
    """Its date, author and message."""


def _described(git: Git, ids: Sequence[str], flags: Flags) -> list[_Commit]:
    if not ids:
        return []  # git would describe HEAD.
    form = "%h %s" if flags.has("--oneline") else "commit %h, %as, %an%n%w(0,2,2)%B"
    texts = git.fields("log", "--no-walk=unsorted", "-z", f"--format={form}", *ids, "--")
    return [
        _Commit(id_, list(filter(str.strip, lines_of(git.files.clean(text)))))
        for id_, text in zip(ids, texts, strict=True)
    ]


def _blame(history: GitHistory, flags: Flags) -> Iterator[str]:
    words = [*flags.words, *flags.paths]
    wanted = re.fullmatch(r"(\d{1,9}),(\+?)(\d{1,9})", (flags.values("-L") or ["1,999999999"])[-1])
    if len(words) not in (1, 2) or not wanted:
        raise Refused("Write: git blame [-L FIRST,LAST] [REVISION] FILE.")
    first = max(int(wanted[1]), 1)
    last = int(wanted[3]) + (first - 1 if wanted[2] else 0)
    git = history.git
    commit, path = git.commit(words[0] if words[1:] else "HEAD"), git.files.relative(words[-1])
    lines = lines_of(history.read(commit, path))
    report = git.text("blame", "--line-porcelain", commit, "--", git.repository.prefix + path)
    origins = re.findall(r"^([0-9a-f]{8})[0-9a-f]+ [\d ]+\nauthor (.*)", report, re.MULTILINE)
    for number, (line, (origin, author)) in enumerate(zip(lines, origins, strict=False), 1):
        if first <= number <= last:
            yield f"{number} ({origin} {author}) {line}"


def _ls_files(history: GitHistory, flags: Flags) -> Iterator[str]:
    git = history.git
    paths = [git.files.relative(path) for path in (*flags.words, *flags.paths)]
    for path in history.listed("ls-files"):
        git.deadline.check()
        if _within(path, paths) and not git.files.withholds(path):
            yield path


def _refs(*folders: str) -> Callable[[GitHistory, Flags], Iterator[str]]:
    def command(history: GitHistory, flags: Flags) -> Iterator[str]:
        if flags.words or flags.paths:
            raise Refused("Branches and tags can only be listed.")
        form = "--format=%(HEAD) %(refname:short) %(objectname:short)"
        return iter(lines_of(history.git.text("for-each-ref", form, *folders)))

    return command


_COMMANDS: dict[str, tuple[Callable[[GitHistory, Flags], Iterator[str]], str]] = {
    "status": (_status, "-s -b --short --porcelain"),
    "diff": (_diff, f"{_SHOWING} --cached --staged"),
    "log": (_log, f"{_SHOWING} {_LOGGING}"),
    "show": (_show, f"{_SHOWING} -p -s"),
    "blame": (_blame, "-L="),
    "ls-files": (_ls_files, ""),
    "branch": (_refs("refs/heads", "refs/remotes"), "-a -v --all --list"),
    "tag": (_refs("refs/tags"), "-l --list"),
}
