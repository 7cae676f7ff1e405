"""Finds the citations in a seat's words. Until citations.py has checked one, it is a claim."""

import re
from collections.abc import Iterator, Sequence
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
_LEADS_ON = re.compile(
    r"(?i)(?:\(|\b(?:at|in|on|of|to|by|from|with|see|as|than|(?:un)?like|against|per|under|between"
    r"|and|or|but|while|because|what|where|lines?|undoing|violat(?:es|ing)|contradict(?:s|ing)))$"
)
"""After these, a sentence needs the place itself."""
_DOCUMENT = re.compile(r"(?i)D\d+|.*\.(?:md|rst|txt|adoc)")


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
    """The text as it is shown beside its citations, which give each full path and quote.

    A citation that the sentence needs is cut to its place, and any other is put in parentheses.
    If they all close the text, as a footnote would, they are left out.
    """
    said, needed = "", False
    runs, tail = _runs(text)
    for number, (before, claims, after) in enumerate(runs, 1):
        said, first = said + before, claims[0]
        lead, is_last = said.rstrip(), number == len(runs) and not after.strip(" .")
        opens = not lead or lead.endswith((".", "!", "?", ";"))
        # As the second in "[a] repeats [b]".
        is_object = needed and len(before.split()) == 1 and not opens
        needed = bool(
            _LEADS_ON.search(lead) or is_object or (opens and after.strip()[:1].islower())
        )
        if needed:
            said += " and ".join(_places(claims))
        elif _goes_on(first) and not opens:
            said += f'"{first.quote}"'
        elif is_last and (opens or len(runs) == 1):
            said, tail = lead, tail.strip()
        else:
            said = f"{lead} {_aside(claims)}"
    return re.sub(r"(?<=[^.][.!?])\.$", "", one_line(said + tail)) or text


def _runs(text: str) -> tuple[list[tuple[str, list[Claim], str]], str]:
    """Each run of citations between the words before and after it, and the last words."""
    words: list[str] = []
    runs: list[list[Claim]] = []
    at = 0
    for opening, quote, end in _bracketed(text):
        if (between := text[at : opening.start()]).strip(" ,") or not runs:
            words.append(between)
            runs.append([])
        runs[-1].append(_claim(opening, quote))
        at = end
    words.append(text[at:])
    return list(zip(words, runs, words[1:], strict=False)), words[-1]


def _places(claims: Sequence[Claim]) -> list[str]:
    return list(dict.fromkeys(f"{each.path}:{each.first}" for each in claims))


def _aside(claims: Sequence[Claim]) -> str:
    return f"({', '.join(place.rpartition('/')[2] for place in _places(claims))})"


def _goes_on(claim: Claim) -> bool:
    """Whether it quotes a document from the middle of a sentence, to go on with the seat's own."""
    return bool(_DOCUMENT.fullmatch(claim.path)) and claim.quote[:1].islower()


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
