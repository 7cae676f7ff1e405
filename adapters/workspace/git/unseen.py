"""What a change does that its lines do not show.

Seats are shown decoded text with plain line endings. That hides a script turned to CRLF, a lost
executable bit, and a character that reorders the line around it. Each such thing is put in words.
"""

import re
import unicodedata
from codecs import BOM_UTF8
from collections.abc import Iterator

from ....models.decoding import encoding_of, text_of

EXECUTABLE = "100755"
_MOST_LINES = 10
_UNUSUAL = re.compile(r"[^\t\x20-\x7e]")
_INVISIBLE = ("Cc", "Cf", "Zl", "Zp", "Zs")
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"


def of_modes(old: str | None, new: str | None) -> Iterator[str]:
    """None is a side on which there is no file."""
    if new == EXECUTABLE != old:
        yield "The file is made executable." if old else "The file is executable."
    elif new and old == EXECUTABLE != new:
        yield "The file is no longer executable."


def of_bytes(old: bytes, new: bytes) -> Iterator[str]:
    if not new:
        return
    if (was := encoding_of(old)) != (now := encoding_of(new)):
        change = f"seems to change from {was} to" if old else "seems to be"
        yield f"The encoding {change} {now}.".replace("_", "-")
    old_text, new_text = text_of(old), text_of(new)
    if (before := _endings(old_text) or "LF") != (after := _endings(new_text) or before):
        yield f"Line endings change from {before} to {after}." if old else f"Lines end in {after}."
    if (marked := new.startswith(BOM_UTF8)) != old.startswith(BOM_UTF8):
        yield f"A byte order mark is {'added' if marked else 'removed'}."
    if (ended := new_text.endswith("\n")) != (old_text.endswith("\n") or not old):
        yield f"The last line {'gains a' if ended else 'has no'} line ending."


def of_lines(patch: list[str]) -> Iterator[str]:
    """The characters in added lines that have no width, or that look like a space."""
    places: list[str] = []
    for line in patch:
        number, added, text = line.partition(" + ")
        codes = sorted(filter(_is_invisible, set(_UNUSUAL.findall(text))))
        if codes and added and number.isdigit():
            places.append(f"{number} ({' '.join(f'U+{ord(c):04X}' for c in codes[:5])})")
    if places:
        more = ", and more" if len(places) > _MOST_LINES else ""
        yield f"Invisible characters are in line {', '.join(places[:_MOST_LINES])}{more}."


def _is_invisible(character: str) -> bool:
    return unicodedata.category(character) in _INVISIBLE or character in _BLANK_LETTERS


def _endings(text: str) -> str | None:
    crlf, lines = text.count("\r\n"), text.count("\n")
    if 0 < crlf < lines:
        return f"a mix of LF and {crlf} CRLF"
    return "CRLF" if crlf else "LF" if lines else None
