"""Keeps the keys that moot holds out of everything that it records, whatever their shape."""

import re
from collections.abc import Iterable
from functools import cached_property

from .base import printable
from .credentials import compiled, masked

MASK = "[key removed]"

# Providers quote keys back, whole or half masked, and a CLI may hold one that moot never saw.
_LOOKS_LIKE_KEY = re.compile(
    r"\b(?:sk|gsk|csk|xai|fk|fw|hf)[-_][\w*.-]{12,}|\b(?:AIza|ya29\.)[\w.-]{20,}"
    r"|(?<=Bearer )[\w.~+/=%\\-]{12,}"
)
_PLACEHOLDER = re.compile(r"[A-Za-z-]{1,10}|.{1,7}")
# A terminal's commands: for colours and the cursor, and for titles and links.
_ESCAPE_CODE = re.compile(r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")


class Redactor:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        # Longest first, in case one key holds another.
        self._keys = sorted({key for key in secrets if len(key) >= 4}, key=len, reverse=True)

    def prose(self, text: str) -> str:
        """Remove known keys and other credentials from a text, and change nothing else."""
        return masked(_remove(self._real, text))

    def error(self, text: str) -> str:
        """As `prose`, for an error. Also removes what looks like a key, and escape codes."""
        # The codes go first, because one may stand in the middle of a key.
        plain = printable(_ESCAPE_CODE.sub("", text))
        return _LOOKS_LIKE_KEY.sub(MASK, masked(_remove(self._all, plain)))

    @cached_property
    def _all(self) -> str:
        return "|".join(map(_however_written, self._keys))

    @cached_property
    def _real(self) -> str:
        # Local servers take keys such as "ollama", which is also a word that seats need.
        real = (key for key in self._keys if not _PLACEHOLDER.fullmatch(key))
        return "|".join(map(_however_written, real))


def _however_written(key: str) -> str:
    """A pattern for the key with any of its characters escaped for JSON, a URL or HTML."""
    return "".join(f"(?:{'|'.join(_spellings(char))})" for char in key)


def _spellings(char: str) -> list[str]:
    code = ord(char)
    # Gateways quote each other's errors, so an escape may itself be escaped.
    escaped = [] if char.isalnum() else [rf"\\\\{{0,6}}{re.escape(char)}"]
    return [
        *escaped,
        rf"%(?:25)?(?i:{code:02x})",
        rf"\\\\{{0,3}}u(?i:{code:04x})",
        rf"&#(?:{code}|(?i:x{code:x}));",
        re.escape(char),
    ]


def _remove(keys: str, text: str) -> str:
    if not keys:
        return text
    data = compiled(keys).sub(MASK.encode(), text.encode(errors="surrogatepass"))
    return data.decode(errors="surrogatepass")
