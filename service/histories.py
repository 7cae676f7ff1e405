"""Reads a past run, where one that is gone or damaged can be done without."""

from ..decision_graph.store.journal import SqlJournal
from ..models.errors import DamagedRun
from ..models.journal.history import History


def readable_history(journal: SqlJournal, run_id: str) -> History | None:
    """It blocks."""
    try:
        entries = journal.read(run_id)
    except DamagedRun:
        return None
    return History(run_id, entries) if entries else None
