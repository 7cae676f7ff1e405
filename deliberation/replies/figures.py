"""Reads a number as people write it. One that could mean two things is not read."""

import re
from decimal import Decimal
from typing import NamedTuple

_FIGURE = re.compile(
    r"(?:about |approximately |around |[~\u2248] ?)?(?P<sign>[-\u2212+]?)"
    r"(?P<currency>[$\u20ac\u00a3\u00a5]?) ?(?P<digits>[0-9.,' _]{0,30}[0-9])"
    r"(?P<power>e[-+]?\d\d?)? ?(?P<scale>(?:k|(?-i:M)|bn|thousand|million|billion)\b)?"
    r" ?(?P<unit>(?:[^\W\d]|[%$\u20ac])\D*)?",
    re.IGNORECASE,
)
_SCALES = {"k": 3, "thousand": 3, "m": 6, "million": 6, "bn": 9, "billion": 9}
_SPELLINGS = (
    # Each with what parts its thousands, and its decimal mark.
    (re.compile(r"\d*(?:\.\d+)?"), "", "."),
    (re.compile(r"[1-9]\d{0,2}(?:[,' _]\d{3})+(?:\.\d+)?"), ",' _", "."),
    (re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[. ]\d{3})+)(?:,\d{1,2})?"), ". ", ","),
)
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}\.\d{3}")
"""1.200 is twelve hundred in much of the world."""


class Figure(NamedTuple):
    number: float
    unit: str


def read_figure(text: str, *, is_json: bool = False) -> Figure | None:
    """`is_json` says that it came without quotes, where a point is a decimal point."""
    found = _FIGURE.fullmatch(" ".join(text.split()).removesuffix("."))
    if not found or (_EITHER_WAY.fullmatch(found["digits"]) and not is_json):
        return None
    for spelling, grouping, point in _SPELLINGS:
        if spelling.fullmatch(found["digits"]):
            digits = "".join(c for c in found["digits"] if c not in grouping).replace(point, ".")
            number = Decimal(digits + (found["power"] or ""))
            number = number.scaleb(_SCALES.get((found["scale"] or "").lower(), 0))
            sign = -1 if found["sign"] in ("-", "\u2212") else 1
            return Figure(float(sign * number), found["unit"] or found["currency"])
    return None
