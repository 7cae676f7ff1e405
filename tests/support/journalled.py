"""What the store holds of a run."""

import os
from contextlib import closing
from pathlib import Path

from moot.decision_graph.store.journal import SqlJournal
from moot.decision_graph.store.sqlite.store import SqliteStore
from moot.models.journal.history import History


def journalled(run_id):
    path = Path(os.environ["MOOT_HOME"]) / "decision_graph.db"
    with closing(SqliteStore(path)) as store:
        return History(run_id, SqlJournal(store).read(run_id))
