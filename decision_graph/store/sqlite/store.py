"""The store as one SQLite file."""

import os
import sqlite3
from collections.abc import Generator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from filelock import FileLock
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import SQLAlchemyError

from ..base import NEWER, Store
from ..tables import FORMAT
from . import driver
from .claims import FileClaims

SETUP_SECONDS = 60


class SqliteStore(Store):
    """If `path` is AI Counsel's database, that is left alone for `<name>.moot.db` beside it."""

    _failures = (SQLAlchemyError, sqlite3.Error, OSError)

    def __init__(self, path: Path) -> None:
        super().__init__()
        # Resolved, so that every name for one file leads to the same locks.
        self.path = Path(os.path.realpath(path))
        self.claims = FileClaims(self, self.locks)
        self._damaged = False

    @property
    def name(self) -> str:
        return str(self.path)

    def reading(self) -> AbstractContextManager[Connection]:
        return self._transaction(write=False)

    def writing(self) -> AbstractContextManager[Connection]:
        return self._transaction(write=True)

    def scrub(self) -> bool:
        with self.guarded():
            return driver.scrub(self.path)

    def locks(self) -> Path:
        """The folder for lock files, which every process on this store shares."""
        with self.guarded():
            self._open()
            return self._make_locks()

    @contextmanager
    def _transaction(self, *, write: bool) -> Generator[Connection]:
        if write and self._damaged:
            raise self._error(driver.DAMAGED)
        with self.guarded(), self._open().begin() as connection:
            driver.begin(connection, write=write)
            yield connection

    def _connect(self) -> Engine:
        if self._find_format() != FORMAT:
            self._migrate()
        return driver.engine(self.path)

    def _explain(self, error: BaseException) -> str:
        cause = driver.explain(error)
        self._damaged |= cause == driver.DAMAGED and self._engine is not None
        return cause

    def _find_format(self) -> str | None:
        """The store's format, or None if it is still to be made. Nothing is written."""
        if self.path.is_dir():
            raise self._error("it is a folder. Set decision_graph.db_path to a file.")
        found = driver.survey(self.path)
        beside = self.path.with_name(f"{self.path.stem}.moot.db")
        # The store stays beside AI Counsel's database after that has been removed.
        if found.format is None and ("decision_nodes" in found.tables or beside.exists()):
            self.path = beside
            return self._find_format()
        if found.format is None and found.tables:
            raise self._error(
                "it is another program's database, and was left as it is. "
                "Set decision_graph.db_path to another file."
            )
        if found.format is not None and found.format > FORMAT:
            raise self._error(NEWER)
        if found.damaged:
            raise self._error(driver.DAMAGED)
        return found.format

    def _migrate(self) -> None:
        # Alembic is slow to import, and a current store has no use for it.
        from ...migrations import upgrade

        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(self._make_locks() / "setup", timeout=SETUP_SECONDS):
            if self._find_format() == FORMAT:
                return
            driver.prepare(self.path)
            engine = driver.engine(self.path)
            try:
                with engine.begin() as connection:
                    driver.begin(connection, write=True)
                    upgrade(connection)
            finally:
                engine.dispose()

    def _make_locks(self) -> Path:
        folder = self.path.with_name(f"{self.path.name}.locks")
        folder.mkdir(0o700, exist_ok=True)
        return folder
