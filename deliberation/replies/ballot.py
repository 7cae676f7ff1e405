"""Splits a seat's reply into its argument and its ballot.

First, all that is not the seat speaking is removed: its private reasoning, echoes of the prompt,
and votes that it quotes. The votes that are left are its own. They make a ballot only if there can
be no doubt: each can be read, all choose the same, and at least one stands apart from the prose.

Otherwise there is no ballot, and the caller asks the seat which it means. Nothing here tries to
understand a sentence, so the rule is the same in every language. Even in doubt, the reading keeps
every condition, and a copy of the reply to show the seat when it is asked again.
"""

import json
import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...models.base import Value, storable
from ...models.debate.ballot import Ballot, Condition
from .ballot_fields import Expected, bare, conditions_in, has_choice, is_template, to_ballot
from .echo import Echo, outside_material, without_material
from .loose_json import LooseObject, read_object
from .quotation import has_words, is_in_passing, is_quoted
from .thinking import without_thinking

# These bound the work that a runaway reply can cause.
MAX_VOTES = 100
MAX_VOTE_CHARS = 20_000
_CONTEXT_CHARS = 1_500

_REASONS = ("confidence", "rationale", "unless", "questions")
_ANY_OPTION = Expected()
_MARKER = re.compile(
    r"(?:(?P<word>(?-i:VOTE)|(?<![^\W_])(?:vote|ballot))(?: is| was| \([^()\n]{0,20}\))?"
    r"[\s*_:\uff1a`~>\u2013\u2014-]{0,40}+(?:json\s{0,20}+|\{(?=\{))?(?=\{|[\"']option[\"'] ?:)"
    r"|(?-i:VOTE)[*_]{0,2}:)",
    re.IGNORECASE,
)
_LINE_OF_VOTE = re.compile(rf"{_MARKER.pattern}(?:[^{{}}\n]*+\{{[^{{}}]*+\}})?.*", re.IGNORECASE)
_ALONE = re.compile(r"(?:`{1,3}(?:json)?\s*+)?(?:\{\s*+\"(?:vote|ballot)\": ?)?(?=\{)", re.I)
_SPEAKS_OF_TEMPLATE = re.compile(r"\bI\b.*\Z|\w [`\"]\Z")
_DRESSING = " \t#*_`"
_HOLE = "\0"  # Marks where a vote was. No reply holds one once it is storable.
_LEFT_BY_VOTE = re.compile(
    r"(?:^(?:```|~~~)\w*+\s*+\0\s*+(?:```|~~~)|^[ \t#*_`>-]*+\0[ \t*_`.}]*+)$|\0", re.MULTILINE
)


class Reading(Value):
    ballot: Ballot | None
    argument: str
    """The reply without think blocks, echoes of the prompt and VOTE objects."""
    doubted: tuple[Ballot, ...] = ()
    """The votes that could be read, when it is not certain which the seat means."""
    conditions: tuple[Condition, ...] = ()
    """The conditions of all the seat's own votes, even of those that could not be read."""
    spoken: str = ""
    """The argument, with a note in the place of each vote."""


@dataclass(frozen=True)
class _Vote:
    start: int
    marker: str
    found: LooseObject | None
    """None when the marker has no object after it."""

    @property
    def end(self) -> int:
        return self.found.end if self.found else self.start + len(self.marker)


def read_reply(text: str, prompt: str = "", expected: Expected = _ANY_OPTION) -> Reading:
    """Reads any text without raising. Given the `prompt`, it recognises echoes more surely."""
    echo, text = Echo(_clean(prompt)), _clean(text)
    only_echo = echo.holds(text)
    text = without_material(without_thinking(echo.without_whole(text))).strip()
    # A ranking repeats every option, which alone may pass the limit.
    longest = MAX_VOTE_CHARS + len(json.dumps(list(expected.options)))
    if alone := _object_alone(text, longest):
        if only_echo:
            return Reading(ballot=None, argument="")
        conditions = conditions_in(alone)
        return Reading(ballot=to_ballot(alone, expected), argument="", conditions=conditions)
    text = _without_surplus_votes(text)
    votes = _find_votes(text, longest)
    own = [] if only_echo else _own_votes(text, votes, echo, expected)
    ballots = {vote.start: to_ballot(vote.found, expected) for vote in own if vote.found}
    readable = [ballot for ballot in ballots.values() if ballot]
    conditions = (c for vote in own if vote.found for c in conditions_in(vote.found))
    certain = _is_certain(text, own, list(ballots.values()))
    notes = {start: _note(ballot) for start, ballot in ballots.items()}
    return Reading(
        ballot=merged(readable) if certain else None,
        argument=_argument(text, votes, echo, {}),
        doubted=() if certain else tuple(readable),
        conditions=tuple(dict.fromkeys(conditions)),
        spoken=_argument(text, votes, echo, notes),
    )


def merged(ballots: Sequence[Ballot]) -> Ballot:
    """The last of several ballots for one choice, with what only the earlier ones said added."""
    said: dict[str, object] = {}
    for ballot in ballots:
        said |= {name: value for name, value in ballot if value and name in _REASONS}
        if ballot.departs_from is not None:
            said["departs_from"] = ballot.departs_from
    conditions = dict.fromkeys(c for ballot in ballots for c in ballot.conditions)
    return ballots[-1].model_copy(update=said | {"conditions": tuple(conditions)})


def _note(ballot: Ballot | None) -> str:
    if ballot is None:
        return "[an unreadable ballot]"
    choice = "an abstention" if ballot.abstain else f'a ballot for "{ballot.option}"'
    return f"[{choice}: {ballot.rationale}]" if ballot.rationale else f"[{choice}]"


def _clean(text: str) -> str:
    return storable(text).replace("\r\n", "\n").replace("\ufeff", "")


def _object_alone(text: str, longest: int) -> LooseObject | None:
    """The object of a reply that is nothing else, as when the ballot alone was asked for."""
    if opening := _ALONE.match(text):
        found = read_object(text, opening.end(), min(len(text), longest), bare)
        if has_choice(found) and not text[found.end :].strip("`}. \n"):
            return found
    return None


def _without_surplus_votes(text: str) -> str:
    last = deque(_MARKER.finditer(text), maxlen=MAX_VOTES + 1)
    if len(last) <= MAX_VOTES:
        return text
    # The cut falls between lines, so that no vote is parted from the words that cite it.
    cut = text.rfind("\n", 0, last[1].start()) + 1
    cut = cut if cut > last[0].start() else last[1].start()
    return _LINE_OF_VOTE.sub("", text[:cut]) + text[cut:]


def _find_votes(text: str, longest: int) -> list[_Vote]:
    markers = list(deque(_MARKER.finditer(text), maxlen=MAX_VOTES))
    line_starts = [marker.start() for marker in markers if _starts_line(text, marker.start())]
    votes: list[_Vote] = []
    for marker in markers:
        start, body = marker.span()
        if votes and start < votes[-1].end:
            continue  # It is inside a rationale.
        limit = min(len(text), body + longest, *(at for at in line_starts if at >= body))
        if not marker["word"]:
            if start in line_starts or body == len(text):
                votes.append(_Vote(start, marker[0], None))
            continue
        found = _read_vote(text, body, limit)
        # Quoted code may hold a `vote: {...}`, which is not a ballot.
        if marker["word"] == "VOTE" or has_choice(found) or found.end == limit:
            votes.append(_Vote(start, marker[0], found))
    return votes


def _read_vote(text: str, start: int, limit: int) -> LooseObject:
    found = read_object(text, start, limit, bare)
    if found.closed:
        return found
    # A broken object takes the rest of its line, and leaves later paragraphs to the argument.
    paragraph_end = text.find("\n\n", start, found.end)
    line_end = text.find("\n", max(found.end - 1, start), limit)
    end = next(at for at in (paragraph_end, line_end, limit) if at >= 0)
    return LooseObject(found.fields, end, closed=False)


def _starts_line(text: str, at: int) -> bool:
    return text[max(at - 20, 0) : at].rstrip(_DRESSING)[-1:] in ("", "\n")


def _own_votes(text: str, votes: list[_Vote], echo: Echo, expected: Expected) -> list[_Vote]:
    own: list[_Vote] = []
    outside, template = outside_material(text), len(votes)
    for index, vote in enumerate(votes):
        previous = votes[index - 1].end if index else 0
        before, passage, after = _around(text, vote)
        line = before.rpartition("\n")[2]
        prose = text[max(previous, vote.start - _CONTEXT_CHARS) : vote.start]
        cited = is_quoted(prose, after) or line.lstrip().startswith(">")
        if vote.found and is_template(vote.found, expected):
            template = index
            if _SPEAKS_OF_TEMPLATE.search(before[-80:]):
                continue
            # The template comes from the prompt, and so may every vote above it.
            own = [earlier for earlier in own if not _may_be_echo(text, earlier, echo)]
            cited = cited or echo.holds(passage) or vote is not votes[-1]
        elif index == template + 1 and vote is not votes[-1] and is_in_passing(prose, after):
            continue  # The example with which a prompt follows its template.
        in_material = vote.start not in outside and _may_be_echo(text, vote, echo)
        if not (cited or in_material or (vote.found and echo.repeats(before, passage, after))):
            own.append(vote)
    return own


def _around(text: str, vote: _Vote) -> tuple[str, str, str]:
    before = text[max(vote.start - _CONTEXT_CHARS, 0) : vote.start]
    return before, text[vote.start : vote.end], text[vote.end : vote.end + _CONTEXT_CHARS]


def _may_be_echo(text: str, vote: _Vote, echo: Echo) -> bool:
    return not echo.prompt or echo.holds(text[vote.start : vote.end])


def _is_certain(text: str, own: list[_Vote], ballots: list[Ballot | None]) -> bool:
    """Whether the votes plainly make one choice. An unreadable one might retract the others."""
    choices = {ballot.option for ballot in ballots if ballot}
    if len(choices) != 1 or None in ballots:
        return False
    (choice,) = choices
    stands_apart, last_end = False, None
    for vote in own:
        before, _, after = _around(text, vote)
        if vote.found:
            # The words before a list of votes apply to every vote in the list.
            listed = last_end is not None and not has_words(text[last_end : vote.start])
            stands_apart = stands_apart or not (listed or is_in_passing(before, after))
            last_end = vote.end
            continue
        # A marker with no object is a heading, or it says the choice again in words.
        said = after.partition("\n")[0].strip(_DRESSING + '."').casefold()
        if said != choice.casefold() and (said or vote is own[-1]):
            return False
    return stands_apart


def _argument(text: str, votes: list[_Vote], echo: Echo, notes: Mapping[int, str]) -> str:
    """The text without its votes. `notes` gives text to put in a vote's place, by its start."""
    pieces: list[str] = []
    at = 0
    for vote in votes:
        if vote.found:
            # A fence that opened inside the marker would leave its other end behind.
            pieces.append(text[at : vote.start] + notes.get(vote.start, _HOLE))
            fence = re.match(r"\s*```", text[vote.end : vote.end + 20])
            at = vote.end + (fence.end() if fence and "```" in vote.marker else 0)
    argument = _LEFT_BY_VOTE.sub("", "".join(pieces) + text[at:])
    return re.sub(r"\n{3,}", "\n\n", echo.without_lines(argument)).strip()
