"""Debates a second through a PostgreSQL queue, with one worker and with two.

    MOOT_TEST_POSTGRES=DIR python benchmarks/workers.py [DEBATES] [RUNS_A_WORKER] [SEAT_SECONDS]

All are queued at once. Each is three seats that agree in one round, then a summary, and each call
takes SEAT_SECONDS. The time runs from the first start to the last ending, as the journal has them.
"""

import asyncio
import json
import sys
from contextlib import closing

import psutil
from common import scripted_panel

from moot.decision_graph.store.journal import SqlJournal
from moot.service import Council
from support.panel import SUMMARY, Say, vote
from support.postgres import running
from support.stored import store_at
from support.workers import Worker

GIVEN = [int(each) for each in sys.argv[1:]]
DEBATES, RUNS, SEAT_SECONDS = GIVEN + [200, 32, 1][len(GIVEN) :]


async def hold(council, count):
    ids = [await council.start(f"Is plan {number} sound?") for number in range(count)]
    for run_id in ids:
        result = await council.status(run_id, wait=None)
        assert (result.status, result.verdict.votes, result.warnings) == ("complete", 3, [])
    return ids


def cpu_seconds(workers):
    return sum(sum(psutil.Process(each.process.pid).cpu_times()[:2]) for each in workers)


async def measure(panel, url, count):
    config = panel.config(decision_graph={"url": url}, embedding={"backend": "onnx"})
    workers = [Worker(config, panel.folder / f"{n}.log", f"--runs={RUNS}") for n in range(count)]
    try:
        for worker in workers:
            worker.ready()
        async with Council(config) as council:
            await hold(council, 2 * RUNS)  # So that each worker has loaded the embedding model.
            panel.seen.clear()
            cpu = cpu_seconds(workers)
            ids = await hold(council, DEBATES)
            cpu = cpu_seconds(workers) - cpu
        assert len(panel.seen) == 4 * DEBATES
    finally:
        for worker in workers:
            worker.kill()
    with closing(store_at(url)) as store:
        times = [entry.at for run_id in ids for entry in SqlJournal(store).read(run_id)]
    seconds = (max(times) - min(times)).total_seconds()
    print(
        f"{count} x {RUNS} places: {DEBATES} debates in {seconds:.1f} s, "
        f"{DEBATES / seconds:.1f} a second, {1000 * cpu / DEBATES:.0f} ms of a worker's CPU each"
    )


async def main():
    with scripted_panel() as panel, running(panel.folder, durable=True) as postgres:
        panel.script(**dict.fromkeys(("ada", "bo", "cy"), vote("Yes", delay=SEAT_SECONDS)))
        panel.script("summary", ada=Say(json.dumps(SUMMARY), SEAT_SECONDS))
        for count in (1, 2):
            await measure(panel, postgres.database(), count)


if __name__ == "__main__":
    asyncio.run(main())
