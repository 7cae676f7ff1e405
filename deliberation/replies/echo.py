"""Find the parts of a reply that only repeat its prompt."""

import re
from functools import cached_property
from itertools import groupby

from ...models.base import one_line

_MATERIAL_TAG = re.compile(r"<material\b[^<>\n]{0,300}>|</material>")
_NEIGHBOURS = 40  # characters beside a passage that must match as well
_LONG_LINE = 80


def without_material(text: str) -> str:
    """Drop whole <material> blocks. They are how a prompt shows other people's words."""
    kept: list[str] = []
    at, opened = 0, None
    for tag in _MATERIAL_TAG.finditer(text):
        if not tag[0].startswith("</"):
            opened = tag.start()
        elif opened is not None:
            kept.append(text[at:opened])
            at, opened = tag.end(), None
    return "\n".join([*kept, text[at:]])


def outside_material(text: str) -> range:
    """The positions that are not in a block of which only one end was repeated."""
    opening = re.search(r"^<material\b", text, re.MULTILINE)
    return range(text.rfind("</material>") + 1, opening.start() if opening else len(text))


class Echo:
    """Compares a reply with its prompt, whatever became of the spacing."""

    def __init__(self, prompt: str) -> None:
        self.prompt = prompt.strip()

    @cached_property
    def _squeezed(self) -> str:
        return _squeeze(self.prompt)

    def holds(self, passage: str) -> bool:
        return _squeeze(passage) in self._squeezed

    def repeats(self, before: str, passage: str, after: str) -> bool:
        """Whether `passage` came with its surroundings. Alone, it may be plain agreement."""
        if not self.holds(passage):
            return False
        before, after = _squeeze(before)[-_NEIGHBOURS:], _squeeze(after)[:_NEIGHBOURS]
        sides = [(before, before + passage), (after, passage + after)]
        return any(self.holds(joined) for side, joined in sides if any(map(str.isalnum, side)))

    def without_whole(self, text: str) -> str:
        # A prompt of a few words, such as a bare question, may be part of an honest answer.
        return text.replace(self.prompt, "\n") if len(self.prompt) >= _LONG_LINE else text

    def without_lines(self, text: str) -> str:
        """Drop runs of the prompt's lines.

        A run that lies wholly within material stays: that is a seat restating an argument.
        """
        if not self.prompt:
            return text
        known = {"", *map(one_line, self.prompt.split("\n"))}
        framing = set(map(one_line, without_material(self.prompt).split("\n")))
        kept: list[str] = []
        for repeated, group in groupby(text.split("\n"), lambda line: one_line(line) in known):
            lines = list(group)
            ours = [line for line in lines if repeated and one_line(line) in framing]
            kept += [""] if sum(map(len, ours)) >= _LONG_LINE else lines
        return "\n".join(kept)


def _squeeze(text: str) -> str:
    return "".join(text.split())
