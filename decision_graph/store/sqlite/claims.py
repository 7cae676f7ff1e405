"""Who is driving each run.

A claim is a lock on a file of the run's own, in a folder beside the store. The system frees it when
its holder dies, so a killed run reads as interrupted at once, with no heartbeat and no clock. It
cannot be taken from a living process, and neither holding nor testing it needs the store's write
lock. So a run whose store is busy stays its driver's, and still reads as running.
"""

import hashlib
from collections.abc import Callable, Collection, Generator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import Connection

from ....models.base import storable
from ....models.errors import StoreError
from ..base import Store

GATE_SECONDS = 5


class FileClaims:
    """The only way to test a lock is to take it, and a taker in that moment would be misled.

    So run locks are tried, and their files removed, only behind one briefly held lock: the gate.
    """

    def __init__(self, store: Store, folder: Callable[[], Path]) -> None:
        self._store, self._folder = store, folder
        self._held: dict[str, BaseFileLock] = {}
        self._swept = False

    def take(self, db: Connection, run_id: str) -> bool:
        path = self._path(run_id)
        with self._gate():
            if not self._swept:
                # Clear away what killed processes left.
                for left in path.parent.glob("*.run"):
                    _probe(left)
                self._swept = True
            if not self.ours(run_id) and (void := self._held.pop(run_id, None)):
                void.release()
            if lock := _try_lock(path):
                self._held[run_id] = lock
            return lock is not None

    def ours(self, run_id: str) -> bool:
        # If the folder was deleted, the lock that we hold keeps nobody out.
        lock = self._held.get(run_id)
        return lock is not None and Path(lock.lock_file).exists()

    def release(self, run_id: str) -> None:
        if lock := self._held.pop(run_id, None):
            with self._store.guarded():
                lock.release()
            # The claim is over either way, and the next probe removes a file that is left.
            with suppress(StoreError), self._gate():
                _probe(Path(lock.lock_file))

    def held(self, run_ids: Collection[str]) -> set[str]:
        return set(filter(self._is_held, run_ids))

    def check(self, db: Connection, run_id: str) -> None:
        """A file lock cannot be taken from a living process."""

    def fenced(self, run_id: str) -> AbstractContextManager[Connection]:
        return self._store.writing()

    def _is_held(self, run_id: str) -> bool:
        if run_id in self._held:
            return True
        path = self._path(run_id)
        with self._store.guarded():
            if not path.exists():
                return False
        with self._gate():
            return _probe(path)

    def _path(self, run_id: str) -> Path:
        # Hashed, because the id may be anything that a user typed.
        digest = hashlib.sha256(storable(run_id).encode()).hexdigest()
        return self._folder() / f"{digest[:32]}.run"

    @contextmanager
    def _gate(self) -> Generator[None]:
        gate = FileLock(
            self._folder() / "gate", timeout=GATE_SECONDS, poll_interval=0.001, mode=0o600
        )
        with self._store.guarded(), gate:
            yield


def _try_lock(path: Path) -> BaseFileLock | None:
    lock = FileLock(path, mode=0o600, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


def _probe(path: Path) -> bool:
    """Whether the lock is held. The file of one that is not is removed."""
    lock = _try_lock(path)
    if lock is None:
        return True
    lock.release()
    path.unlink(missing_ok=True)
    return False
