"""Finds a seat's citations, and checks each against the file."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from ...models.base import clip, one_line, plural
from ...models.evidence import Citation, CitationMark, Cited, Refused
from ...models.protocols import Workspace

MAX_CITATIONS = 50
SLACK = 5
"""A quote this many lines from where it is said to be is corrected, not refuted."""

_LINES = r"L?(?P<first>\d{1,9})(?::\d{1,4})?(?: ?[-\u2013,] ?L?(?P<last>\d{1,9})){0,9}"
_SEGMENT = r"(?:[^\[\]\n:\"`]|\[[^\[\]\s:]{1,40}\])"
_OPENING = re.compile(
    rf"\[`?(?P<path>(?:[A-Za-z]:)?{_SEGMENT}{{1,300}}+):(?P<gap> )?{_LINES}`?"
    r"(?:(?P<end>\])|[ ,:\u2013\u2014-]{0,3}(?P<mark>\\?[\"'`\u201c\u2018]))"
)
_CLOSING = re.compile(r"\\?[\"'`\u201d\u2019] ?\]")
_BARE = re.compile(rf"(?<![\w./\\:@-])(?P<path>[\w./+$-]{{1,300}}+):{_LINES}(?!\w|\.\d)")
# Between two citations in one pair of brackets.
_ANOTHER = re.compile(rf"[\"\u201d][,;] ?(?P<path>[\w./+$-]{{1,300}}+):{_LINES} [\"\u201c]")
# Without brackets, `localhost:8080` and `redis:7` look the same, so the name must be a file's.
_FILE_NAME = re.compile(
    r"(?!node\.js$).*(?:\w\.(?:py|pyi|[cm]?js|jsx|tsx?|go|rs|java|kt|scala|rb|php|cs|swift|c|h|cc"
    r"|[ch]pp|sh|sql|md|rst|txt|json|ya?ml|toml|ini|cfg|xml|html|s?css|vue|svelte|tf|proto|lua|exs?)"
    r"|(?:Make|Docker)file)",
    re.IGNORECASE,
)
_QUOTE_CHARS = 1_000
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
        limit = min(following.start() if following else len(text), start + _QUOTE_CHARS)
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


def check_all(
    workspace: Workspace, commits: Sequence[str], argument: str, conditions: Sequence[str]
) -> tuple[Cited, ...]:
    """`commits` are the sides of an attached diff, which a seat may quote as well."""
    by_condition = [split_claims(text)[0] for text in conditions]
    claims = [claim for group in (*by_condition, split_claims(argument)[0]) for claim in group]
    return tuple(
        Cited(
            **_check(workspace, commits, claim).model_dump(),
            conditions=tuple(n for n, own in enumerate(by_condition) if claim in own),
        )
        for claim in list(dict.fromkeys(claims))[:MAX_CITATIONS]
    )


def _check(workspace: Workspace, commits: Sequence[str], claim: Claim) -> Citation:
    refuted: list[Citation] = []
    try:
        for path, lines in workspace.versions(claim.path, commits):
            citation = judge(claim, path, lines)
            if citation.mark == "refuted":
                refuted.append(citation)
            elif refuted:
                return citation.model_copy(update={"note": "in the diff, not in today's file"})
            else:
                return citation
    except Refused as refusal:
        # Any other mark would tell a seat what a withheld file says.
        note = clip(str(refusal).partition(". ")[0], 200)
        return _marked(claim, claim.path, "unchecked", note)
    # As in [see x.py:3], or git's b/x.py.
    if not refuted and (shorter := re.sub(r"^(?:.* |[ab]/)", "", claim.path)) != claim.path:
        return _check(workspace, commits, replace(claim, path=shorter))
    return refuted[0] if refuted else _marked(claim, claim.path, "refuted", "there is no such file")


def judge(claim: Claim, path: str, lines: Sequence[str]) -> Citation:
    places: list[tuple[int, int]] = []
    for reading in _readings(claim.quote, path, lines):
        if places := _places(*reading):
            break
    if any(first <= claim.last and claim.first <= last for first, last in places):
        return _marked(claim, path, "verified")

    def distance(place: tuple[int, int]) -> int:
        return max(place[0] - claim.last, claim.first - place[1])

    nearest = min(places, key=distance, default=None)
    if nearest and distance(nearest) <= SLACK:
        citation = _marked(claim, path, "verified", f"corrected from line {claim.first}")
        return citation.model_copy(update={"line": nearest[0]})
    if not 1 <= claim.first <= len(lines):
        return _marked(claim, path, "refuted", f"the file has {plural(len(lines), 'line')}")
    if not _parts(claim.quote):
        return _marked(claim, path, "unchecked")
    where = f"those words are at line {nearest[0]}" if nearest else "the file lacks those words"
    return _marked(claim, path, "refuted", where)


def _marked(claim: Claim, path: str, mark: CitationMark, note: str = "") -> Citation:
    return Citation(path=path, line=claim.first, quote=claim.quote, mark=mark, note=note)


_SAME_QUOTES = str.maketrans("\u201c\u201d\u2018\u2019'", '"""""')


def _readings(quote: str, path: str, lines: Sequence[str]) -> Iterator[tuple[str, Sequence[str]]]:
    """The quote and the file as they are, then in the other ways that a true quote is written."""
    yield quote, lines
    if re.fullmatch(r"`.+`", quote):
        yield (quote := quote[1:-1]), lines
    if re.fullmatch(r'[^"]+(?:",? (?:and )?"[^"]+)+', quote):
        yield re.sub(r'",? (?:and )?"', "...", quote), lines
    if (margin := re.match(r"(\d+ )?([+-]?)", quote)) and margin[0]:  # As the seat was shown it.
        yield quote, [f"{n if margin[1] else ''}{margin[2]}{s}" for n, s in enumerate(lines, 1)]
    if path.lower().endswith((".md", ".rst", ".txt")):
        plain = [re.sub(r"[*`]", "", text).casefold() for text in (quote.rstrip(".,"), *lines)]
        yield plain[0], plain[1:]
    else:  # A comment that runs over several lines.
        yield quote, [re.sub(r"^\s*(?:#|//+|\*|--) ", "", line) for line in lines]


def _squeezed(text: str) -> str:
    """Spacing and the kind of quotation mark are what models change without meaning to."""
    return "".join(text.split()).translate(_SAME_QUOTES)


def _parts(quote: str) -> list[str]:
    return [
        part for part in re.split(r"\[\.{3}\]|\[\u2026\]|\.{3}|\u2026", _squeezed(quote)) if part
    ]


def _places(quote: str, lines: Sequence[str]) -> list[tuple[int, int]]:
    """The first and last line of each place where the quote stands."""
    squeezed = [_squeezed(line) for line in lines]
    text, ends = "".join(squeezed), list(accumulate(map(len, squeezed)))
    unescaped = re.sub(r"\\[nt]", " ", quote).replace('\\"', '"')
    places: list[tuple[int, int]] = []
    for head, *others in filter(None, map(_parts, dict.fromkeys((quote, unescaped)))):
        start = text.find(head)
        while start >= 0:
            first, end = bisect_right(ends, start), start + len(head)
            for part in others:  # After an ellipsis.
                at = text.find(part, end, end + _QUOTE_CHARS + len(part))
                end = at + len(part) if min(at, end) >= 0 else -1
            if end >= 0:
                places.append((first + 1, bisect_right(ends, end - 1) + 1))
            start = text.find(head, ends[first])
    return places
