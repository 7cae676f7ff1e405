"""Take out what a reasoning model said to itself."""

import re

_TAG = re.compile(
    r"<(?P<slash>/?)(?:\w{1,12}:)?(?:think|thinking|thoughts?|reasoning)(?: [^<>\n]{0,80})?>"
    r"|\[(?P<square>/?)THINK\]"
    r"|<\|channel\|>(?:analysis|(?P<final>final))<\|message\|>",
    re.IGNORECASE,
)
_MID_SENTENCE = re.compile(r"[\w,] \0(?: [a-z]|[,.])|([`\"'])\0\1|`\0|\0`(?!`)")


def without_thinking(text: str) -> str:
    """Drop think blocks: closed, never closed, or opened by the server's chat template."""
    kept: list[str] = []
    spoken_from: int | None = 0
    for tag in _TAG.finditer(text):
        if _is_mentioned(text, tag):
            continue
        if tag["slash"] or tag["square"] or tag["final"]:
            spoken_from = tag.end()
        elif spoken_from is not None:
            kept.append(text[spoken_from : tag.start()])
            spoken_from = None
    if spoken_from is not None:
        kept.append(text[spoken_from:])
    return "\n".join(filter(None, kept))


def _is_mentioned(text: str, tag: re.Match[str]) -> bool:
    """A debate about prompts may well speak of the <think> tag."""
    before, after = text[max(tag.start() - 2, 0) : tag.start()], text[tag.end() : tag.end() + 2]
    return not before.endswith("``") and bool(_MID_SENTENCE.search(f"{before}\0{after}"))
