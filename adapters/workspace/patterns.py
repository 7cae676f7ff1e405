"""Regular expressions and globs from seats and repositories. RE2 runs them in linear time."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Any, Protocol

import re2  # pyright: ignore[reportMissingTypeStubs]
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from ...models.base import clip
from ...models.evidence import Refused

MAX_PATTERN_CHARS = 500
_MAX_PROGRAM = 2_000
"""At worst, RE2 takes this many steps for each byte."""
_RE2: Any = re2


class Found(Protocol):
    def span(self) -> tuple[int, int]: ...


class Regex(Protocol):
    def search(self, text: bytes, /) -> Found | None: ...


class _Literal:
    """A call into RE2 costs several times as much as searching a small file for a plain word."""

    def __init__(self, word: str) -> None:
        self._word = word.encode()

    def search(self, text: bytes, /) -> Found | None:
        return re.search(re.escape(self._word), text) if self._word in text else None


def _compile(pattern: str) -> Any:
    options = _RE2.Options()
    options.log_errors, options.never_capture = False, True
    return _RE2.compile(pattern.encode(errors="replace"), options)


def regex(pattern: str) -> Regex:
    costly = Refused("The pattern is too costly. Use a shorter one, with smaller repeat counts.")
    if len(pattern) > MAX_PATTERN_CHARS:
        raise costly
    if re.fullmatch(r"[\w ]+", pattern):
        return _Literal(pattern)
    try:
        compiled = _compile(f"(?m){pattern}")
    except _RE2.error as error:
        problem = clip(error.args[0].decode(errors="replace").replace("(?m)", ""), 100)
        raise Refused(
            f"The pattern cannot be used ({problem}). Write RE2 syntax, which has no look-around "
            "and no backreferences, and escape brackets that are meant literally."
        ) from None
    if compiled.programsize > _MAX_PROGRAM:
        raise costly
    return compiled


class Globs:
    """Lines of a .gitignore. A path is tested alone, without its parents; a folder's ends in /."""

    def __init__(self, lines: Iterable[str]) -> None:
        rules = [rule for line in lines if (rule := _translate(line))]
        try:
            self._runs: list[tuple[bool, Regex]] = [
                (matches, _compile("|".join(pattern for _, pattern in run)))
                for matches, run in groupby(reversed(rules), lambda rule: rule[0])
            ]
        except _RE2.error:
            raise Refused("There are too many ignore patterns to apply.") from None

    def decide(self, path: str) -> bool | None:
        """True if the last line that fits names it, False if that line has a `!`, else None."""
        for matches, pattern in self._runs:
            if pattern.search(path.encode()):
                return matches
        return None


def _translate(line: str) -> tuple[bool, str] | None:
    try:
        pattern, matches = GitIgnoreSpecPattern.pattern_to_regex(line)
        if pattern is None or matches is None:
            return None
        # pathspec's expressions also match all that is under a folder, so that a `!*/` would
        # bring back ignored files. They are made to end where the path does.
        if line.rstrip().endswith("/**/"):
            pattern = pattern.replace("(?P<ps_d>/)", "/.+/$")
        pattern = re.sub("/$", "/.", pattern).replace("(?P<ps_d>/)", "/$")
        pattern = pattern.replace(r":]\]", ":]]")  # It does not know [[:digit:]].
        _compile(pattern)
    except (ValueError, _RE2.error):
        return None  # Git passes over a malformed line too.
    return matches, pattern
