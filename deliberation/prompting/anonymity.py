"""Keeps a seat's name, model and maker out of what its peers read."""

from collections.abc import Iterable

from ...models.seat import Seat
from ...models.seat_names import without_names


def anonymise(text: str, seats: Iterable[Seat], topic: str) -> str:
    """A name that the `topic` itself uses is what the debate is about, so it stays."""
    topic = topic.casefold()
    names = (name for seat in seats for name in (seat.label, seat.model) if name)
    return without_names(text, (n for n in names if n.casefold() not in topic), "[a model]")
