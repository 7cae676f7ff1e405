"""Turn the fields of a VOTE object into a Ballot. Only its choice can make that fail."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Literal, cast

from ...models.base import one_line, storable
from ...models.debate.ballot import MAX_OPTION_CHARS, Ballot, Condition
from .abstentions import only_declines
from .figures import NO_UNIT, Unit
from .loose_fields import NOTHING, listed
from .loose_json import LooseObject

_PLACEHOLDER = re.compile(
    r"[<\[{( ]*(?:(?:your|the|my|insert|chosen|preferred|final)[ _])*"
    r"(?:choice|option|answer|vote)(?:[ _](?:here|name|text))?[>\]}). ]*"
    r"|<[a-z][^<>=]* [^<>=]*>|[<\[]?[.\u2026_? ]+[>\]]?",
    re.IGNORECASE,
)
_NO_CONDITION = {*NOTHING, "undefined", "tbd", "no", "na", "nil", "false", "no conditions"}
_NOTHING_FOUND = re.compile(
    r"(?:there (?:are|is) |i (?:found|see|have) )?"
    r"(?:none|nothing|no(?: blocking| major| other| further)? "
    r"(?:issues?|findings?|problems?|concerns?|bugs?|blockers?|conditions?))"
    r"(?: (?:was|were))?(?: (?:found|identified|noted|detected))?[.!]?",
    re.IGNORECASE,
)
"""For a seat that fills in the form of a condition to say that it has none."""
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_BLOCKING_GROUPS = ("blocking", "blockers", "required")
_MARKED_BLOCKING = re.compile(r"[\[(*]*(?:blocking|blocker)[\])*]*[:\])]", re.IGNORECASE)
_SHARE = re.compile(
    r"~?([0-9]*[.,]?[0-9]+(?:e-[0-9]+)?) ?(?:(%|percent)|/ ?([1-9][0-9]*))?(?: \(.*)?"
)
_SWALLOWED_KEY = re.compile(r"[\"'\u201d](?:confidence|rationale|conditions|option)[\"'\u201d] ?:")
_LABEL = re.compile(r"(?i)(?:\bD[- ]?|^(?=\d+$))(\d{1,3})\b")
_CHOICES = {"option", "abstain", "value", "ranking"}


@dataclass(frozen=True)
class Expected:
    """The ballot that a prompt asks for."""

    field: Literal["option", "value", "ranking"] = "option"
    options: Collection[str] = ()
    """The caller's. One of them is a choice even if it looks like none, as "null" does."""
    unit: Unit = NO_UNIT
    """What a value is to be in."""

    def offers(self, option: str) -> bool:
        return option.casefold().rstrip(".") in {o.casefold().rstrip(".") for o in self.options}


class Bare(str):
    """A value without quotes. It is kept as written, so that 3.10 does not become 3.1."""


def bare(word: str) -> Bare | None:
    return None if word.lower() in ("null", "none", "nan") else Bare(word)


def _fields_of(value: object) -> dict[str, object]:
    fields = cast("dict[str, object]", value) if isinstance(value, dict) else {}
    return {re.sub(r"[\W_]", "", key).lower(): item for key, item in fields.items()}


def has_choice(found: LooseObject) -> bool:
    return not _CHOICES.isdisjoint(_fields_of(found.fields))


def is_template(found: LooseObject, expected: Expected) -> bool:
    """Whether it is one of the examples that the prompt gives."""
    fields = _fields_of(found.fields)
    written = _written_choice(fields, expected) or fields.get("questions")
    first = _text(next(iter(listed(written)), ""))
    return not expected.offers(first) and _is_placeholder(first)


def to_ballot(found: LooseObject, expected: Expected) -> Ballot | None:
    fields = _fields_of(found.fields)
    choice = _choice(fields, expected, closed=found.closed)
    return choice and choice.model_copy(
        update={
            "confidence": _confidence(_text(fields.get("confidence"))),
            "rationale": _filled(fields.get("rationale")),
            "conditions": conditions_in(found),
            "continue_debate": _truth(fields.get("continuedebate"), default=True),
            "unless": " ".join(_texts(fields.get("unless"))),
            "questions": _texts(fields.get("questions")),
            "departs_from": _labels(fields["departsfrom"]) if "departsfrom" in fields else None,
        }
    )


def conditions_in(found: LooseObject) -> tuple[Condition, ...]:
    return tuple(_conditions(_fields_of(found.fields).get("conditions")))


def _choice(fields: dict[str, object], expected: Expected, *, closed: bool) -> Ballot | None:
    written = _written_choice(fields, expected)
    option = _in_words(written, fields, expected)
    # A flag that is neither true nor false may be a yes in another language.
    flag = _text(fields.get("abstain"))
    abstains = _truth(flag, default=bool(flag))
    if not expected.offers(option):
        blank = not option or _is_placeholder(option)
        if _truth(flag, default=False) and (blank or only_declines(option)):
            return Ballot(option="", abstain=True)
        if blank:
            return None
    too_long = len(option) > MAX_OPTION_CHARS and expected.field != "ranking"
    # A quote that was left open takes in whatever follows, and a bare word may have gone on.
    may_go_on = type(written) in (Bare, list) or "\n" in _text(written)
    cut_off = may_go_on and not closed and len(fields) == 1
    # A ballot that both chooses and abstains has no one meaning.
    if too_long or cut_off or abstains or _SWALLOWED_KEY.search(option):
        return None
    details: dict[str, Any] = {}
    if expected.field == "ranking":
        details = {"ranking": _ranking(written)}
    elif expected.field == "value":
        numbers = {"value": written, "low": fields.get("low"), "high": fields.get("high")}
        details = {name: _number(each, fields, expected) for name, each in numbers.items()}
    return Ballot(option=option, **details)


def _written_choice(fields: dict[str, object], expected: Expected) -> object:
    return fields.get(expected.field) or fields.get("option")


def _in_words(written: object, fields: dict[str, object], expected: Expected) -> str:
    if expected.field == "ranking":
        return " > ".join(_ranking(written))
    unit = _text(fields.get("unit")) if expected.field == "value" else ""
    option = one_line(_text(written))
    return f"{option} {unit}" if option and not option.endswith(unit) else option


def _ranking(written: object) -> tuple[str, ...]:
    if isinstance(written, list):
        items = cast("list[object]", written)
        return tuple(one_line(_text(_fields_of(item).get("option", item))) for item in items)
    return tuple(one_line(item) for item in _text(written).split(" > "))


def _number(written: object, fields: dict[str, object], expected: Expected) -> float | None:
    text = _in_words(written, fields, expected)
    return expected.unit.read(text, is_json=isinstance(written, Bare))


def _texts(value: object) -> tuple[str, ...]:
    worded = (
        _fields_of(item).get("text") or _fields_of(item).get("question", item)
        for item in listed(value)
    )
    return tuple(t for t in map(_filled, worded) if t.lower().rstrip(".") not in _NO_CONDITION)


def _labels(value: object) -> tuple[str, ...] | None:
    """From ["D1", "D2"], "d1, d2", [1] or "D1 (Redis)". None for words that name no decision."""
    said = [_text(_fields_of(item).get("id", item)) for item in listed(value)]
    numbers = [n for text in said for n in _LABEL.findall(text)]
    if not numbers and not all(text and _says_none(text) for text in said):
        return None
    return tuple(dict.fromkeys(f"D{n}" for n in numbers))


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
    fields = _fields_of(value)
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
    elif not _says_none(text := _filled(value)):
        yield Condition(text=text, blocking=blocking or bool(_MARKED_BLOCKING.match(text)))


def _says_none(text: str) -> bool:
    return text.lower().rstrip(".") in _NO_CONDITION or bool(_NOTHING_FOUND.fullmatch(text))


def _blocks(flag: str) -> bool:
    """A flag that is set, and cannot be read, blocks."""
    word = flag.lower().strip("<> ")
    return not (word in _NO_CONDITION or word.startswith(("0", "no", "optional", "true or")))
