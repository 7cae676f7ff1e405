"""Split a seat's reply into its argument and the last vote that it cast itself."""

import re
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass

from ...models.base import Value, storable
from ...models.debate.ballot import Ballot
from .ballot_fields import bare, fields_of, is_template, to_ballot
from .echo import Echo, outside_material, without_material
from .loose_json import Found, read_object
from .quotation import fence_openings, introduces_citation, is_aside, is_cited
from .thinking import without_thinking

# These bound the work that a runaway reply can cause.
MAX_VOTES = 100
MAX_VOTE_CHARS = 20_000
_CONTEXT_CHARS = 1_500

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


@dataclass(frozen=True)
class _Vote:
    start: int
    marker: str
    found: Found | None
    """None when the marker has no object after it."""

    @property
    def end(self) -> int:
        return self.found.end if self.found else self.start + len(self.marker)


def read_reply(text: str, prompt: str = "", options: Collection[str] = ()) -> Reading:
    """Read any text at all. With the `prompt` that it answers, echoes are told more surely.

    One of the caller's `options` is a choice even if it looks like none, as "null" does.
    """
    echo, text = Echo(_clean(prompt)), _clean(text)
    only_echo = echo.holds(text)
    text = without_material(without_thinking(echo.without_whole(text))).strip()
    if alone := _object_alone(text):
        return Reading(ballot=None if only_echo else to_ballot(alone, options), argument="")
    text = _without_surplus_votes(text)
    votes = _find_votes(text)
    own = _own_votes(text, votes, echo, options)
    return Reading(
        ballot=None if only_echo else _last_ballot(text, own, options),
        argument=_argument(text, votes, echo),
    )


def _clean(text: str) -> str:
    return storable(text).replace("\r\n", "\n").replace("\ufeff", "")


def _object_alone(text: str) -> Found | None:
    """The object of a reply that is nothing else, as when the ballot alone was asked for."""
    if opening := _ALONE.match(text):
        found = read_object(text, opening.end(), min(len(text), MAX_VOTE_CHARS), bare)
        if "option" in fields_of(found.fields) and not text[found.end :].strip("`}. \n"):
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


def _find_votes(text: str) -> list[_Vote]:
    markers = list(deque(_MARKER.finditer(text), maxlen=MAX_VOTES))
    line_starts = [marker.start() for marker in markers if _starts_line(text, marker.start())]
    votes: list[_Vote] = []
    for marker in markers:
        start, body = marker.span()
        if votes and start < votes[-1].end:
            continue  # It is inside a rationale.
        limit = min(len(text), body + MAX_VOTE_CHARS, *(at for at in line_starts if at >= body))
        if not marker["word"]:
            if start in line_starts or body == len(text):
                votes.append(_Vote(start, marker[0], None))
            continue
        found = _read_vote(text, body, limit)
        # Code has its own `vote: {...}`.
        if marker["word"] == "VOTE" or "option" in fields_of(found.fields) or found.end == limit:
            votes.append(_Vote(start, marker[0], found))
    return votes


def _read_vote(text: str, start: int, limit: int) -> Found:
    found = read_object(text, start, limit, bare)
    if found.closed:
        return found
    # A broken object takes the rest of its line, and leaves later paragraphs to the argument.
    paragraph_end = text.find("\n\n", start, found.end)
    line_end = text.find("\n", max(found.end - 1, start), limit)
    end = next(at for at in (paragraph_end, line_end, limit) if at >= 0)
    return Found(found.fields, end, closed=False)


def _starts_line(text: str, at: int) -> bool:
    return text[max(at - 20, 0) : at].rstrip(_DRESSING)[-1:] in ("", "\n")


def _own_votes(text: str, votes: list[_Vote], echo: Echo, options: Collection[str]) -> list[_Vote]:
    own: list[_Vote] = []
    outside = outside_material(text)
    fences = fence_openings(text, [vote.start for vote in votes])
    cited = False
    for index, (vote, fence) in enumerate(zip(votes, fences, strict=True)):
        previous = votes[index - 1].end if index else 0
        before, passage, after = _around(text, vote)
        prose = text[max(previous, vote.start - _CONTEXT_CHARS) : vote.start]
        cited = (
            is_cited(prose, vote.marker, after)
            or before.rpartition("\n")[2].lstrip().startswith(">")
            or (cited and bool(re.fullmatch(r"\s*(?:[-*]|\d+\.|,|,? ?(?:and|or)) \W*", prose)))
            or (fence is not None and introduces_citation(text[max(fence - 300, 0) : fence]))
        )
        if vote.found and is_template(vote.found, options):
            if _SPEAKS_OF_TEMPLATE.search(before[-80:]):
                continue
            # The template comes from the prompt, and so may every vote above it.
            own = [earlier for earlier in own if not _may_be_echo(text, earlier, echo)]
            cited = cited or echo.holds(passage)
        in_material = vote.start not in outside and _may_be_echo(text, vote, echo)
        if not (cited or in_material or (vote.found and echo.repeats(before, passage, after))):
            own.append(vote)
    return own


def _around(text: str, vote: _Vote) -> tuple[str, str, str]:
    before = text[max(vote.start - _CONTEXT_CHARS, 0) : vote.start]
    return before, text[vote.start : vote.end], text[vote.end : vote.end + _CONTEXT_CHARS]


def _may_be_echo(text: str, vote: _Vote, echo: Echo) -> bool:
    return not echo.prompt or echo.holds(text[vote.start : vote.end])


def _last_ballot(text: str, own: list[_Vote], options: Collection[str]) -> Ballot | None:
    """An unreadable last vote is no ballot, since it may retract the one before."""
    ballot, chosen, at = None, None, 0
    for vote in own:
        lead_in, at = text[at : vote.start], vote.end
        if vote.found:
            ballot = to_ballot(vote.found, options)
            if ballot and chosen not in (None, ballot.option.casefold()) and is_aside(lead_in):
                ballot = None  # Which of the two it means is for the seat to say.
            elif ballot:
                chosen = ballot.option.casefold()
        elif ballot:
            said = text[vote.end : vote.end + _CONTEXT_CHARS].partition("\n")[0]
            restated = said.strip(_DRESSING + '."').casefold() == ballot.option.casefold()
            ballot = ballot if restated else None
    return ballot


def _argument(text: str, votes: list[_Vote], echo: Echo) -> str:
    pieces: list[str] = []
    at = 0
    for vote in votes:
        if vote.found:
            # A fence that opened inside the marker would leave its other end behind.
            pieces.append(text[at : vote.start] + _HOLE)
            fence = re.match(r"\s*```", text[vote.end : vote.end + 20])
            at = vote.end + (fence.end() if fence and "```" in vote.marker else 0)
    argument = _LEFT_BY_VOTE.sub("", "".join(pieces) + text[at:])
    return re.sub(r"\n{3,}", "\n\n", echo.without_lines(argument)).strip()
