"""Finds the citations in a seat's words. Until citations.py has checked one, it is a claim."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...models.base import one_line

_LINES = r"L?(?P<first>\d{1,9})(?::\d{1,4})?(?: ?[-\u2013,] ?L?(?P<last>\d{1,9})){0,9}"
_SEGMENT = r"(?:[^\[\]\n:\"`]|\[[^\[\]\s:]{1,40}\])"
_OPENING = re.compile(
    rf"\[`?(?P<path>(?:[A-Za-z]:)?{_SEGMENT}{{1,300}}+):(?P<gap> )?{_LINES}`?"
    r"(?:(?P<end>\])|[ ,:\u2013\u2014-]{0,3}(?P<mark>\\?[\"'`\u201c\u2018]))"
)
_CLOSING = re.compile(r"\\?[\"'`\u201d\u2019] ?\]")
_BARE = re.compile(rf"(?<![\w./\\:@-])(?P<path>[\w./+$-]{{1,300}}+):{_LINES}(?!\w|\.\d)")
# Between two citations in one pair of brackets.
_ANOTHER = re.compile(rf"[\"`\u201d][,;] ?(?P<path>[\w./+$-]{{1,300}}+):{_LINES} [\"`\u201c]")
# Without brackets, `localhost:8080` and `redis:7` look the same, so the name must be a file's.
_FILE_NAME = re.compile(
    r"(?!node\.js$).*(?:\w\.(?:py|pyi|[cm]?js|jsx|tsx?|go|rs|java|kt|scala|rb|php|cs|swift|c|h|cc"
    r"|[ch]pp|sh|sql|md|rst|txt|json|ya?ml|toml|ini|cfg|xml|html|s?css|vue|svelte|tf|proto|lua|exs?)"
    r"|(?:Make|Docker)file)",
    re.IGNORECASE,
)
QUOTE_CHARS = 1_000
_LEADS_ON = {"at", "in", "on", "of", "to", "by", "from", "with", "see", "as", "than", "like"}


@dataclass(frozen=True)
class Claim:
    path: str
    first: int
    last: int
    quote: str = ""


def _bracketed(text: str) -> Iterator[tuple[re.Match[str], str, int]]:
    """Each citation's opening, its quote, and where it ends."""
    # Without a letter it is a slice or a time of day, and must not end the quote that holds it.
    openings = [found for found in _OPENING.finditer(text) if re.search(r"[^\W\d]", found["path"])]
    for opening, following in zip(openings, [*openings[1:], None], strict=False):
        start = opening.end()
        if (opening["end"] or opening["gap"]) and not _FILE_NAME.fullmatch(opening["path"]):
            continue
        if opening["end"]:
            yield opening, "", start
            continue
        limit = min(following.start() if following else len(text), start + QUOTE_CHARS)
        ends = [
            (text[start : end.start()], end.end()) for end in _CLOSING.finditer(text, start, limit)
        ]
        # Code has `"]` in it too, as in row["id"].
        even = [(q, end) for q, end in ends if q.count("[") <= q.count("]") and "\n" not in q]
        if ends:
            yield opening, *(even or ends)[0]


def _claim(found: re.Match[str], quote: str = "") -> Claim:
    first = int(found["first"])
    return Claim(found["path"].strip(), first, max(int(found["last"] or 0), first), quote.strip())


def split_claims(text: str) -> tuple[list[Claim], str]:
    """The citations in a text, and the text without those in brackets."""
    claims: list[Claim] = []
    pieces: list[str] = []
    at = 0
    for opening, quote, end in _bracketed(text):
        others = list(_ANOTHER.finditer(quote))
        starts = [0, *(other.end() for other in others)]
        stops = [*(other.start() for other in others), len(quote)]
        for place, start, stop in zip([opening, *others], starts, stops, strict=True):
            claims.append(_claim(place, quote[start:stop]))
        pieces.append(text[at : opening.start()])
        at = end
    rest = " ".join([*pieces, text[at:]])
    claims += [_claim(bare) for bare in _BARE.finditer(rest) if _FILE_NAME.fullmatch(bare["path"])]
    return list(dict.fromkeys(claims)), rest


def in_prose(text: str) -> str:
    """For showing beside its citations: each is cut to its place, since a sentence may need it.

    Only those that close the text, as a footnote would, are left out.
    """
    pieces: list[str] = []
    places: list[str] = []
    at = 0
    for opening, _, end in _bracketed(text):
        pieces.append(text[at : opening.start()])
        places.append(f"{opening['path'].strip()}:{opening['first']}")
        at = end
    tail = text[at:]
    while places and not tail.strip(" .") and _ends_a_statement(pieces[-1], first=len(places) == 1):
        places.pop()
        tail = pieces.pop().rstrip() + tail.strip()
    said = "".join(piece + place for piece, place in zip(pieces, places, strict=True)) + tail
    return re.sub(r"(?<=[^.][.!?])\.$", "", one_line(said)) or text


def _ends_a_statement(before: str, *, first: bool) -> bool:
    """After an earlier citation, a later one may well be a part of the sentence."""
    words = before.split()
    if not words or words[-1].endswith((".", "!", "?")):
        return True
    return first and words[-1].lower() not in _LEADS_ON


def escape_citations(reply: str) -> str:
    """A citation's bare quotation marks would end a string of the ballot, and lose a finding."""
    head, marker, ballot = reply.rpartition("VOTE")
    return head + marker + escaped_for_json(ballot) if marker else reply


def escaped_for_json(text: str) -> str:
    pieces, at = list[str](), 0
    for opening, _, end in _bracketed(text):
        if opening["mark"] == '"':
            citation = re.sub(r'(?<!\\)"', r'\\"', text[opening.start() : end])
            pieces += [text[at : opening.start()], citation]
            at = end
    return "".join([*pieces, text[at:]])
