"""All that moot asks of DBOS, which is the engine of a team's queue.

DBOS keeps the queue, gives each run to one free worker, and puts back the runs of a worker
that is lost. Its workflow is one call with a run's id, and has no steps: those are in the journal,
so that a run resumes in the same way with or without workers.

moot keeps for itself only what DBOS cannot know or does not do.

- Noticing a lost worker. The library recovers the executors that it is told to, and leaves finding
  them to its Conductor service. Presence finds them.
- The claim, with its token. It fences moot's own tables, and covers runs that no worker drives.
- The claim's `queued` mark. DBOS's schema does not exist until a worker has started, and a server
  that takes over a waiting run must take it off the queue in the same write.
- Counting attempts. At DBOS's own limit the workflow is no longer called, so the claim would stay
  queued, and the run would read as running for ever.
- Cancelling. DBOS stops a workflow at a step, and would record no ending in the journal.
"""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from dbos import DBOS, WorkflowStatus, _serialization  # pyright: ignore[reportPrivateUsage]
from sqlalchemy import create_engine

from ...decision_graph.store.postgres import queue
from ...decision_graph.store.postgres.store import PostgresStore

POLL_SECONDS = 0.2


@asynccontextmanager
async def launched(
    store: PostgresStore, finish: Callable[[str], Awaitable[None]], most_runs: int
) -> AsyncGenerator[None]:
    """DBOS calls `finish` on this event loop. It is one object to a process, and so is a worker."""
    # Whatever the configured serializer, DBOS unpickles a row that says that it is a pickle.
    # That would let anyone who can write to the database run code on every worker.
    _serialization.DBOSDefaultSerializer = _serialization.DBOSPortableJSON

    def connect() -> object:
        db = store.server.connect()
        db.autocommit = False
        return db

    engine = create_engine(
        "postgresql+psycopg://", creator=connect, pool_size=2, max_overflow=8, pool_pre_ping=True
    )
    DBOS(
        config={
            "name": "moot",
            "system_database_engine": engine,
            "dbos_system_schema": queue.SCHEMA,
            "executor_id": str(store.presence.number),
            "application_version": queue.VERSION,
            "serializer": _serialization.DBOSPortableJSON,
            "enable_otlp": False,
            "use_listen_notify": False,
            # These become the event loop's threads, and each may hold a connection.
            "max_executor_threads": 8,
            "log_level": "ERROR",
        }
    )

    @DBOS.workflow(name=queue.WORKFLOW, max_recovery_attempts=None)
    async def _drive(run_id: str) -> None:
        await finish(run_id)

    try:
        with store.guarded():
            DBOS.launch()
            await DBOS.register_queue_async(
                queue.NAME,
                worker_concurrency=most_runs,
                polling_interval_sec=POLL_SECONDS,
                on_conflict="always_update",
            )
        yield
    finally:
        DBOS.destroy()
        engine.dispose()
        # DBOS had made its threads the event loop's, and has now ended them.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor())


async def busy() -> set[int]:
    """The workers that DBOS takes to be driving a run."""
    return {int(each.executor_id) for each in await _listed("PENDING") if each.executor_id}


async def recover(workers: Collection[int]) -> None:
    if workers:
        await DBOS.recover_workflows_async([str(number) for number in workers])


async def sweep() -> None:
    """DBOS would keep a row for every run, for ever."""
    if done := await _listed("SUCCESS"):
        await DBOS.delete_workflows_async([each.workflow_id for each in done])


async def _listed(status: str) -> list[WorkflowStatus]:
    return await DBOS.list_workflows_async(status=status, load_input=False, load_output=False)
