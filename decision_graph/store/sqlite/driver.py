"""All that is particular to SQLite: its file, its settings, its locking and its errors."""

import errno
import os
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, Engine, QueuePool, create_engine

from ...schema.tables import VERSION_TABLE
from ..base import BUSY

BUSY_SECONDS = 5
CHECKED_BYTES = 64_000_000
"""A file up to this size is checked whole on opening. In a larger one, damage is found on use."""

DAMAGED = (
    "the file is damaged, or is not a database. moot will not write to it. Restore it from a "
    "backup, or move it away to start an empty store."
)
_FULL = "the disk is full. Free some space and try again."
_FORBIDDEN = (
    "the file or its folder cannot be written. Check their permissions, or set "
    "decision_graph.db_path to a file in a folder that can."
)

_SQLITE_CAUSES = {
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_IOERR: "the disk is full or failing. Free some space and try again.",
    sqlite3.SQLITE_READONLY: _FORBIDDEN,
    sqlite3.SQLITE_CANTOPEN: _FORBIDDEN,
    sqlite3.SQLITE_PERM: _FORBIDDEN,
    sqlite3.SQLITE_BUSY: BUSY,
    sqlite3.SQLITE_CONSTRAINT: "the record conflicts with what is stored. Start the run again.",
}
_OS_CAUSES = {
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.EACCES: _FORBIDDEN,
    errno.EPERM: _FORBIDDEN,
    errno.EROFS: _FORBIDDEN,
}


@dataclass(frozen=True)
class Survey:
    tables: frozenset[str] = frozenset()
    format: str | None = None
    """Set for a store of moot's."""
    damaged: bool = False


def survey(path: Path) -> Survey:
    """What a file holds. It is opened read-only, so that not even a checkpoint changes it."""
    if not path.exists():
        return Survey()
    with closing(_open(path, "ro")) as db:
        db.execute("BEGIN")
        listed = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        tables = frozenset(name for (name,) in listed)
        if VERSION_TABLE not in tables:
            return Survey(tables)
        (version,) = db.execute(f"SELECT max(version_num) FROM {VERSION_TABLE}").fetchone()
        small = path.stat().st_size <= CHECKED_BYTES
        damaged = small and db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",)
        return Survey(tables, version, damaged)


class Files(NamedTuple):
    """Which files bear the store's names: their inode numbers, or None for one that is missing."""

    database: int | None
    log: int | None


def files_at(path: Path) -> Files:
    return Files(_inode(path), _inode(f"{path}-wal"))


def _inode(path: Path | str) -> int | None:
    try:
        return os.stat(path).st_ino  # noqa: PTH116 (Each transaction asks, and Path is slower.)
    except FileNotFoundError:
        return None


def drop_log(path: Path) -> None:
    """For the log of a database that is gone. SQLite would apply it to the next of that name."""
    for suffix in ("-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def prepare(path: Path) -> None:
    """Make the file, private and in WAL mode. One process at a time may do this."""
    if not path.exists():
        drop_log(path)
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
    path.chmod(0o600)
    with closing(_open(path, "rw")) as db:
        if db.execute("PRAGMA journal_mode").fetchone() != ("wal",):
            # A crash in the switch must leave no rollback journal: `survey` could not undo one.
            db.execute("PRAGMA journal_mode = MEMORY")
            db.execute("PRAGMA journal_mode = WAL")


def engine(path: Path) -> Engine:
    def connect() -> sqlite3.Connection:
        db = _open(path, "rw")
        # A commit outlives its process at once. Only a power cut can lose the last few.
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA foreign_keys = ON")
        # 8 MB. Each search counts the decisions, and an index of 100,000 outgrows the default.
        db.execute("PRAGMA cache_size = -8000")
        return db

    return create_engine(
        "sqlite://", creator=connect, poolclass=QueuePool, max_overflow=-1, hide_parameters=True
    )


def begin(connection: Connection, *, write: bool) -> None:
    # A writer queues for the lock first. One that read first would be refused without waiting.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")


def scrub(path: Path) -> bool:
    """Clear deleted rows from the index, the file and its log. False if a reader bars it."""
    with closing(_open(path, "rw")) as db:
        db.execute("INSERT INTO words (words) VALUES ('rebuild')")
        db.execute("VACUUM")
        busy, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not busy


def explain(error: BaseException) -> str:
    """The cause and the fix, with nothing of what was being stored."""
    fix = "Check that decision_graph.db_path names a file in a folder that can be written."
    if isinstance(error, TimeoutError):
        return BUSY
    if isinstance(error, OSError):
        return _OS_CAUSES.get(error.errno or 0, f"{error.strerror}. {fix}")
    if code := getattr(error, "sqlite_errorcode", 0):
        return _SQLITE_CAUSES.get(code & 0xFF, f"{error}. {fix}")
    # The driver's own errors quote the stored text that it could not decode.
    return (
        DAMAGED if isinstance(error, sqlite3.OperationalError) else f"{type(error).__name__}. {fix}"
    )


def _open(path: Path, mode: str) -> sqlite3.Connection:
    return sqlite3.connect(
        f"{path.as_uri()}?mode={mode}",
        uri=True,
        timeout=BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )
