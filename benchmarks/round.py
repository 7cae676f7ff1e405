"""How long a round of eight seats takes when each seat takes one second.

    python benchmarks/round.py

A round lasts from its opening in the journal to its close: the calls, the count and the similarity.
"""

import asyncio
import statistics
import sys

from common import judge, scripted_panel

from moot.decision_graph.store.journal import SqlJournal
from moot.decision_graph.store.sqlite.store import SqliteStore
from moot.service import Council
from support.panel import vote

REPEATS = 7
ARGUMENT = "A queue keeps the load off the database, and the team already runs one. " * 10
PROGRAM = {
    "command": "sh",
    "args": ["-c", 'cat >/dev/null; sleep 1; echo "$0"', vote("x", ARGUMENT).text],
}


def round_seconds(panel, run_id):
    store = SqliteStore(panel.folder / "decision_graph.db")
    at = {entry.event.kind: entry.at for entry in SqlJournal(store).read(run_id)}
    store.close()
    return (at["round_closed"] - at["round_opened"]).total_seconds()


async def main():
    met = []
    with scripted_panel() as panel:
        panel.script(ada=vote("x", ARGUMENT, delay=1))
        config = panel.config(adapters={"program": PROGRAM}, embedding={"backend": "onnx"})
        async with Council(config) as council:
            for name, seat in (("HTTP", "ada"), ("CLI", "program")):
                times = []
                for _ in range(REPEATS):
                    result = await council.deliberate("Which?", participants=[seat] * 8, rounds=1)
                    assert result.verdict.votes == 8
                    times.append(round_seconds(panel, result.run_id))
                median = statistics.median(times)
                shown = f"median {median:.3f} s, slowest {max(times):.3f} s"
                met.append(judge(f"Eight {name} seats", shown, "1.2 s", median <= 1.2))
    return not all(met)


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
