"""What journalling costs a run, in a small store and in one ten times as large.

    python benchmarks/journal.py [RUNS]

A run is nine calls with 4 kB replies. A step is one call: its Asked, then its Called, each in a
transaction of its own. Exits 1 if the mean step, checkpoints included, takes 5 ms or more.
"""

import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from moot.decision_graph.store.journal import SqlJournal
from moot.decision_graph.store.sqlite.store import SqliteStore
from moot.models.call import Usage
from moot.models.debate.brief import Brief, StopRules
from moot.models.journal.events import Asked, Called, Ended, Entry, Started

TARGET_MS = 5
MEASURED_RUNS = 100
BRIEF = Brief(
    question="Which?", context="c" * 4000, seats=(), rules=StopRules(rounds=3), templates={}
)
ASKED = Asked(call="call", seat="seat", stage="round")
CALLED = Called(seat="seat", stage="round", text="word " * 800, usage=Usage(), usd=0.01)


def entry(seq, event):
    return [Entry(seq=seq, at=datetime.now(UTC), event=event)]


@contextmanager
def timed(samples):
    start = time.perf_counter()
    yield
    samples.append((time.perf_counter() - start) * 1000)


def play(journal, times):
    run_id = uuid4().hex
    with timed(times["begin"]):
        journal.begin(run_id, *entry(0, Started(title="Which?", fingerprint=run_id, brief=BRIEF)))
    for seq in range(1, 19, 2):
        with timed(times["step"]):
            journal.append(run_id, entry(seq, ASKED))
            journal.append(run_id, entry(seq + 1, CALLED))
    with timed(times["cancel_requested"]):
        journal.cancel_requested(run_id)
    journal.append(run_id, entry(19, Ended(status="complete")))
    with timed(times["release"]):
        journal.release(run_id)
    with timed(times["read"]):
        journal.read(run_id)
    with timed(times["runs(20)"]):
        journal.runs(20)


def measure(path, stored):
    store = SqliteStore(path)
    journal = SqlJournal(store)
    for _ in range(stored):
        play(journal, defaultdict(list))
    store.close()
    times = defaultdict(list)
    with timed(times["open"]):
        journal.runs(1)
    for _ in range(MEASURED_RUNS):
        play(journal, times)
    store.close()
    print(f"\n{stored} runs stored, {path.stat().st_size / 1e6:.0f} MB")
    print(f"{'ms':18}{'median':>8}{'mean':>8}{'p99':>8}")
    for name, samples in times.items():
        p99 = sorted(samples)[int(len(samples) * 0.99)]
        print(
            f"{name:18}{statistics.median(samples):8.2f}{statistics.mean(samples):8.2f}{p99:8.2f}"
        )
    return statistics.mean(times["step"])


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    with tempfile.TemporaryDirectory() as folder:
        means = [measure(Path(folder, f"{size}.db"), size) for size in (runs, runs * 10)]
    sys.exit(max(means) >= TARGET_MS)
