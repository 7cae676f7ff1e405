"""Tell a vote that a speaker casts from one that it only cites."""

import re

_PEER = (
    r"\b(?:(?:peer|seat|participant|panell?ist|reviewer|agent|model|speaker|member)"
    r"[ _]#?(?:(?-i:[A-Z])|\d+)|peers?|colleagues?|(?:another|other) (?:seat|model|participant)s?"
    r"|the others|claude|codex|gemini|gpt|grok|\w+@\w+)\b"
)
_SAID = (
    r"\b(?:said|says|wrote|writes|voted|votes|replied|answered|responded|stated|states|argued"
    r"|argues|concluded|concludes|ended with|ends with|submitted|quot(?:e|ed|ing)|according to)\b"
)
_BALLOT = r"(?:vote|ballot|answer|reply|response|position|verdict|choice|decision)"
_PAST = r"(?:previous|earlier|prior|original|initial|old|last|first|round[- ]\d+)"


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_NAMES_PEER = _pattern(_PEER)
_REPORTS = _pattern(
    rf"{_SAID}|(?:{_PEER}'s?|\btheir|\bhis|\bher)(?: [\w-]+){{0,2}} {_BALLOT}\b"
    rf"|\b{_PAST} (?:panel's )?(?:vote|ballot)\b|\b(?:for example|for instance|such as|e\.g)\W*$"
    r"|\b(?:example|sample)(?: of a| is| vote| ballot| output)*\W*$"
    r"|\blooks? like\b|\b(?:(?:the|this|following) format|^format|template)(?: \w+){0,2}\W*$"
    r"|\b(?:would have|could have|considered|tempted to)(?: \w+){0,2}\W*$"
)
_CLAIMS = _pattern(
    rf"\bmy(?: (?!{_PAST})\w+){{0,2}} {_BALLOT}\b|\bmine\b|\bas i (?:said|argued)\b"
    r"|\bi(?:'ll| will| now| still)* "
    r"(?:vote|cast|choose|pick|switch|change)\b"
    r"|(?:[,;\u2014]|\b(?:so|but|and|which|therefore))\s*(?:i|(?:the )?final)\b"
    r"|\b(?:so|therefore)\W*$"
)
# These name a format or an earlier vote, yet introduce the present one.
_OWN = _pattern(
    rf"\b(?:my(?: final)? {_BALLOT}|voting|i vote)\b.{{0,30}}\bformat|\bmy \w+ {_BALLOT} stands"
    r"|\b(?:keep|maintain|stand by|repeat|chang|revis|updat)\w{0,3} (?:from )?my\b"
)
_RESPONDS = _pattern(
    r"\b(?:agree\w*|concur\w*|sid(?:e|ing) with|join\w*|(?:un)?like|(?:response|reply) to"
    r"|despite|after|having"
    r"|convinc\w+|persuad\w+|(?:is|are) (?:right|correct|wrong)|i disagree)\b"
)
_LABEL = _pattern(rf"\W*(?:round \d+\W+|from )?{_PEER}[\w.@-]*(?: \([^()]*\))?\W*")
_SPEECH = _pattern(rf"{_PEER}[^.:\n]{{0,40}}{_SAID}[^.,:\n]{{0,20}}:")
_SPEAKER = _pattern(rf"{_LABEL.pattern}:")
_ANSWERS_BACK = _pattern(r"\b(?:i|my|but|however|that is|this is|final)\b|[\"\u201d>]")
_POINTS_ON = _pattern(rf"(?:[:,]|{_SAID}|\b(?:was|is))$|\b(?:as follows|the following|here is)\b")
_CREDITED_AFTER = _pattern(
    rf"[ `*,]*(?:[-\u2013\u2014(]+ ?(?:from )?{_PEER}\)?\.?$"
    rf"|(?:is|was|came from|said|wrote) (?:what |how )?{_PEER})"
)
_CORRECTS = _pattern(
    r"\b(?:actually|wait|sorry|correct(?:ion|ed)|final|revised|updated|reflection|thought)\b"
)
_SENTENCE_END = re.compile(r"(?<!e\.g)[.!?][\"\u201d)]?\s+")
_FENCE = re.compile(r"^[ \t]*+(?:```|~~~)[^`\n]*+$", re.MULTILINE)
_QUOTE_MARK = re.compile(
    r"(?P<opens>(?<![^\s(:*])\"(?=\S)|[\u201c\u00ab]|^\"\"\"$)|[\"\u201d\u00bb]", re.MULTILINE
)


def is_cited(before: str, marker: str, after: str) -> bool:
    """Whether the prose around a vote presents it as a quotation, a memory or an example."""
    line = before.rpartition("\n")[2]
    return (
        line.lstrip(" \t-*").startswith(">")
        or _in_quotation_marks(before, after)
        or bool(_CREDITED_AFTER.match(after.partition("\n")[0]))
        or _introduced(_plain(_FENCE.sub("", before)), _plain(marker))
    )


def is_aside(lead_in: str) -> bool:
    """Whether a second, different vote is worked into a sentence that does not claim it."""
    plain = _plain(_FENCE.sub("", lead_in[-600:]))
    above, _, line = plain.rpartition("\n")
    if not any(map(str.isalpha, line)):
        line = above.rstrip().rpartition("\n")[2]
        if not line.endswith(":"):
            return False
    sentence = _last_sentence(line)
    claimed = _CLAIMS.search(f"{sentence}vote") or _OWN.search(sentence) or _CORRECTS.search(line)
    return any(map(str.isalpha, sentence)) and not claimed


def fence_openings(text: str, positions: list[int]) -> list[int | None]:
    """For each of the rising positions, where the closed code fence that holds it opens."""
    marks = (mark.start() for mark in _FENCE.finditer(text))
    fences = zip(marks, marks, strict=False)
    fence = next(fences, None)
    openings: list[int | None] = []
    for position in positions:
        while fence and fence[1] < position:
            fence = next(fences, None)
        openings.append(fence[0] if fence and fence[0] < position else None)
    return openings


def introduces_citation(before: str) -> bool:
    """Whether the block that follows `before` is someone else's."""
    return _introduced(_plain(before) + "\n", "")


def _in_quotation_marks(before: str, after: str) -> bool:
    if before.rstrip("*`").endswith(("'", "\u2018")) and after.startswith(("'", "\u2019")):
        return True
    marks = list(_QUOTE_MARK.finditer(before + "V"))
    if not marks or not marks[-1]["opens"]:
        return False
    closing = _QUOTE_MARK.search("}" + after)
    adjacent = marks[-1].end() == len(before)
    return adjacent or bool(closing and (not closing["opens"] or closing[0] == '"""'))


def _introduced(before: str, marker: str) -> bool:
    above, _, line = before.rpartition("\n")
    if _in_reported_speech(before.rpartition("\n\n")[2], line):
        return True
    if any(map(str.isalpha, line)):
        # In "Peer B's vote: {", the marker is part of the sentence.
        sentence = _last_sentence(line)
        return _cites(sentence) if sentence.rstrip().endswith(":") else _cites(sentence, marker)
    sentence = _last_sentence(above.rstrip().rpartition("\n")[2])
    if _LABEL.fullmatch(sentence):
        return not sentence.endswith(".")
    return bool(_POINTS_ON.search(sentence) or sentence.startswith("#")) and _cites(sentence)


def _in_reported_speech(paragraph: str, line: str) -> bool:
    """After "Peer B said:", the words are the peer's until the speaker comes back in."""
    speech = [*_SPEECH.finditer(paragraph)] or [*filter(None, [_SPEAKER.match(line)])]
    return bool(speech) and not _ANSWERS_BACK.search(speech[-1].string, speech[-1].end())


def _cites(lead_in: str, marker: str = "") -> bool:
    """Whoever is named last owns the vote."""
    sentence = lead_in + marker
    if _OWN.search(sentence):
        return False
    claim = _last(_CLAIMS, sentence)
    if max(_last(_REPORTS, lead_in), _last(_REPORTS, sentence)) > claim:
        return True
    return _last(_NAMES_PEER, sentence) > claim and not _RESPONDS.search(sentence)


def _last(pattern: re.Pattern[str], text: str) -> int:
    return max((match.end() for match in pattern.finditer(text)), default=-1)


def _last_sentence(line: str) -> str:
    return _SENTENCE_END.split(line[-300:])[-1]


def _plain(text: str) -> str:
    return re.sub(r"[*`]|\b_+|_+\b", "", text).replace("\u2019", "'")
