"""Turns the entries of a ballot's `findings` and `checks` into reports and checks."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple, cast

from ...models.base import storable
from ...models.review.reports import Check, Report, Severity
from ..prompting.templates import bundled
from .exact_json import Fields, plain_key

_SEVERITIES: dict[str, Severity] = {
    **dict.fromkeys(("high", "critical", "major", "severe", "blocker"), "high"),
    **dict.fromkeys(("medium", "moderate"), "medium"),
    **dict.fromkeys(("low", "minor", "nit", "trivial"), "low"),
}
_NO = ("false", "no", "0")
_YES = ("true", "yes", "1")
_WORDS = ("text", "description", "condition")
_FLAGS = ("blocking", "isblocking", "blocks", "blocker")
_NOTHING_FOUND = re.compile(
    r"(?:there (?:are|is) |i (?:found|see|have) )?"
    r"(?:none|nothing|n/a|no(?: blocking| major| other| further)? "
    r"(?:issues?|findings?|problems?|concerns?|bugs?|blockers?|conditions?))"
    r"(?: (?:was|were))?(?: (?:found|identified|noted|detected))?[.!]?|",
    re.IGNORECASE,
)
"""Matches "no issues found" and the like, which a seat may list as if it were a finding."""


class Entry(NamedTuple):
    report: Report
    """Its citations are still in its text, unchecked."""
    guessed: bool
    """Whether its text, its severity or whether it blocks had to be guessed."""


def entries_in(ballot: Fields, seat: str, *, exact: bool = True) -> list[Entry]:
    """The findings that a ballot lists. If it is not `exact`, they all count as guessed."""
    approves = _text(ballot.get("option")).lower() == "approve"
    listed = [*_items(ballot.get("findings")), *_items(ballot.get("conditions"))]
    # A seat may list a new finding among its checks.
    listed += [each for each in _items(ballot.get("checks")) if _is_finding(fields_of(each))]
    return [entry for item in listed if (entry := _entry(item, seat, approves, exact))]


def _is_finding(fields: Fields) -> bool:
    return "text" in fields and ("severity" in fields or not fields.keys() & {"id", "upheld"})


def _entry(item: object, seat: str, approves: bool, exact: bool) -> Entry | None:
    fields = fields_of(item)
    given = [fields[key] for key in (*_WORDS, "fix") if key in fields]
    words = next(filter(_text, given), "") if fields.keys() & {*_WORDS} else item
    text, failure = _text(words), _text(fields.get("failure"))
    if not failure and _NOTHING_FOUND.fullmatch(text):
        return None
    word = _text(fields.get("severity")).lower()
    flag = next(filter(None, (_text(fields.get(name)).lower() for name in _FLAGS)), "")
    severity = _SEVERITIES.get(word)
    # A seat that approves asks for no change, so its remark with no severity is a low one.
    has_force = exact and (bool(flag or severity) or (approves and not word))
    # With no `blocking` given, it blocks if it is high, or if its severity could not be read.
    blocking = flag not in _NO if flag else severity == "high" or not has_force
    report = Report(
        seat=seat,
        text=_with_citation(text, fields) or failure,
        failure=failure,
        fix=_text(fields.get("fix")),
        severity=severity or ("high" if blocking else "low"),
        blocking=blocking,
        same_as=_text(fields.get("sameas")).upper(),
        against=_text(fields.get("against")).upper().strip('[]"'),
    )
    return Entry(report, guessed=not (has_force and isinstance(words, str)))


def checks_in(ballot: Fields, seat: str) -> Iterator[Check]:
    """The checks that a ballot lists, without any that says neither yes nor no."""
    for fields in map(fields_of, _items(ballot.get("checks"))):
        same_as = _text(fields.get("sameas")).upper()
        fixed = _truth(fields.get("fixed"))
        upheld = _truth(fields.get("upheld", False if fixed else bool(same_as) or None))
        if upheld is not None:
            yield Check(
                id=_text(fields.get("id")).upper(),
                seat=seat,
                upheld=upheld,
                reason=_with_citation(_text(fields.get("reason")), fields),
                blocking=_truth(fields.get("blocking")),
                fixed=fixed,
                same_as=same_as,
            )


def fields_of(value: object) -> Fields:
    fields = cast(Fields, value) if isinstance(value, dict) else {}
    return {plain_key(key): item for key, item in fields.items()}


def _items(value: object) -> list[object]:
    """The value's items that are not empty. Seats may give one item without a list around it."""
    items = cast("list[object]", value) if isinstance(value, list) else [value]
    return [item for item in items if item]


def _text(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return "" if _is_placeholder(text := storable(text).strip()) else text


def _is_placeholder(text: str) -> bool:
    """Whether the text is a `<placeholder>` from the prompt, and not the seat's own words."""
    forms = (bundled("prompts")[name] for name in ("review_vote", "review_check_vote"))
    return text.startswith("<") and text.endswith(">") and any(text in form for form in forms)


def _truth(value: object) -> bool | None:
    word = _text(value).lower()
    return word in _YES if word in (*_YES, *_NO) else None


def _with_citation(text: str, fields: Fields) -> str:
    """The text, followed by any citation that the seat gave under a separate key."""
    given = (_text(fields.get(name)) for name in ("place", "citation", "quote"))
    return " ".join(filter(None, (text, *given)))
