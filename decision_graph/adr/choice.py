"""What a record chose, why, and what else it weighed, all in its own words."""

import re
from collections.abc import Sequence
from itertools import takewhile

from ...models.base import clip
from ...models.debate.ballot import MAX_OPTION_CHARS
from .outline import Block, part_named, plain
from .vocabulary import BECAUSE, CHOSEN, folded

_CHOSEN = re.compile(rf"(?:{CHOSEN})\b[\s:]*", re.IGNORECASE)
_QUOTED = re.compile(
    rf"""["\u201c\u201e«] ?([^"\u201c\u201d»]+?) ?["\u201d\u201c»](?=\s*(?:[,.;]|{BECAUSE}|$))"""
    r"|'(.+?)'(?=,|\.?$)"
)
_SENTENCE_END = r"(?<!\bi\.e)(?<!\be\.g)\.(?: |$)|\u3002"
_NUMBERS = re.compile(r"(?i)(?:option )?\d\d?(?:(?:,| and| &) (?:option )?\d\d?)*")
_LABEL = re.compile(r"(?i)\W*(?:(?:option|alternative|opción|solution) ?)?#?(?:\d\d?|[a-z])?\W*")
_COLONS = (":", "\uff1a")


def options_of(blocks: Sequence[Block]) -> dict[str, list[str]]:
    """Each option, and what is said of it beside its name or under a heading of that name."""
    options: dict[str, list[str]] = {}
    said: list[str] = []
    for block in blocks:
        if block.own_part == "options" and block.depth == 1:
            name, *said = _named(plain(block.text))
            options[_option(name)] = said
        elif block.own_part == "options" and block.depth:
            said.append(plain(block.text))
    listed = {folded(name): name for name in options}
    for block in (each for each in blocks if each.headings[1:]):
        name = listed.get(folded(block.headings[1]))
        if not listed and part_named(block.headings[0]) == "options":
            name = _option(block.headings[1])
        if name:
            options.setdefault(name, []).append(plain(block.text))
    return options


def _named(item: str) -> list[str]:
    """A name and its explanation, as in "Kafka: too heavy". "Option 2: Kafka" is all name."""
    name, *rest = re.split(r" ?: | [-\u2013\u2014] ", item, maxsplit=1)
    return [item] if _LABEL.fullmatch(name) else [name, *rest]


def _option(text: str) -> str:
    return clip(_unquoted(text), MAX_OPTION_CHARS)


def choice_of(decided: Sequence[Block], options: Sequence[str]) -> tuple[str | None, list[str]]:
    """The choice, and what the decision goes on to say.

    MADR names its choice. In other records it is the first sentence of the decision, and a sentence
    that leads into a list takes the list with it.
    """
    texts = [plain(block.text) for block in decided]
    at = next((at for at, text in enumerate(texts) if _CHOSEN.search(text)), 0)
    if not texts:
        return None, []
    named = _CHOSEN.search(texts[at])
    text, after = texts[at][named.end() if named else 0 :], texts[at + 1 :]
    ending = rf",? (?=(?:{BECAUSE})\b)|" * bool(named) + _SENTENCE_END
    if not text or (text.endswith(_COLONS) and not re.search(ending, text)):
        deeper = takewhile(lambda block: block.depth > decided[at].depth, decided[at + 1 :])
        items = after[: len(list(deeper)) or 1]
        after = after[len(items) :]
        choice, rest = f"{text} {'; '.join(item.rstrip('.;,') for item in items)}", ""
        if len(choice) > MAX_OPTION_CHARS:
            after = [*items, *after]
    elif quoted := _QUOTED.match(text):
        choice, rest = quoted[1] or quoted[2], text[quoted.end() :]
    else:
        choice, rest, *_ = *re.split(ending, text, maxsplit=1), ""
    choice = _unquoted(choice.strip(" ,:"))
    if _NUMBERS.fullmatch(choice):
        picked = [int(number) for number in re.findall(r"\d+", choice)]
        if all(1 <= number <= len(options) for number in picked):
            choice += f": {'; '.join(options[number - 1] for number in picked)}"
    return clip(choice, MAX_OPTION_CHARS) or None, [*filter(None, [rest.lstrip(" ,.;"), *after])]


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(r'"[^"]+"', text) else text
