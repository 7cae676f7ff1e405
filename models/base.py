"""What every value in moot is built on."""

import os
import re
from collections.abc import Iterable, Sequence
from datetime import datetime, time
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from .credentials import masked


class Value(BaseModel):
    """An immutable record. Validators are built on first use, to keep start-up short."""

    model_config = ConfigDict(frozen=True, defer_build=True)


def storable(text: str) -> str:
    """Drop what JSON can carry but UTF-8 files and SQL columns cannot."""
    return text.encode("utf-8", "replace").decode().replace("\0", "")


def _safe_if_text(value: object) -> object:
    return masked(storable(value)) if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_safe_if_text)]
"""Text from a user, a project or a model. No value holds one with its credentials unmasked."""

IfSet = Field(exclude_if=lambda value: not value)
IfGiven = Field(exclude_if=lambda value: value is None)
"""For a field that is left out of the JSON while it is empty, or while it is None."""


def clip(text: str, limit: int) -> str:
    """Shorten to `limit` characters, and show that something was cut."""
    if len(text) > limit:
        text = masked(text)  # Half a credential would not be recognised later.
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


_QUESTION_MARKS = "?\N{FULLWIDTH QUESTION MARK}\N{ARABIC QUESTION MARK}"


def clip_middle(text: str, limit: int) -> str:
    """Shortens a question in the middle, since a long one gives its background before it asks."""
    if len(text) <= limit:
        return text
    end = max(map(text.rfind, _QUESTION_MARKS)) + 1 or len(text)
    if end <= limit:
        return clip(text, limit)
    ask = text[end - 2 * limit // 3 : end]
    return f"{clip(text, limit // 3)} {ask.partition(' ')[2] or ask}"


def shares(sizes: Sequence[int], budget: int) -> list[int]:
    """Divide a budget evenly. What a small item does not need goes to the larger ones."""
    given = [0] * len(sizes)
    for done, index in enumerate(sorted(range(len(sizes)), key=lambda index: sizes[index])):
        given[index] = min(sizes[index], budget // (len(sizes) - done))
        budget -= given[index]
    return given


def one_line(text: str) -> str:
    return " ".join(text.split())


def paragraphs(*texts: str) -> str:
    """Those that are not empty, with a blank line between them."""
    return "\n\n".join(filter(None, texts))


def slug(name: str) -> str:
    """A name as a tool's: `GPT 4o` gives `gpt_4o`."""
    return "_".join(re.findall("[a-z0-9]+", name.lower()))


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def total_usd(costs: Iterable[float | None], digits: int = 8) -> float | None:
    """The sum of those that are known. Unknown is not $0: if they sum to nothing, it is None."""
    costs = list(costs)
    known = round(sum(cost or 0 for cost in costs), digits)
    return None if None in costs and not known else known


def quantity(number: float, unit: str | None = None) -> str:
    grouping = "," if abs(number) >= 10_000 else ""  # Four digits may be a year.
    return f"{number:{grouping}.12g} {unit or ''}".strip()


def dollars(usd: float) -> str:
    """Cents where they tell enough. A cost too small to show is not shown as nothing."""
    if 0 < usd < 0.0001:
        return "under $0.0001"
    return f"${usd:.2f}" if usd >= 1 or round(usd, 2) == round(usd, 4) else f"${usd:.4f}"


_UNPRINTABLE = re.compile(
    r"[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]"
)
_LINE_BREAK = re.compile(r"\r\n?|[\x0b\x0c\u2028\u2029]")


def printable(text: str) -> str:
    """Without the codes that would command a terminal or reorder what is shown."""
    return _UNPRINTABLE.sub("", _LINE_BREAK.sub("\n", text))


def printable_json(text: str) -> str:
    """The same JSON, with those codes written as escapes."""
    return _UNPRINTABLE.sub(lambda code: f"\\u{ord(code[0]):04x}", text)


def user_path(given: str | Path) -> Path:
    """With `~` expanded. Path.expanduser would raise for a user that does not exist."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


def without_commands(text: str) -> str:
    """With a zero-width space in whatever the log of a GitHub workflow would run."""
    return re.sub(r"(?m)^[^\S\n]*:(?=:)|#(?=#\[)", "\\g<0>\u200b", text)


def day_of(moment: datetime) -> str:
    """The reader's own date. One that came with no time is midnight UTC, the same day anywhere."""
    is_a_date = moment.time() == time.min and not moment.utcoffset()
    return f"{moment if is_a_date else moment.astimezone():%Y-%m-%d}"
