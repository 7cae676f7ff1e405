"""What moot gives up when a server turns down a request for one of its defaults.

A stream, cache marks and a preset's generous room suit nearly every model, but a gateway or an
older model may refuse one. That refusal costs nothing, so the request goes again without it. Each
concession can be made only once, and none can raise a call's worst case.
"""

import re
from dataclasses import replace

from ...models.call import Prompt
from .presets import Preset
from .rejections import ABOUT_ROOM, Rejection

_BAD_REQUEST = (400, 404, 405, 413, 422, 501)
_ABOUT_STREAM = re.compile(r"\bstream|include_usage", re.IGNORECASE)
_ABOUT_CACHE = re.compile(r"cache_control|prompt_cache|prompt caching", re.IGNORECASE)


def plainer(rejection: Rejection, prompt: Prompt, dialect: Preset) -> tuple[Prompt, Preset] | None:
    """What to ask in place of a request that was turned down, if anything."""
    if rejection.status not in _BAD_REQUEST:
        return None
    if dialect.streams and _ABOUT_STREAM.search(rejection.words):
        return prompt, replace(dialect, streams=False)
    if (dialect.cache_marks or prompt.breakpoints) and _ABOUT_CACHE.search(rejection.words):
        return prompt.model_copy(update={"breakpoints": ()}), replace(dialect, cache_marks=())
    # Many servers count the room against the context window, or against a minute's allowance.
    too_much = rejection.status == 413 or rejection.reason == "too_long"
    room = dialect.room
    if room.safe < prompt.max_tokens <= room.usual and (
        too_much or ABOUT_ROOM.search(rejection.words)
    ):
        return prompt.model_copy(update={"max_tokens": room.safe}), dialect
    return None
