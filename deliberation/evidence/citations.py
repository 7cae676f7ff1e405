"""Checks each of a seat's citations against the file."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate

from ...models.base import clip, plural
from ...models.evidence import Citation, CitationMark, Cited, Refused
from ...models.protocols import Workspace
from .claims import QUOTE_CHARS, Claim, split_claims
from .shown import shown_versions

MAX_CITATIONS = 50
SLACK = 5
"""A quote this many lines from where it is said to be is corrected, not refuted."""

OLD_SIDE = "in the diff, not in today's file"
"""The note on a quote that only an older version bears out."""


def check_all(
    workspace: Workspace,
    commits: Sequence[str],
    argument: str,
    conditions: Sequence[str],
    shown: Sequence[str] = (),
) -> tuple[Cited, ...]:
    """A seat may also quote the sides of an attached diff (`commits`), and the `shown_texts`."""
    by_condition = [split_claims(text)[0] for text in conditions]
    claims = [claim for group in (*by_condition, split_claims(argument)[0]) for claim in group]
    versions = partial(workspace.versions, commits=commits)
    return tuple(
        Cited(
            **_or_as_shown(check_claim(versions, claim), claim, shown).model_dump(),
            conditions=tuple(n for n, own in enumerate(by_condition) if claim in own),
        )
        for claim in list(dict.fromkeys(claims))[:MAX_CITATIONS]
    )


def _or_as_shown(citation: Citation, claim: Claim, shown: Sequence[str]) -> Citation:
    """A true quote stays true though its file is edited or removed during the run."""
    for lines in shown_versions(citation.path, shown) if citation.mark == "refuted" else ():
        if (earlier := judge(claim, citation.path, lines)).mark != "refuted":
            return earlier.model_copy(update={"note": "as it was shown, before the file changed"})
    return citation


def check_claim(
    versions: Callable[[str], Iterable[tuple[str, list[str]]]], claim: Claim
) -> Citation:
    """`versions` is as `Workspace.versions`."""
    refuted: list[Citation] = []
    try:
        for path, lines in versions(claim.path):
            citation = judge(claim, path, lines)
            if citation.mark == "refuted":
                refuted.append(citation)
            elif refuted:
                return citation.model_copy(update={"note": OLD_SIDE})
            else:
                return citation
    except Refused as refusal:
        # Any other mark would tell a seat what a withheld file says.
        note = clip(str(refusal).partition(". ")[0], 200)
        return _marked(claim, claim.path, "unchecked", note)
    # As in [see x.py:3], or git's b/x.py.
    if not refuted and (shorter := re.sub(r"^(?:.* |[ab]/)", "", claim.path)) != claim.path:
        return check_claim(versions, replace(claim, path=shorter))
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
                at = text.find(part, end, end + QUOTE_CHARS + len(part))
                end = at + len(part) if min(at, end) >= 0 else -1
            if end >= 0:
                places.append((first + 1, bisect_right(ends, end - 1) + 1))
            start = text.find(head, ends[first])
    return places
