"""Claims on a shared store.

A claim is a row that names its holder. It stands while that process is present (presence.py), and
may then be taken by any other. Until one does, it stands again as soon as its holder is back, which
is how runs outlast a restart of the server.

A holder that was only stalled does not know that its claim was taken. So each taking has a new
token, and every write to a run first locks its claim and finds its own token there. Of two
processes that both believe that they drive a run, only one can write, and so only one can buy.

A `queued` claim is the workers' to finish. It outlasts each holder until the run has an ending, and
the run reads as live for as long as any worker is present.
"""

import secrets
from collections.abc import Callable, Collection, Generator
from contextlib import AbstractContextManager, contextmanager, suppress

from sqlalchemy import Connection, and_, bindparam, delete, exists, or_, select, update
from sqlalchemy.dialects.postgresql import insert

from ....models.errors import ClaimLost, StoreError
from ...schema.tables import claims, runs, workers
from ..base import Store
from .presence import PRESENT, Presence

MOST_ATTEMPTS = 10
"""A run that has outlasted this many workers may be what ends them."""

_claim = claims.c
_OURS = select(_claim.run_id).where(
    _claim.run_id == bindparam("run"), _claim.token == bindparam("token")
)
_OURS_LOCKED = _OURS.with_for_update()
_FREE = or_(_claim.holder.is_(None), _claim.holder.not_in(PRESENT))
_LIVE = select(_claim.run_id).where(
    _claim.run_id.in_(bindparam("runs", expanding=True)),
    or_(~_FREE, and_(_claim.queued, exists().where(workers.c.number.in_(PRESENT)))),
)


class Leases:
    def __init__(
        self,
        store: Store,
        writing_rows: Callable[[], AbstractContextManager[Connection]],
        presence: Presence,
    ) -> None:
        self._store, self._writing, self._presence = store, writing_rows, presence
        self._tokens: dict[str, str] = {}
        self._unreleased: dict[str, str] = {}
        """Run ids by token. While the store is away they would look live, so each beat retries."""
        presence.on_beat = self._release_pending

    def take(self, db: Connection, run_id: str) -> bool:
        """This also takes a run off the queue."""
        if run_id in self._tokens:
            return False
        mine = self._new_claim() | {"queued": False, "attempts": 0}
        taking = insert(claims).values(run_id=run_id, **mine)
        taking = taking.on_conflict_do_update(index_elements=["run_id"], set_=mine, where=_FREE)
        return self._keep(run_id, db.scalar(taking.returning(_claim.token)))

    def take_queued(self, run_id: str) -> bool:
        """As a worker: the run stays queued until it ends, for another to finish if need be."""
        if run_id in self._tokens:
            return False
        waiting = (_claim.run_id == run_id, _claim.queued, _FREE)
        try:
            with self._writing() as db:
                db.execute(delete(claims).where(*waiting, _claim.attempts >= MOST_ATTEMPTS))
                mine = self._new_claim() | {"attempts": _claim.attempts + 1}
                taking = update(claims).where(*waiting).values(mine)
                return self._keep(run_id, db.scalar(taking.returning(_claim.token)))
        except StoreError:
            self.release(run_id)  # The commit may have gone through.
            raise

    @contextmanager
    def queueing(self, run_id: str) -> Generator[Connection]:
        """A write that, if it succeeds, passes our claim to the workers."""
        with self._writing() as db:
            self._check(db, run_id, lock=True)
            yield db
            passed = {"holder": None, "token": None, "queued": True}
            db.execute(update(claims).where(_claim.run_id == run_id).values(passed))
        del self._tokens[run_id]

    def ours(self, run_id: str) -> bool:
        return run_id in self._tokens

    def release(self, run_id: str) -> None:
        if token := self._tokens.pop(run_id, None):
            try:
                self._release(run_id, token)
            except StoreError:
                self._unreleased[token] = run_id

    def held(self, run_ids: Collection[str]) -> set[str]:
        if not run_ids:
            return set()
        with self._store.reading() as db:
            return set(db.scalars(_LIVE, {"runs": list(run_ids)}))

    def check(self, db: Connection, run_id: str) -> None:
        self._check(db, run_id, lock=False)

    @contextmanager
    def fenced(self, run_id: str) -> Generator[Connection]:
        with self._writing() as db:
            self._check(db, run_id, lock=True)
            yield db

    def _check(self, db: Connection, run_id: str, *, lock: bool) -> None:
        if token := self._tokens.get(run_id):
            query = _OURS_LOCKED if lock else _OURS
            if db.scalar(query, {"run": run_id, "token": token}) is None:
                raise ClaimLost(f"Another process has taken over run {run_id}.")

    def _new_claim(self) -> dict[str, object]:
        self._presence.begin()
        return {"holder": self._presence.number, "token": secrets.token_hex(8)}

    def _keep(self, run_id: str, token: str | None) -> bool:
        if token:
            self._tokens[run_id] = token
        return token is not None

    def _release(self, run_id: str, token: str) -> None:
        ours = (_claim.run_id == run_id, _claim.token == token)
        unfinished = exists().where(runs.c.id == run_id, runs.c.ending.is_(None))
        with self._writing() as db:
            db.execute(delete(claims).where(*ours, ~and_(_claim.queued, unfinished)))
            db.execute(update(claims).where(*ours).values(holder=None, token=None))

    def _release_pending(self) -> None:
        with suppress(StoreError):
            for token, run_id in list(self._unreleased.items()):
                self._release(run_id, token)
                del self._unreleased[token]
