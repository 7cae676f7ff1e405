"""All that moot asks of DBOS: one queue of run ids, and putting back those of a lost worker.

The workflow has no steps. Those are in the journal.
"""

from collections.abc import AsyncGenerator, Awaitable, Callable, Collection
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

    # The claim counts the attempts, so that giving up shows in the run's status.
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
