"""Every run's entries, in the store.

A run's entries are numbered from 0 with no gap, and only the holder of its claim adds to them.
`append` takes those that lie beyond the stored end and passes over the rest, so a driver that does
not know whether a write went through simply makes it again. If the store has never heard of the
run, as when its file was replaced, the same call claims the run and writes it whole.

The tables `runs` and `charges` repeat what lists and totals of cost need. They are written in the
same transaction as the entries, so they cannot disagree with them.

No row says that a run is going. It is *running* while someone holds its claim. Otherwise its status
is its last ending, or *interrupted* if it has none. So a killed process leaves nothing to tidy.

Every method blocks. A write may wait for another process's, and a read never does.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update
from sqlalchemy.exc import OperationalError

from ...models.call import Usage
from ...models.errors import ClaimLost, DamagedRun
from ...models.journal.events import (
    Asked,
    Called,
    Charge,
    Ended,
    Entry,
    Resumed,
    RunRow,
    Started,
    Status,
)
from ...models.review.brief import ReviewBrief
from ..schema import tables
from .base import Store

_runs, _entries = tables.runs.c, tables.entries.c
_LAST = select(func.max(_entries.seq)).where(_entries.run_id == bindparam("run"))
_LARGEST = 2**63 - 1
"""What an SQL integer holds. A caller's limit or a provider's token count may be anything."""


class SqlJournal:
    """The `Journal` protocol describes `begin`, `append` and `release`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._claims = store.claims

    def begin(self, run_id: str, first: Entry) -> str:
        started = first.event
        if not isinstance(started, Started):
            raise TypeError("A run begins with Started.")
        with self._claiming(run_id, self._store.writing()) as (db, take):
            if live := self._live_twin(db, started.fingerprint):
                return live
            take()
            record_entry(db, run_id, first)
        return run_id

    def latest_twin(self, fingerprint: str) -> str | None:
        """The newest run with this fingerprint, live or not."""
        twins = select(_runs.id).where(_runs.fingerprint == fingerprint)
        with self._store.reading() as db:
            return db.scalar(twins.order_by(_runs.started_at.desc()).limit(1))

    def live_twin(self, fingerprint: str) -> str | None:
        """The live run, in any process, that `begin` would join."""
        with self._store.reading() as db:
            return self._live_twin(db, fingerprint)

    def _live_twin(self, db: Connection, fingerprint: str) -> str | None:
        twins = db.scalars(select(_runs.id).where(_runs.fingerprint == fingerprint)).all()
        return min(self._claims.held(twins), default=None)

    def append(self, run_id: str, entries: Sequence[Entry]) -> None:
        with self._claiming(run_id, self._claims.fenced(run_id)) as (db, take):
            if not (self._claims.ours(run_id) or take()):
                raise ClaimLost(f"Another process has taken over run {run_id}.")
            last = db.scalar(_LAST, {"run": run_id})
            for entry in entries:
                if last is None or entry.seq > last:
                    record_entry(db, run_id, entry)

    def read(self, run_id: str, after: int = -1) -> list[Entry]:
        """The entries whose `seq` is above `after`, in order. Empty for an unknown run."""
        with self._store.reading() as db:
            return read_entries(db, run_id, after)

    def claim(self, run_id: str) -> bool:
        """Become the run's only driver. A claim ends with `release`, or with its process."""
        with self._claiming(run_id, self._store.writing()) as (db, take):
            if claimed := take():
                _update(db, run_id, cancel_requested=False)
        return claimed

    def release(self, run_id: str) -> None:
        self._claims.release(run_id)

    def is_live(self, run_id: str) -> bool:
        """Whether any process, this one included, holds the claim."""
        return bool(self._claims.held([run_id]))

    def request_cancel(self, run_id: str) -> None:
        """Ask the run's driver to stop. The next `claim` forgets the request."""
        with self._store.writing() as db:
            _update(db, run_id, cancel_requested=True)

    def cancel_requested(self, run_id: str) -> bool:
        """Raises ClaimLost for a driver whose claim has passed to another."""
        with self._store.reading() as db:
            self._claims.check(db, run_id)
            return bool(db.scalar(select(_runs.cancel_requested).where(_runs.id == run_id)))

    def runs(self, limit: int, lineage: str | None = None) -> list[RunRow]:
        """Newest first. With a `lineage`, only the reviews that have it."""
        query = select(tables.runs).order_by(_runs.started_at.desc(), _runs.id.desc())
        if lineage:
            query = query.where(_runs.lineage == lineage)
        with self._store.reading() as db:
            rows = db.execute(query.limit(_in_range(limit))).all()
        live = self._claims.held([row.id for row in rows])
        with self._store.guarded():
            return [
                RunRow(
                    run_id=row.id,
                    title=row.title,
                    started_at=row.started_at,
                    status="running" if row.id in live else self._ending(row.id, row.ending),
                )
                for row in rows
            ]

    def lineages(self, families: Sequence[str], limit: int) -> list[str]:
        """Those of these families of reviews, the most recently used first."""
        family = func.substr(_runs.lineage, 1, len(families[0]))
        own = select(_runs.lineage).where(family.in_(families)).group_by(_runs.lineage)
        with self._store.reading() as db:
            return list(db.scalars(own.order_by(func.max(_runs.started_at).desc()).limit(limit)))

    def charges(self, since: datetime) -> list[Charge]:
        column = tables.charges.c
        query = (
            select(tables.charges, _runs.title)
            .join(tables.runs)
            .where(column.at >= since)
            .order_by(column.at, column.run_id, column.seq)
        )
        with self._store.reading() as db:
            return [Charge.model_validate(row) for row in db.execute(query).mappings()]

    @contextmanager
    def _claiming(
        self, run_id: str, writing: AbstractContextManager[Connection]
    ) -> Generator[tuple[Connection, Callable[[], bool]]]:
        """Try for the claim inside a write, so that no twin or cancel request comes between."""
        claimed = False

        def take() -> bool:
            nonlocal claimed
            return (claimed := self._claims.take(db, run_id))

        try:
            with writing as db:
                yield db, take
        except BaseException:
            if claimed:
                self.release(run_id)
            raise

    def _ending(self, run_id: str, ending: Status | None) -> Status:
        if ending is None:
            # It may have ended well since its row was read.
            with self._store.reading() as db:
                ending = db.scalar(select(_runs.ending).where(_runs.id == run_id))
        return ending or "interrupted"


def read_entries(db: Connection, run_id: str, after: int = -1) -> list[Entry]:
    """Raises DamagedRun if one is unreadable or missing. The cause may quote it, so is dropped."""
    query = select(_entries.body).where(_entries.run_id == run_id, _entries.seq > after)
    try:
        # A result that is left open would go on reading the store, and bar its scrubbing.
        with db.scalars(query.order_by(_entries.seq)) as bodies:
            entries = [Entry.model_validate(body) for body in bodies]
    except ValueError:
        raise DamagedRun(run_id) from None
    except OperationalError as error:
        if str(error.orig).startswith("Could not decode"):  # SQLite's text may be any bytes.
            raise DamagedRun(run_id) from None
        raise
    if any(entry.seq != seq for seq, entry in enumerate(entries, after + 1)):
        raise DamagedRun(run_id)
    return entries


def record_entry(db: Connection, run_id: str, entry: Entry) -> None:
    if entry.seq == 0 and isinstance(started := entry.event, Started):
        run = {"title": started.title, "fingerprint": started.fingerprint, "started_at": entry.at}
        lineage = started.brief.lineage if isinstance(started.brief, ReviewBrief) else None
        whose = {"checkout": started.brief.memory_project, "caller": started.caller}
        db.execute(insert(tables.runs), {"id": run_id, "lineage": lineage, **whose, **run})
    place = {"run_id": run_id, "seq": entry.seq}
    db.execute(insert(tables.entries), place | {"body": entry.model_dump(mode="json")})
    match event := entry.event:
        case Asked():
            # Until its answer is recorded, a call is one of unknown cost, and it may stay so.
            charge = {"at": entry.at, "seat": event.seat, "input_tokens": 0, "output_tokens": 0}
            db.execute(insert(tables.charges), place | charge | {"usd": None, "unpriced": False})
        case Called():
            column = tables.charges.c
            db.execute(
                delete(tables.charges).where(column.run_id == run_id, column.seq == event.asked)
            )
            usage = event.usage or Usage()
            charge = {
                "at": entry.at,
                "seat": event.seat,
                "input_tokens": _in_range(usage.input_tokens),
                "output_tokens": _in_range(usage.output_tokens),
                "usd": event.usd,
                "unpriced": event.unpriced,
            }
            db.execute(insert(tables.charges), place | charge)
        case Resumed():
            _update(db, run_id, ending=None)
        case Ended():
            _update(db, run_id, ending=event.status)
        case _:
            pass


def _update(db: Connection, run_id: str, **values: object) -> None:
    db.execute(update(tables.runs).where(_runs.id == run_id).values(values))


def _in_range(count: int) -> int:
    return min(max(count, 0), _LARGEST)
