"""Turn the fields of a VOTE object into a Ballot. Only the option can make that fail."""

import re
from collections.abc import Collection, Iterator
from typing import cast

from ...models.base import one_line, storable
from ...models.debate.ballot import MAX_OPTION_CHARS, Ballot, Condition
from .loose_json import Found

_PLACEHOLDER = re.compile(
    r"[<\[{( ]*(?:(?:your|the|my|insert|chosen|preferred|final)[ _])*"
    r"(?:choice|option|answer|vote)(?:[ _](?:here|name|text))?[>\]}). ]*"
    r"|<[a-z][^<>=]* [^<>=]*>|[<\[]?[.\u2026_? ]+[>\]]?",
    re.IGNORECASE,
)
_NO_OPTION = {"", "null", "undefined", "n/a", "tbd"}
_NO_CONDITION = {*_NO_OPTION, "none", "no", "na", "nil", "-", "false", "no conditions"}
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_BLOCKING_GROUPS = ("blocking", "blockers", "required")
_MARKED_BLOCKING = re.compile(r"[\[(*]*(?:blocking|blocker)[\])*]*[:\])]", re.IGNORECASE)
_SHARE = re.compile(
    r"~?([0-9]*[.,]?[0-9]+(?:e-[0-9]+)?) ?(?:(%|percent)|/ ?([1-9][0-9]*))?(?: \(.*)?"
)
_SWALLOWED_KEY = re.compile(r"[\"'\u201d](?:confidence|rationale|conditions|option)[\"'\u201d] ?:")


class Bare(str):
    """A value without quotes. It is kept as written, so that 3.10 does not become 3.1."""


def bare(word: str) -> Bare | None:
    return None if word.lower() in ("null", "none", "nan") else Bare(word)


def fields_of(value: object) -> dict[str, object]:
    fields = cast("dict[str, object]", value) if isinstance(value, dict) else {}
    return {re.sub(r"[\W_]", "", key).lower(): item for key, item in fields.items()}


def is_template(found: Found, options: Collection[str] = ()) -> bool:
    option = _text(fields_of(found.fields).get("option"))
    return option not in options and _is_placeholder(option)


def to_ballot(found: Found, options: Collection[str] = ()) -> Ballot | None:
    fields = fields_of(found.fields)
    written = fields.get("option")
    option = one_line(_text(written))
    no_choice = option.lower() in _NO_OPTION or _is_placeholder(option)
    if len(option) > MAX_OPTION_CHARS or (no_choice and option not in options):
        return None
    # A quote that was left open takes in whatever follows, and a bare word may have gone on.
    in_doubt = isinstance(written, Bare) or "\n" in _text(written)
    if _SWALLOWED_KEY.search(option) or (in_doubt and not found.closed and len(fields) == 1):
        return None
    return Ballot(
        option=option,
        confidence=_confidence(_text(fields.get("confidence"))),
        rationale=_filled(fields.get("rationale")),
        conditions=tuple(_conditions(fields.get("conditions"))),
        continue_debate=_truth(fields.get("continuedebate"), default=True),
    )


def _text(value: object) -> str:
    return storable(value).strip() if isinstance(value, str) else ""


def _is_placeholder(text: str) -> bool:
    return len(text) <= 100 and bool(_PLACEHOLDER.fullmatch(text))


def _filled(value: object) -> str:
    return "" if _is_placeholder(_text(value)) else _text(value)


def _truth(value: object, default: bool) -> bool:
    return _TRUTH.get(_text(value).lower(), default)


def _confidence(text: str) -> float | None:
    share = _SHARE.fullmatch(text[:40])
    if not share:
        return None
    number = float(share[1].replace(",", "."))
    if share[3]:
        number /= int(share[3])
    elif share[2] or number > 10:  # A bare 8 may be out of 10 or of 100, so it stays unknown.
        number /= 100
    return number if number <= 1 else None


def _conditions(value: object, blocking: bool = False) -> Iterator[Condition]:
    """In whatever shape they come. To lose one, or its force, would overstate an approval."""
    fields = fields_of(value)
    worded = fields.get("text") or fields.get("condition") or fields.get("description")
    if isinstance(value, list):
        for item in cast("list[object]", value):
            yield from _conditions(item, blocking)
    elif worded:
        flag = _text(fields.get("blocking", fields.get("isblocking")))
        yield from _conditions(worded, _blocks(flag) if flag else blocking)
    elif fields:
        # Grouped, as in {"blocking": [...], "non_blocking": [...]}, or under a key of its own.
        blocking = _truth(fields.get("blocking"), default=blocking)
        for name, item in fields.items():
            if _text(item).lower() not in _TRUTH:
                yield from _conditions(item, blocking or name in _BLOCKING_GROUPS)
    elif (text := _filled(value)).lower().rstrip(".") not in _NO_CONDITION:
        yield Condition(text=text, blocking=blocking or bool(_MARKED_BLOCKING.match(text)))


def _blocks(flag: str) -> bool:
    """A flag that is set, and cannot be read, blocks."""
    word = flag.lower().strip("<> ")
    return not (word in _NO_CONDITION or word.startswith(("0", "no", "optional", "true or")))
