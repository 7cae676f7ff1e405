"""Dates as people write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

_YEAR_FIRST = re.compile(r"(?<!\d)((?:19|20)\d\d)([-/._]?)(\d\d?)\2(\d\d?)(?!\d)")
_LANGUAGES = ["en", "fr", "de", "es", "pt", "it", "nl", "pl", "ru", "zh", "ja", "ko"]
_SETTINGS: dict[str, Any] = {
    "PARSERS": ["absolute-time"],
    "REQUIRE_PARTS": ["year", "month"],
    "PREFER_DAY_OF_MONTH": "first",
}


def year_first(text: str) -> datetime | None:
    """The first date in the text such as 2024-03-05 or 20240305."""
    found = _YEAR_FIRST.search(text)
    if found and (found[2] or len(found[0]) == len("20240305")):
        with suppress(ValueError):
            return datetime(int(found[1]), int(found[3]), int(found[4]), tzinfo=UTC)
    return None


def days_meant(text: str, *, day_first: bool) -> set[datetime]:
    """The day as written, at midnight UTC. There are two for 05/03/2024, unless `day_first`."""
    if day := year_first(text):
        return {day}
    # What follows the year is a time or a remark, but for Chinese, Japanese and Korean.
    if not (found := re.match(r"\d{4} ?[年년].{1,9}[日일]|.{0,40}?\b\d{4}\b|[\d./-]{6,8}\b", text)):
        return set()
    import dateparser  # It takes a second, and most records have no need of it.

    dotted = re.search(r"\d\.\d\d?\.\d", text)
    orders = ["YMD"] if found[0][:4].isdigit() else ["DMY"] + ["MDY"] * (not (day_first or dotted))
    parse: Any = dateparser.parse
    moments = (
        parse(found[0], languages=_LANGUAGES, settings=_SETTINGS | {"DATE_ORDER": order})
        for order in orders
    )
    return {datetime(each.year, each.month, each.day, tzinfo=UTC) for each in moments if each}
