"""Keeps a seat's name, model and maker out of what its peers read."""

from collections.abc import Iterable
from functools import lru_cache

from ...models.seat import Seat
from ...models.seat_names import without_names


def anonymise(text: str, seats: Iterable[Seat], topic: str) -> str:
    """A name that the `topic` itself uses is what the debate is about, so it stays."""
    topic = topic.casefold()
    names = (name for seat in seats for name in (seat.label, seat.model) if name)
    return _without(text, tuple(name for name in names if name.casefold() not in topic))


@lru_cache(maxsize=32)
def _without(text: str, names: tuple[str, ...]) -> str:
    """Cached, because every reader of a round is shown the same arguments."""
    return without_names(text, names, "[a model]")
