"""Reads a seat's reply in a review, and says whether anything in it had to be guessed.

The vote is read as in any procedure (replies/ballot.py). Findings are read with more care, because
a lost one could let a bad change pass. They are taken from every ballot in the reply, except one
that only repeats the prompt. If a ballot is not exact JSON (exact_json.py), or a finding is outside
any ballot, it is read as well as it can be (salvage.py) and counted as `unsure`.
"""

import json
import re
from dataclasses import dataclass, field

from ...models.base import storable
from ...models.review.reports import OPTIONS, Check, Vote
from ...models.wording.compare import alike
from ..evidence.claims import escaped_for_json
from ..replies.ballot import MAX_VOTES, read_reply
from ..replies.ballot_fields import Expected
from ..replies.echo import Echo
from ..replies.json_reply import literal
from ..replies.loose_json import read_object
from ..replies.thinking import without_thinking
from .entries import Entry, checks_in, entries_in, fields_of
from .exact_json import Fields, exact_object
from .salvage import findings_by_keys

_OPENING = re.compile(r"(?:(?:vote|ballot)[^\n{}]{0,40}+|^[ \t]*+)(?=\{)", re.I | re.MULTILINE)
_LISTS = ("findings", "conditions", "checks")
_FILLED_LIST = re.compile(
    rf"\b(?:{'|'.join(_LISTS)})\W{{0,2}}:\s*+(?!\[\s*+\]|null|none)", re.IGNORECASE
)
_FORCE = re.compile(
    r"""["'\u201c](severity|blocking|upheld)\\?["'\u201d]\s*+:([^\n,}]{0,20}[,}]?)""", re.IGNORECASE
)

NOT_JSON = (
    "Its ballot was not valid JSON, so a finding may have been misread. Within a string, each "
    "quotation mark needs a backslash before it."
)
NOT_IN_FORM = "A finding was not in the ballot's `findings`, or lacked `text` or `blocking`."
UNLISTED = "It objected to the change, but its ballot listed no finding."
SEVERAL = "It held several ballots."
NO_VOTE = f"It did not plainly vote for one of: {', '.join(OPTIONS)}."


@dataclass
class Reading:
    argument: str = ""
    vote: Vote | None = None
    rationale: str = ""
    questions: tuple[str, ...] = ()
    entries: list[Entry] = field(default_factory=list[Entry])
    checks: list[Check] = field(default_factory=list[Check])
    unsure: int = 0
    """How many findings it seems to hold that could not be read exactly."""
    flaw: str = ""
    """Why the seat should be asked again."""


def read_review(reply: str, prompt: str, seat: str) -> Reading:
    echo, reading = Echo(prompt), Reading()
    text = without_thinking(echo.without_whole(storable(reply).replace("\r\n", "\n")))
    ballots, rest = _take_ballots(text.replace("\ufeff", ""), echo, seat, reading)
    reading.entries = _salvaged(rest, echo, seat, reading) or reading.entries
    for ballot in ballots:
        reading.entries += entries_in(ballot, seat)
        reading.checks += checks_in(ballot, seat)
    guessed = sum(entry.guessed for entry in reading.entries)
    reading.unsure = max(reading.unsure, guessed, _stray_findings(rest, echo))
    if reading.unsure:
        reading.flaw = reading.flaw or NOT_IN_FORM
    if reading.checks and ballots[1:]:
        reading.flaw = reading.flaw or SEVERAL
    _read_vote(rest, prompt, reading)
    return reading


def _take_ballots(text: str, echo: Echo, seat: str, reading: Reading) -> tuple[list[Fields], str]:
    """The exact ballots, each once, and the text with their lists taken out."""
    ballots: list[Fields] = []
    kept: list[str] = []
    at = 0
    for _ in range(MAX_VOTES):
        if not (opening := _OPENING.search(text, at)):
            break
        start, at = opening.end(), opening.end() + 1
        if (found := exact_object(text[start:])) is None:
            _note_broken(text[start:], echo, seat, reading)
        elif found[0].keys() & {"option", "abstain"} and found[0].keys() & {*_LISTS}:
            ballot, after = found
            if ballot not in ballots and not echo.holds(text[start : len(text) - len(after)]):
                ballots.append(ballot)
            kept += [text[:start], json.dumps({k: v for k, v in ballot.items() if k not in _LISTS})]
            text, at = after, 0
    return ballots, "".join([*kept, text])


def _note_broken(text: str, echo: Echo, seat: str, reading: Reading) -> None:
    """Keeps what can be read of the broken ballot with which the text begins."""
    text = re.split(r"\n[^\w\n]*+VOTE\b", text, maxsplit=1)[0]
    found = read_object(escaped := escaped_for_json(text), 0, len(escaped), literal)
    fields, listed = fields_of(found.fields), _FILLED_LIST.search(text)
    is_ballot = fields.keys() & {"option", "abstain", "rationale", *_LISTS}
    if not (is_ballot and listed) or echo.holds(text[: listed.end() + 60]):
        return
    entries = entries_in(fields, seat, exact=False)
    reading.entries += entries
    reading.checks += checks_in(fields, seat)
    begun = len(re.findall(r"""\{\s*+["']?text\b""", text))
    reading.unsure, reading.flaw = max(reading.unsure, begun, len(entries)), NOT_JSON


def _salvaged(text: str, echo: Echo, seat: str, reading: Reading) -> list[Entry]:
    """The findings that are outside any exact ballot.

    Unless a ballot is broken, each needs a `severity` or `blocking`, as code may have a `text` key
    too.
    """
    found = [
        fields
        for fields in findings_by_keys(text, echo)
        if reading.flaw or fields.keys() & {"severity", "blocking"}
    ]
    return entries_in({"findings": found}, seat, exact=False)


def _stray_findings(text: str, echo: Echo) -> int:
    """Counts the findings in the text by their keys. A check's `blocking` is not counted."""
    keys = [f[1].lower() for f in _FORCE.finditer(text) if not echo.holds(f[0])]
    return max(keys.count("severity"), keys.count("blocking") - keys.count("upheld"))


def _read_vote(text: str, prompt: str, reading: Reading) -> None:
    said = read_reply(text, prompt, Expected(options=OPTIONS))
    reading.argument = said.argument
    if ballot := said.ballot:
        chosen: list[Vote] = [option for option in OPTIONS if alike(option, ballot.option)]
        reading.vote = "abstain" if ballot.abstain else next(iter(chosen), None)
        reading.rationale, reading.questions = ballot.rationale, ballot.questions
    if reading.vote is None:
        reading.flaw = reading.flaw or NO_VOTE
