"""Reads a number as people write it. One that could mean two things is not read."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from ...models.wording.quantities import unit_named

_FIGURE = re.compile(
    r"(?:about |approximately |around |[~\u2248] ?)?(?P<sign>[-\u2212+]?)"
    r"(?P<currency>[$\u20ac\u00a3\u00a5]?) ?(?P<digits>[0-9.,' _]{0,30}[0-9])"
    r"(?P<power>e[-+]?\d\d?)? ?(?P<scale>(?:k|(?-i:M)|bn|thousand|million|billion)\b)?"
    r" ?(?P<unit>(?:[^\W\d]|[%$\u20ac])\D*)?",
    re.IGNORECASE,
)
_SCALES = {"k": 3, "thousand": 3, "m": 6, "million": 6, "bn": 9, "billion": 9}
_SCALE_OF_UNIT = re.compile(r"\b(?:(thousand|million|billion)s?|(k|(?-i:M)|bn))\b", re.IGNORECASE)
_MAY_BE_SCALED = re.compile(
    r"mil[^e]|mil\b|[br]illi|thous|t[au]+sen|duizend|hundred|\btens?\b|dozen|lakh|crore|\d"
    r"|\b(?:mio|mrd|mln|mn|mm|bn|[mb]|[kmt](?:usd|eur|gbp))\b|(?-i:\b[kM][A-Za-z]{0,2}\b)"
    r"|[^\x00-\u024f\u2000-\u20cf]",
    re.IGNORECASE,
)
"""Signs of a scale that moot cannot work out, and any script but Latin."""
_UNIT_IN_QUESTION = re.compile(
    r"\bhow many ([a-z]+(?: of)?(?: [a-z]+)?)|\bin ([a-z]+(?: of)?(?: [a-z]+)?)(?=[?.,:)]|\Z)",
    re.IGNORECASE,
)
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
    scaled: bool
    """Whether it was written with a word such as "million", which `number` takes in."""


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
            unit = found["unit"] or found["currency"]
            return Figure(float(sign * number), unit, scaled=bool(found["scale"]))
    return None


@dataclass(frozen=True)
class Unit:
    """What an estimate is in: the caller's unit, or else the one that the question asks for."""

    given: str = ""
    question: str = ""

    @property
    def name(self) -> str:
        return self.given or " ".join(map("".join, _UNIT_IN_QUESTION.findall(self.question)))

    @property
    def power(self) -> int:
        """6 for "million users", and 0 for "users" or "dollars per million tokens"."""
        return _power_of(self.name)

    def read(self, text: str, *, is_json: bool) -> float | None:
        """The number in this unit, or None if the seat has to be asked what it meant."""
        figure = read_figure(text, is_json=is_json)
        # Each of its words must be the caller's: "days" will do for "working days".
        if figure is None or not _words(figure.unit) <= _words(self.name):
            return None
        if not figure.scaled:
            # In "million users", "2.5 users" may be 2.5 or next to nothing.
            return None if figure.unit and _power_of(figure.unit) != self.power else figure.number
        rest = _SCALE_OF_UNIT.sub("", self.name) if self.power else self.given or self.question
        if _MAY_BE_SCALED.search(rest):
            return None
        return float(Decimal(str(figure.number)).scaleb(-self.power))


NO_UNIT = Unit()


def _power_of(unit: str) -> int:
    counted = re.split(r"\bper\b|/", unit, flags=re.IGNORECASE)[0]
    return sum(_SCALES["".join(scale).lower()] for scale in _SCALE_OF_UNIT.findall(counted))


def _words(unit: str) -> set[str]:
    words = re.findall(r"\w+|[%$\u20ac\u00a3\u00a5]", unit)
    return {unit_named(word.casefold()) for word in words}
