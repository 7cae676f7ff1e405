"""Which paths are withheld. Every route asks here: files, listings, searches and git."""

import re
import unicodedata
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

from ...models.credentials import masked
from .patterns import Globs
from .secret_files import fold, is_secret

SECRET = "a secret file"
EXCLUDED = "in exclude_patterns"
IGNORED = "ignored by git"
_EXCLUDED_BY_DEFAULT = ("node_modules/", "transcripts/")
_UNPRINTABLE = re.compile(r"[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def is_plain(name: str) -> bool:
    """Whether it can stand on one line of a listing, and be stored."""
    return not _UNPRINTABLE.search(name)


def exclusions(patterns: Sequence[str]) -> Globs:
    return Globs(fold(pattern.strip()).removeprefix("./") for pattern in patterns)


@lru_cache(maxsize=256)
def _globs(text: str) -> Globs:
    return Globs(text.splitlines())


@dataclass(frozen=True)
class _Layer:
    """One ignore file. It sees a path without its first `skip` characters, under `prefix`."""

    globs: Globs
    skip: int
    prefix: str


@dataclass(frozen=True)
class Rules:
    """The rules that hold in one folder. Paths are relative to the working directory."""

    excluded: Globs
    ignore_case: bool = False
    layers: tuple[_Layer, ...] = ()
    """The nearest first."""
    tracked: Container[str] = ()
    """The paths that are read although git would ignore them. A folder's ends in a slash."""
    in_ignored_folder: bool = False

    @classmethod
    def of(cls, excluded: Sequence[str], ignore_case: bool, tracked: Container[str] = ()) -> Self:
        return cls(exclusions([*_EXCLUDED_BY_DEFAULT, *excluded]), ignore_case, tracked=tracked)

    def entering(self, prefix: str) -> Self:
        """For a subfolder. An ignored one may be entered for its tracked files, and no others."""
        return replace(self, in_ignored_folder=True) if prefix and self.ignores(prefix) else self

    def ignoring(self, data: bytes, *, at: str = "", prefix: str = "") -> Self:
        """With an ignore file of the folder `at`, or of one that is `prefix` above the root."""
        text = self._spelt(data.decode("utf-8-sig", "replace"))
        layer = _Layer(_globs(text), len(self._spelt(at)), self._spelt(prefix))
        return replace(self, layers=(layer, *self.layers))

    def withholds(self, path: str, *, folder: bool) -> str | None:
        """Why, given that the folder which holds `path` is not withheld."""
        name = path.rpartition("/")[2]
        if not is_plain(name):
            return "named with unprintable characters"
        # A glob could spell out a name that is itself a credential.
        if is_secret(path, folder=folder) or masked(name) != name:
            return EXCLUDED if name == ".git" else SECRET
        path += "/" * folder
        if self.excluded.decide(fold(path)):
            return EXCLUDED
        return IGNORED if path not in self.tracked and self.ignores(path) else None

    def ignores(self, path: str) -> bool:
        if self.in_ignored_folder:
            return True
        path = self._spelt(path)
        for layer in self.layers:
            if (ignored := layer.globs.decide(layer.prefix + path[layer.skip :])) is not None:
                return ignored
        return False

    def _spelt(self, text: str) -> str:
        return fold(text) if self.ignore_case else unicodedata.normalize("NFC", text)
