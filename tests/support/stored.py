"""Small records for the store's tests, and child processes that share a store with them."""

import os
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from moot.decision_graph.store.sqlite.store import SqliteStore
from moot.models.debate.brief import Brief, StopRules
from moot.models.decision import Decision
from moot.models.journal.events import Entry, Started

from .starts import python_command

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)

PRELUDE = """
import sys
from pathlib import Path
from moot.decision_graph.store.journal import SqlJournal
from moot.models.errors import StoreError
from moot.models.journal.events import Ended, Warned
from support.stored import decision, entry, started, store_at
store = store_at(sys.argv[1])
journal = SqlJournal(store)
"""


sqlite_only = pytest.mark.parametrize("where", ["sqlite"], indirect=True)


def store_at(where, lease_seconds=15):
    """`where` is a file, or a URL."""
    if not isinstance(where, str) or Path(where).is_absolute():
        return SqliteStore(Path(where))
    from moot.decision_graph.store.postgres.store import PostgresStore

    return PostgresStore(where, lease_seconds)


def entry(seq, event, minutes=0):
    return Entry(seq=seq, at=NOON + timedelta(minutes=minutes), event=event)


def started(fingerprint, minutes=0, **brief):
    brief = Brief(question="Which?", seats=(), rules=StopRules(rounds=1), templates={}, **brief)
    return entry(0, Started(title="Which?", fingerprint=fingerprint, brief=brief), minutes)


def decision(id, question="Which database suits the billing service?", **fields):
    defaults = {
        "run_id": None,
        "timestamp": NOON,
        "headline": "PostgreSQL",
        "outcome": "unanimous",
        "winning_option": "PostgreSQL",
        "consensus": "It has transactions.",
        "participants": [],
        "rounds": 1,
        "status": "complete",
    }
    return Decision(id=id, question=question, **defaults | fields)


@contextmanager
def child(where, code, *args, warm=False):
    """A Python process that runs `code` with its own `store` and `journal` on `where`."""
    code = PRELUDE + textwrap.dedent(code)
    with subprocess.Popen(
        [*(python_command(code) if warm else [sys.executable, "-c", code]), where, *args],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])},
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def output(process):
    text, _ = process.communicate(timeout=120)
    assert process.returncode == 0
    return text.strip()
