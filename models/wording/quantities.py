"""The numbers, letters, versions and signs in a wording, and when two wordings' clash."""

import re
from decimal import Decimal
from typing import NamedTuple

from .tokens import stem

_NUMBER = re.compile(r"v?(\.?\d[\d.,:/^-]*)")
_LETTER = re.compile(r"[^\W\d_][+#]*|ii|iii|iv|vi|vii")
_SIGNS = {"<", ">", "<=", ">=", "==", "!=", "=", "+", "-", "*", "/", "^", "~"}
_BEFORE_NUMBER = _SIGNS - {"=", "~", "*", "/"}
_CURRENCIES = {"$": "dollar", "\u20ac": "euro", "\u00a3": "pound", "\u00a5": "yen"}
_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve"
_SPELLED = {stem(word): str(number) for number, word in enumerate(_COUNTING.split())}
_SCALES = {"k": 3, "thousand": 3, "million": 6, "billion": 9}
_UNIT_ROWS = """ns nanosecond, \u03bcs us microsecond, ms millisecond, s sec second, min minute,
    h hr hrs hour, d day, w wk week, mo month, quarter, y yr year, % percent, b byte, bit, kb, mb,
    gb, tb, kib, mib, gib, tib, mm, cm, m, km, mile, g, kg, lb, px, em, rem, hz, khz, mhz, ghz,
    kbps, mbps, gbps, dollar usd, euro eur, pound gbp, yen jpy, cent, x times, am, pm"""
_UNITS = {stem(name): row.split()[0] for row in _UNIT_ROWS.split(",") for name in row.split()}


class Specifier(NamedTuple):
    kind: str
    value: str
    unit: str = ""

    def fits(self, other: "Specifier") -> bool:
        """A unit that only one side gives is no clash: $8 is 8."""
        return self[:2] == other[:2] and (self.unit == other.unit or not (self.unit and other.unit))


def unit_named(word: str) -> str:
    """One name for all the ways to write a unit: h, hrs and hours; $, dollars and USD."""
    word = _CURRENCIES.get(word, stem(word))
    return _UNITS.get(word, word)


def clash(a: list[str], b: list[str]) -> str | None:
    """The kind of mark on which two lists of words disagree."""
    (marks_a, rest_a), (marks_b, rest_b) = _split(a), _split(b)
    only_a = {mark.kind for mark in marks_a if not any(map(mark.fits, marks_b))}
    only_b = {mark.kind for mark in marks_b if not any(map(mark.fits, marks_a))}
    if only_a & only_b:
        return min(only_a & only_b)
    # With nothing else to go by, "A and B" is not "A", nor is "A" "6".
    if marks_a and marks_b and rest_a == rest_b and only_a | only_b:
        return min(only_a | only_b)
    own_a, own_b = set(a) - set(b), set(b) - set(a)
    unsigned_a, unsigned_b = ({word.strip("+#.") for word in own} - {""} for own in (own_a, own_b))
    return "signs" if unsigned_a & unsigned_b else None


def _split(words: list[str]) -> tuple[list[Specifier], set[str]]:
    """The marks, and the other words."""
    marks: list[Specifier] = []
    rest: set[str] = set()
    at = 0
    while at < len(words):
        word = words[at]
        number, length = _number(words[at : at + 6], named=bool(rest))
        if number:
            marks.append(number)
        elif _LETTER.fullmatch(word):
            marks.append(Specifier("letters", word))
        elif any(map(str.isdigit, word)):
            marks.append(Specifier("versions", word))
        elif word in _SIGNS:
            marks.append(Specifier("signs", word))
        elif word not in ("and", "or", ","):
            rest.add(word)
        at += length
    return marks, rest


def _number(words: list[str], named: bool) -> tuple[Specifier | None, int]:
    """The quantity that `words` open with, and how many of them it takes."""
    sign, unit, at = "", "", 0
    while at < len(words) - 1 and (words[at] in _BEFORE_NUMBER or words[at] in _CURRENCIES):
        unit = _CURRENCIES.get(words[at], unit)
        sign += words[at] if words[at] in _BEFORE_NUMBER else ""
        at += 1
    digits = _NUMBER.fullmatch(_SPELLED.get(words[at], words[at]))
    if not digits:
        return None, 1
    following = [*words[at + 1 :], "", ""]
    scale = _SCALES.get(following[0], 0)
    suffix = following[bool(scale)]
    unit = _UNITS.get(suffix, unit)
    value = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", digits[1])
    # 2.50 dollars are 2.5, but Python 3.10 is not 3.1.
    amount = unit or scale or (not named and words[at].startswith(("0.", ".")))
    if amount and re.fullmatch(r"[0-9]{0,12}\.?[0-9]{1,12}", value):
        value = f"{Decimal(value).scaleb(scale).normalize():f}"
    value = re.sub(r"(?:\.0{1,9}){1,3}$", "", value) or "0"
    length = at + 1 + bool(scale) + (suffix in _UNITS)
    return Specifier("numbers", sign.removeprefix("+") + value, unit), length
