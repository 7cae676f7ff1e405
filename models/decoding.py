"""Turns a file's bytes into text. Whatever users save, and a project's source, comes here.

Valid UTF-8, and UTF-16 or UTF-32 with a byte order mark, are read exactly, and UTF-8 with a stray
byte has that byte replaced. Anything else is the library's guess, and a few bytes fit several
encodings, so the user is always told of a guess.
"""

import logging
from functools import lru_cache

import chardet

log = logging.getLogger(__name__)

# Each encoding that is added makes short files in the others less sure.
_ENCODINGS = (
    *("utf-8", "utf-16", "utf-32"),
    *("cp1252", "cp1251", "cp932", "gb18030", "big5hkscs", "euc_kr"),
)


def text_of(data: bytes) -> str:
    """Without a byte order mark. What is not text at all comes back too, as a rule with zeros."""
    return data.decode(encoding_of(data), "replace").removeprefix("\ufeff")


@lru_cache(maxsize=2)  # Each side of a diff is asked about several times.
def encoding_of(data: bytes) -> str:
    """The name of Python's codec."""
    if b"\0" not in data and _is_utf_8_but_for_strays(data):
        return "utf-8"
    # Lines of plain ASCII tell nothing, and would drown a source file's one foreign comment.
    # Data with zeros goes whole, since UTF-16 cannot be cut at a byte.
    telling = (line for line in data.splitlines(keepends=True) if not line.isascii())
    sample = data if b"\0" in data else b"".join(telling)
    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"


def _is_utf_8_but_for_strays(data: bytes) -> bool:
    """The library rules out UTF-8 for one bad byte, which would garble all the other letters."""
    valid = data.decode(errors="ignore")
    letters = len(valid) - len(valid.encode("ascii", "ignore"))
    strays = len(data) - len(valid.encode())
    # Other encodings make a valid letter by chance, so each stray after the first needs three.
    return letters > 3 * (strays - 1)


def doubt_of(data: bytes, name: str, first_line: int = 1) -> str | None:
    """A warning, if the text of the file called `name` may not be what its author sees."""
    encoding = encoding_of(data)
    unicode = encoding if encoding.startswith("utf") else "utf-8"
    try:
        data.decode(unicode)
    except UnicodeDecodeError as error:
        line = first_line + data[: error.start].decode(unicode).count("\n")
        return (
            f"{name} is not valid {unicode.upper()} at line {line}. It was read as {encoding}, "
            "and may be garbled. Save it as UTF-8."
        )
    return None


def text_with_warning(data: bytes, name: str, first_line: int = 1) -> str:
    """As `text_of`, and logs any doubt. It is for a file that is read outside a run."""
    if doubt := doubt_of(data, name, first_line):
        log.warning("%s", doubt)
    return text_of(data)
