"""Keeps keys out of everything that moot records."""

import re
from collections.abc import Iterable

MASK = "[key removed]"

# Providers quote keys back, whole or half masked, and a CLI may hold one that moot never saw.
_LOOKS_LIKE_KEY = re.compile(
    r"\b(?:sk|gsk|xai|fk|hf)[-_][\w*.-]{12,}|\bAIza[\w-]{20,}|(?<=Bearer )[\w.~+/=-]{12,}"
)
_PLACEHOLDER = re.compile(r"[A-Za-z-]{1,10}|.{1,7}")


class Redactor:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        # Longest first, in case one key holds another.
        self._all = sorted({key for key in secrets if len(key) >= 4}, key=len, reverse=True)
        # Local servers take keys such as "ollama", which is also a word that seats need.
        self._real = [key for key in self._all if not _PLACEHOLDER.fullmatch(key)]

    def prose(self, text: str) -> str:
        """Remove known keys from a question or an answer, and change nothing else."""
        return _remove(self._real, text)

    def error(self, text: str) -> str:
        """Remove known keys from an error message, and whatever looks like a key."""
        return _LOOKS_LIKE_KEY.sub(MASK, _remove(self._all, text))


def _remove(keys: Iterable[str], text: str) -> str:
    for key in keys:
        text = text.replace(key, MASK)
    return text
