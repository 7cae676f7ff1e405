"""The store as one SQLite file.

An open connection goes on using a file that was deleted or replaced, and nobody else would see what
it wrote. So each transaction first checks that the store's name still leads to the open files, and
otherwise opens whatever is there now, or makes a new store.
"""

import logging
import os
import sqlite3
from collections.abc import Generator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from threading import Lock

from filelock import BaseFileLock, FileLock
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import SQLAlchemyError

from ....models.private import make_private_folder
from ...schema.tables import FORMAT
from ..base import Store
from . import driver
from .claims import FileClaims

SETUP_SECONDS = 60

log = logging.getLogger(__name__)


class SqliteStore(Store):
    """If `path` is AI Counsel's database, that is left alone for `<name>.moot.db` beside it."""

    _failures = (SQLAlchemyError, sqlite3.Error, OSError)

    def __init__(self, path: Path) -> None:
        super().__init__()
        # Resolved, so that every name for one file leads to the same locks.
        self.path = Path(os.path.realpath(path))
        self.claims = FileClaims(self, self.locks)
        self._damaged = False
        self._files: driver.Files | None = None
        """Those that are open."""
        self._checking = Lock()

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

    def close(self) -> None:
        self._files = None
        super().close()

    def locks(self) -> Path:
        """The folder for lock files, which every process on this store shares."""
        with self.guarded():
            self._open()
            return self._make_locks()

    @contextmanager
    def _transaction(self, *, write: bool) -> Generator[Connection]:
        with self.guarded():
            engine = self._open()
            if write and self._damaged:
                raise self._error(driver.DAMAGED)
            with engine.begin() as connection:
                driver.begin(connection, write=write)
                yield connection

    def _open(self) -> Engine:
        with self._checking:
            if self._files and self._files != driver.files_at(self.path):
                self._let_go(self._files)
            return super()._open()

    def _let_go(self, opened: driver.Files) -> None:
        log.warning("The store %s was deleted or replaced, so it is opened anew.", self.path)
        make_private_folder(self.path.parent)
        with self._setting_up():
            now = driver.files_at(self.path)
            if now.database != opened.database and now.log == opened.log:
                driver.drop_log(self.path)
        self.close()
        self._damaged = False
        self.generation += 1

    def _connect(self) -> Engine:
        if self._find_format() != FORMAT:
            self._migrate()
        engine = driver.engine(self.path)
        # A first read opens the log, and the pool then keeps both files open.
        with engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA schema_version")
        self._files = driver.files_at(self.path)
        return engine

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
        if found.format is not None:
            self._known(found.format)
        if found.damaged:
            raise self._error(driver.DAMAGED)
        return found.format

    def _migrate(self) -> None:
        # Alembic is slow to import, and a current store has no use for it.
        from ...migrations import upgrade

        make_private_folder(self.path.parent)
        with self._setting_up():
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

    def _setting_up(self) -> BaseFileLock:
        return FileLock(self._make_locks() / "setup", timeout=SETUP_SECONDS, mode=0o600)

    def _make_locks(self) -> Path:
        folder = self.path.with_name(f"{self.path.name}.locks")
        folder.mkdir(0o700, exist_ok=True)
        return folder
