"""A review as the workflow commands by which GitHub Actions annotates a line."""

from collections.abc import Iterator

from ....models.base import clip, printable, without_commands
from .notes import Review, in_full, present_place

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
_MESSAGE_CHARS = 4_000


def annotations(review: Review) -> str:
    return "".join(f"{line}\n" for line in _lines(review))


def _lines(review: Review) -> Iterator[str]:
    # The outcome is first, since GitHub shows only ten annotations of each level.
    result = review.result
    summary = "\n".join([result.headline, *review.reasons])
    yield _command("error" if review.fails else "notice", summary, title="moot review")
    for caveat in review.caveats:
        yield _command("warning", caveat, title="moot review")
    for finding in result.findings:
        place = present_place(finding)
        where = {"file": review.prefix + place.path, "line": str(place.line)} if place else {}
        level = _COMMANDS[review.level(finding)]
        yield _command(level, in_full(finding), **where, title=review.label(finding))
    for unread in result.coverage.unread:
        yield _command("warning", f"{review.prefix}{unread.path}: {unread.why}", title="Not read")


def _command(name: str, message: str, **properties: str) -> str:
    listed = ",".join(f"{key}={_escaped(text, _IN_PROPERTY)}" for key, text in properties.items())
    return f"::{name} {listed}::{_escaped(clip(message, _MESSAGE_CHARS), _IN_MESSAGE)}"


def _escaped(text: str, table: dict[int, str]) -> str:
    return without_commands(printable(text)).translate(table)
