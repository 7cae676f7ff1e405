"""Reduce an option's wording to what it says: first its spelling, then its words."""

import re
import unicodedata

from ..base import one_line

_SAME_SIGN = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | dict.fromkeys("\u200b\u200c\u200e\u200f\u2060\ufeff\u00ad`", "")
    | {"\u2014": " - ", "\u2264": "<=", "\u2265": ">=", "\u2192": "->", "\u3002": "."}
)
_SURROUNDINGS = re.compile(
    r"(?!(?-i:__[a-z]+__)$)(\*+|_+|\"|')(?P<marked>(?:(?!\1).)+)\1|[(\[](?P<bracketed>[^()\[\],]+)[)\]]"
    r"|(?:#{1,6}|[-*\u2022]) (?P<listed>[^\W\d].*)"
    r"|(?P<stopped>.*[^.])\.|(?P<exclaimed>.*[^\W\d]{2})!"
    r"|(?:(?:i|we)(?: would| should| will|'d)?|let'?s) (?P<spoken>(?:use|go with|choose|pick) .+)"
    r"|(?:use|using|go with|going with|go for|opt for|choose|pick|(?:i )?vote for|i recommend)"
    r" (?P<filled>.+)|option (?P<lettered>[a-z])",
    re.IGNORECASE,
)
_TOKEN = re.compile(
    r"(?<![\w)])[-+](?=[$\u20ac\u00a3]?\.?\d)|(?:(?<!\w)\.)?\d+(?:[.,:/^-]\d+)*"
    r"|(?:(?<![\w.])\.)?[^\W\d_](?:[^\W_]|'(?=\w)|(?<=\d)\.(?=\d))*(?:\++(?!\w)|#)?"
    r"|->|=>|[<>!=]=|\S"
)
_SHORT = re.compile("[^aeiou]+[aeiouy][^aeiouwxy]")


def word_table(rows: str) -> dict[str, str]:
    """Map every word of a row to the row's first."""
    return {word: row.split()[0] for row in rows.split(",") for word in row.split()}


# No rule tells Postgres/PostgreSQL from Java/JavaScript, so short forms are listed.
_SHORT_FORMS = word_table(
    """postgresql postgres pg, mongodb mongo, kubernetes k8s, javascript js, typescript ts,
    python py, go golang, database db dbs, configuration config configs, repository repo repos,
    application app apps, documentation docs, environment env, production prod, development dev,
    specification spec specs, library lib libs, dependency deps, async asynchronous asynchronously,
    sync synchronous synchronously, maximum max, versus vs, and &, ok okay, approve approval,
    reject rejection, not don't dont doesn't didn't shouldn't won't wouldn't can't cannot isn't
    aren't mustn't"""
)
# These only look like another word with an ending.
_UNINFLECTED = word_table(
    """windows rails news ldaps imaps rediss pandas teams sales canvas hardly lately nearly
    shortly barely early only apply reply supply less unless always redis"""
)


def tidy(text: str) -> str:
    """One Unicode form and spacing, with no markup or filler around it. Case is kept."""
    # NFKC would turn ten squared into 102.
    text = re.sub("[\u00b2\u00b3\u00b9\u2070\u2074-\u207b]+", r"^\g<0>", text)
    text = one_line(unicodedata.normalize("NFKC", text).translate(_SAME_SIGN))
    text = re.sub(r"(?<!\w)\*\*([^*]+)\*\*(?!\w)", r"\1", text).strip()
    for _ in range(12):
        layer = _SURROUNDINGS.fullmatch(text)
        if not layer or not (inner := layer[layer.lastgroup or 0].strip()):
            break
        text = inner
    return text


def words(text: str) -> list[str]:
    """Stems, numbers and signs, in order. Every pause is a comma, and articles are left out."""
    text = re.sub(r"(?i)\b(non|anti|un|de|pre|post)[- ](?=[^\W\d])", r"\1", tidy(text))
    text = re.sub(r"(?<=\w)-(?=[^\W\d])|(?<=[^\W\d])-(?=\d)|(?<=[^\W\d]{2})(?=\d)", " ", text)
    text = re.sub(r"(?i)\bdo(?:es)? (?=not\b)", "", text)
    text = re.sub(r" -+ (?!\d)|[;:.](?= )|[()]", " , ", text)
    tokens = [token for token in _TOKEN.findall(text) if token not in "\"'"]
    kept = [token for at, token in enumerate(tokens) if not _is_article(tokens, at)]
    return " ".join(map(stem, kept)).strip(", ").split()


def _is_article(tokens: list[str], at: int) -> bool:
    """The A of "Plan A" and of "A over B" is a name."""
    if tokens[at] not in ("a", "A"):
        return tokens[at].lower() in ("an", "the")
    following = tokens[at + 1].lower() if at + 1 < len(tokens) else ""
    if len(following) < 2 or not following[0].isalnum() or following in _AFTER_A_NAME:
        return False
    return at == 0 or (tokens[at] == "a" and tokens[at - 1].lower() not in _BEFORE_A_NAME)


_BEFORE_A_NAME = word_table(
    "option plan choice approach variant proposal design alternative answer"
)
_AFTER_A_NAME = word_table(
    """and or but over to then before after with without instead rather not is for from first
    only now later because vs versus than if in on as"""
)


def stem(word: str) -> str:
    """Take off the endings of number, tense and adverbs, and spell out a short form."""
    word = word.casefold()
    word = _SHORT_FORMS.get(word, word)
    if word in _UNINFLECTED or not word.isalpha():
        return word
    word = _without(r"(?<![siu])s", re.sub(r"(?<=..)ie[sd]$", "y", word))
    word = _without("ly", word)
    if (root := _without("ing|(?<!e)ed", word)) != word:
        word = root + "e" if _SHORT.fullmatch(root) else re.sub(r"(?<=..([bdgmnprt]))\1$", "", root)
    # A silent e goes, as it does in "approved", unless it makes the word: plane, note.
    return word if _SHORT.fullmatch(word[:-1]) else _without("e", word)


def _without(ending: str, word: str) -> str:
    root = re.sub(f"(?:{ending})$", "", word)
    # The vowel keeps HTTPS from HTTP.
    return root if len(root) >= 3 and re.search("[aeiouy]", root) else word


def stems(listed: str) -> frozenset[str]:
    return frozenset(map(stem, listed.split()))
