"""`git log -S` and `-G`: the commits that added or removed some text.

git would search withheld files too, and which commits it lists would then spell out a secret, a
letter at a time. So git only proposes files. Each is read through the guard and searched again,
and a commit is listed only for what a seat could have read for itself.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....models.evidence import Refused
from ..files import Withheld
from ..flags import Flags
from ..patterns import regex
from .changes import FileChange, GitHistory
from .spans import commit_span

_MASK = re.compile(r"\[[\w ]{1,30} removed\]")
_CHANGED_LINE = re.compile(r"^\d+ [+-] (.*)", re.MULTILINE)


@dataclass(frozen=True)
class Pickaxe:
    flag: str
    sought: str
    ignore_case: bool

    @classmethod
    def of(cls, flags: Flags, *, ignore_case: bool) -> "Pickaxe | None":
        given = [(flag, value) for flag in ("-S", "-G") for value in flags.values(flag)]
        if not given:
            return None
        if len(given) > 1 or not given[0][1]:
            raise Refused("Give one -S with a text, or one -G with a regular expression.")
        if flags.has("-G"):
            regex(given[0][1])  # It refuses what could take git exponential time.
        return cls(*given[0], ignore_case)

    @property
    def options(self) -> list[str]:
        """For `git log`. No path starts with a slash, so that marks a commit."""
        return [self.flag + self.sought, "--format=/%H", "--name-only", "-z", "--no-textconv"]

    def confirmed(
        self, history: GitHistory, proposed: Sequence[str]
    ) -> Iterator[tuple[str, list[str]]]:
        """Each commit of git's answer that has a readable match, with the files that hold it."""
        for commit, paths in _readable(history, proposed).items():
            changes, _ = history.changes(commit_span(history.git, commit))
            found = [c.path for c in changes if c.path in paths and self._finds(history, c)]
            if found:
                yield commit, found

    def _finds(self, history: GitHistory, change: FileChange) -> bool:
        try:
            old, new = history.texts(change)
        except Withheld:
            return False
        # git saw the key itself, so a pattern that also fits its mask would test a guess at it.
        if _MASK.search(old) or _MASK.search(new):
            return False
        if self.flag == "-S":
            return self._count(old) != self._count(new)
        pattern = regex(f"(?i){self.sought}" if self.ignore_case else self.sought)
        lines = _CHANGED_LINE.findall(history.patch(change))
        return any(pattern.search(line.encode()) for line in lines)

    def _count(self, text: str) -> int:
        if self.ignore_case:
            return text.lower().count(self.sought.lower())
        return text.count(self.sought)


def _readable(history: GitHistory, proposed: Sequence[str]) -> dict[str, set[str]]:
    paths: dict[str, set[str]] = {}
    commit = ""
    for field in proposed:
        history.git.deadline.check()
        if field.startswith("/"):
            commit = field[1:]
        elif (path := history.git.inside(field.removeprefix("\n"))) and not history.withholds(path):
            paths.setdefault(commit, set()).add(path)
    return paths
