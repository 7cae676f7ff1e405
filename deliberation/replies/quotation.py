"""Where a vote stands in a reply: apart, in a quotation, or worked into a sentence.

Punctuation and layout say this in any language. What the sentence means is never guessed. A vote
that a sentence leads into may be the seat's own, a peer's or a mere supposition, so it is in
doubt, and the seat is asked.
"""

import re

_FENCE = re.compile(r"^[ \t]*+(?:```|~~~)[^`\n]*+$", re.MULTILINE)
_QUOTE_MARK = re.compile(
    r"(?P<opens>(?<![^\s(:*])\"(?=\S)|[\u201c\u00ab]|^\"\"\"$)|[\"\u201d\u00bb]", re.MULTILINE
)
_SENTENCE_END = re.compile(r"(?<!e\.g)[.!?][\"\u201d)]?\s+|[\u3002\uff01\uff1f]")
_LEADS_ON = (":", ",", "\uff1a", "\uff0c")
_UNDER_PEER = re.compile(r"^\W*Peer \w\b", re.MULTILINE)
"""The label that moot's own prompts give to other seats."""
_PLAIN_CLAIM = re.compile(
    r"\W*(?:here(?: is|'s) )?(?:my )?(?:final )?(?:(?:vote|ballot|answer|verdict)(?: is)?)?\W*",
    re.IGNORECASE,
)
"""It must be the whole sentence, so it can spare a call and cannot hide a "would"."""


def is_quoted(before: str, after: str) -> bool:
    """In a block quotation, or between quotation marks."""
    if before.rpartition("\n")[2].lstrip(" \t-*").startswith(">"):
        return True
    if before.rstrip("*`").endswith(("'", "\u2018")) and after.startswith(("'", "\u2019")):
        return True
    marks = list(_QUOTE_MARK.finditer(before + "V"))
    if not marks or not marks[-1]["opens"]:
        return False
    closing = _QUOTE_MARK.search("}" + after)
    adjacent = marks[-1].end() == len(before)
    return adjacent or bool(closing and (not closing["opens"] or closing[0] == '"""'))


def is_in_passing(before: str, after: str) -> bool:
    """Whether a sentence leads into the vote or goes on after it."""
    fences = list(_FENCE.finditer(before))
    if len(fences) % 2 and _is_led_into(before[: fences[-1].start()]):
        return True
    return _is_led_into(_FENCE.sub("", before)) or has_words(after.partition("\n")[0])


def _is_led_into(before: str) -> bool:
    plain = re.sub(r"[*`]|\b_+|_+\b", "", before).replace("\u2019", "'")
    if _UNDER_PEER.search(plain.rpartition("\n\n")[2]):
        return True
    above, _, line = plain.rpartition("\n")
    if not has_words(line):
        line = above.rstrip().rpartition("\n")[2]
        if not line.endswith(_LEADS_ON):
            return False
    return not _PLAIN_CLAIM.fullmatch(_SENTENCE_END.split(line[-300:])[-1])


def has_words(text: str) -> bool:
    return any(map(str.isalpha, text))
