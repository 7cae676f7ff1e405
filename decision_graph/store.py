"""The database that holds the journal and the decisions."""

import os
import sqlite3
from collections.abc import Generator
from contextlib import AbstractContextManager, contextmanager
from json import JSONDecodeError
from pathlib import Path
from threading import Lock

from filelock import FileLock
from pydantic import ValidationError
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import SQLAlchemyError, StatementError

from ..models.errors import StoreError
from . import sqlite
from .tables import FORMAT

SETUP_SECONDS = 60


class Store:
    """Opened on first use, from any thread. Every failure is a StoreError.

    If `path` is AI Counsel's database, that is left alone, and the store is `<name>.moot.db`
    beside it.
    """

    def __init__(self, path: Path) -> None:
        # Resolved, so that every name for one file leads to the same locks.
        self.path = Path(os.path.realpath(path))
        self._engine: Engine | None = None
        self._opening = Lock()
        self._damaged = False

    def reading(self) -> AbstractContextManager[Connection]:
        """A consistent view, which never waits for a writer."""
        return self._transaction(write=False)

    def writing(self) -> AbstractContextManager[Connection]:
        """A transaction that no other writer overlaps. Keep it short."""
        return self._transaction(write=True)

    def locks(self) -> Path:
        """The folder for lock files, which every process on this store shares."""
        with self.guarded():
            self._open()
            return self._make_locks()

    def close(self) -> None:
        with self._opening:
            if self._engine:
                self._engine.dispose()
            self._engine = None

    @contextmanager
    def guarded(self) -> Generator[None]:
        """Turn failures into StoreError. The originals may quote stored text, so are dropped."""
        try:
            yield
        except (ValidationError, JSONDecodeError):
            raise self._error(
                "a record in it is damaged, or was written by a newer moot. "
                "Upgrade moot, or restore the file from a backup."
            ) from None
        except (SQLAlchemyError, sqlite3.Error, OSError) as error:
            original = error.orig if isinstance(error, StatementError) else None
            cause = sqlite.explain(original or error)
            self._damaged |= cause == sqlite.DAMAGED and self._engine is not None
            raise self._error(cause) from None

    @contextmanager
    def _transaction(self, *, write: bool) -> Generator[Connection]:
        if write and self._damaged:
            raise self._error(sqlite.DAMAGED)
        with self.guarded(), self._open().begin() as connection:
            sqlite.begin(connection, write=write)
            yield connection

    def _open(self) -> Engine:
        with self._opening:
            if self._engine is None:
                if self._find_format() != FORMAT:
                    self._migrate()
                self._engine = sqlite.engine(self.path)
            return self._engine

    def _find_format(self) -> str | None:
        """The store's format, or None if it is still to be made. Nothing is written."""
        if self.path.is_dir():
            raise self._error("it is a folder. Set decision_graph.db_path to a file.")
        found = sqlite.survey(self.path)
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
            raise self._error(
                "it was written by a newer moot, and was left as it is. Upgrade moot."
            )
        if found.damaged:
            raise self._error(sqlite.DAMAGED)
        return found.format

    def _migrate(self) -> None:
        # Alembic is slow to import, and a current store has no use for it.
        from .migrations import upgrade

        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(self._make_locks() / "setup", timeout=SETUP_SECONDS):
            if self._find_format() == FORMAT:
                return
            sqlite.prepare(self.path)
            engine = sqlite.engine(self.path)
            try:
                with engine.begin() as connection:
                    sqlite.begin(connection, write=True)
                    upgrade(connection)
            finally:
                engine.dispose()

    def _make_locks(self) -> Path:
        folder = self.path.with_name(f"{self.path.name}.locks")
        folder.mkdir(0o700, exist_ok=True)
        return folder

    def _error(self, cause: str) -> StoreError:
        return StoreError(f"Cannot use the store {self.path}: {cause}")
