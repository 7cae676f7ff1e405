"""The workers, and the way onto their DBOS queue. Only a worker imports DBOS."""

from sqlalchemy import delete, func, select, text
from sqlalchemy.dialects.postgresql import insert

from ....models.base import Value
from ...schema.tables import claims, workers
from ..base import Store
from .leases import Leases
from .presence import PRESENT, Presence

SCHEMA, NAME, WORKFLOW = "moot_queue", "runs", "drive"
VERSION = "1"
"""Fixed, so that any release finishes another's runs. The workflow has no steps to differ in."""

_ENQUEUE = text(
    f"SELECT {SCHEMA}.enqueue_workflow('{WORKFLOW}', '{NAME}',"
    f" ARRAY[to_json(CAST(:run AS text))], app_version => '{VERSION}')"
)


class Offer(Value):
    """What a worker can reach."""

    host: str = ""
    adapters: tuple[str, ...] = ()
    local: tuple[str, ...] = ()
    """The adapters whose models are on its own machine, and so are not those of any other."""
    folders: tuple[str, ...] = ()
    """Those that it shares with the servers."""
    runs_dir: str = ""


class Queue:
    def __init__(self, store: Store, leases: Leases, presence: Presence) -> None:
        self._store, self._leases, self._presence = store, leases, presence

    def enlist(self, offer: Offer) -> None:
        """Be a worker for as long as this process is present."""
        with self._store.writing() as db:
            self._presence.begin()
            db.execute(delete(workers).where(workers.c.number.not_in(PRESENT)))
            row = {"number": self._presence.number, "offer": offer.model_dump(mode="json")}
            db.execute(insert(workers).values(row).on_conflict_do_update("workers_pkey", set_=row))

    def workers(self) -> dict[int, Offer]:
        """Those that are present, by number."""
        with self._store.reading() as db:
            rows = db.execute(select(workers).where(workers.c.number.in_(PRESENT)))
            return {row.number: Offer.model_validate(row.offer) for row in rows}

    def put(self, run_id: str) -> None:
        """Hand over a run that this process has claimed."""
        with self._leases.queueing(run_id) as db:
            db.execute(_ENQUEUE, {"run": run_id})

    def has(self, run_id: str) -> bool:
        """Whether the workers are still to finish it."""
        with self._store.reading() as db:
            return bool(db.scalar(select(claims.c.queued).where(claims.c.run_id == run_id)))

    def length(self) -> int:
        """The runs that the workers are driving, and those that wait for one."""
        with self._store.reading() as db:
            return db.scalar(select(func.count()).where(claims.c.queued)) or 0

    def take(self, run_id: str) -> bool:
        """Claim a queued run, unless a process that is present holds it."""
        return self._leases.take_queued(run_id)
