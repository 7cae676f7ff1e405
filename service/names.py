"""Finds runs by what a caller gives for them. These functions block."""

from ..decision_graph import names
from .wiring import Parts


def find_runs(parts: Parts, text: str, limit: int) -> list[str]:
    """The ids, newest first, of the runs whose id or question holds each word."""
    with parts.store.reading() as db:
        return names.runs_with_words(db, text, limit)
