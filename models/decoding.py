"""Turns a file's bytes into text. Whatever users save, and a project's source, comes here."""

import math
from functools import lru_cache

from charset_normalizer import CharsetMatch, from_bytes

# Where a file reads equally well in two of these, the lower number wins. Each encoding that is
# added makes short files in the others less sure.
_RANKS = {
    "utf_8": 0,
    "utf_16": 0,
    "utf_32": 0,
    "cp1252": 1,
    "cp932": 2,  # Shift-JIS
    "gb18030": 2,  # and GBK
    "cp950": 3,  # Big5
    "euc_kr": 3,  # Its superset, cp949, also fits most Shift-JIS, and would often be preferred.
    "cp1251": 3,
    "latin_1": 4,  # It fits any bytes, so there is always a reading.
    # With "ascii" listed, the library would stop at a Japanese reading of "It's" in Windows-1252.
}
_CHUNK_BYTES = 512


def text_of(data: bytes) -> str:
    """Without a byte order mark. What is not text at all comes back too, as a rule with zeros."""
    return str(_reading(data))


def encoding_of(data: bytes) -> str:
    """For a file that is added to, or is too large to read at once."""
    return _reading(data).encoding


@lru_cache(maxsize=2)  # Each side of a diff is asked about several times.
def _reading(data: bytes) -> CharsetMatch:
    readings = from_bytes(
        data,
        # All of it is judged, in pieces, or a source file's one foreign comment would be missed.
        steps=max(1, (len(data) - 1) // _CHUNK_BYTES),
        chunk_size=_CHUNK_BYTES,
        threshold=math.inf,
        cp_isolation=list(_RANKS),
        # A `coding:` line often outlives the encoding that it names.
        preemptive_behaviour=False,
    )
    return min(readings, key=_doubt)


def _doubt(reading: CharsetMatch) -> tuple[bool, float, int]:
    """Orders the readings. The library's own order takes some valid UTF-8 for Chinese."""
    rank = min(_RANKS[name] for name in reading.could_be_from_charset)
    return rank > 0, reading.chaos, rank
