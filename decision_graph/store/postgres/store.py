"""The store as a schema in a PostgreSQL database."""

from collections.abc import Generator
from contextlib import AbstractContextManager, contextmanager

import psycopg
from sqlalchemy import Connection, Engine, create_engine
from sqlalchemy.exc import SQLAlchemyError

from ...schema.tables import FORMAT, VERSION_TABLE, metadata
from ..base import Store
from .driver import OLDEST, SCHEMA, Server, explain
from .leases import Leases
from .presence import Presence
from .queue import Queue

_WRITERS = 0x6D6F6F74
# A reader holds nobody up, and an export may wait long for whoever takes it.
_READ = (
    "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;"
    "SET LOCAL idle_in_transaction_session_timeout = 0"
)
_WRITE_ROWS = "BEGIN ISOLATION LEVEL READ COMMITTED"
_WRITE = f"{_WRITE_ROWS}; SELECT pg_advisory_xact_lock({_WRITERS})"


class PostgresStore(Store):
    _failures = (SQLAlchemyError, psycopg.Error)

    def __init__(self, url: str, lease_seconds: int) -> None:
        super().__init__()
        self.server = Server(url, lease_seconds)
        self.secrets = self.server.secrets
        self.presence = Presence(self.server)
        self.claims = self._leases = Leases(self, self._writing_rows, self.presence)
        self.queue = Queue(self, self._leases, self.presence)

    @property
    def name(self) -> str:
        return self.server.name

    def reading(self) -> AbstractContextManager[Connection]:
        return self._transaction(_READ)

    def writing(self) -> AbstractContextManager[Connection]:
        return self._transaction(_WRITE)

    def scrub(self) -> bool:
        # Not VACUUM FULL, which would stop the team's runs, and still leave the log and backups.
        with self.guarded(), self._open().connect() as db:
            db.exec_driver_sql(f"VACUUM (SKIP_LOCKED) words, {', '.join(metadata.tables)}")
        return True

    def close(self) -> None:
        self.presence.end()
        super().close()

    def _writing_rows(self) -> AbstractContextManager[Connection]:
        """For writes to a single run, which need not wait for those to others."""
        return self._transaction(_WRITE_ROWS)

    @contextmanager
    def _transaction(self, begin: str) -> Generator[Connection]:
        with self.guarded(), self._open().begin() as db:
            db.exec_driver_sql(begin)
            yield db

    def _connect(self) -> Engine:
        engine = create_engine(
            "postgresql+psycopg://",
            creator=self.server.connect,
            pool_size=4,
            max_overflow=16,
            pool_pre_ping=True,
            hide_parameters=True,
            use_native_hstore=False,
        )
        try:
            with engine.connect() as db:
                if self._find_format(db) != FORMAT:
                    self._migrate(db)
        except BaseException:
            engine.dispose()
            raise
        return engine

    def _find_format(self, db: Connection) -> str | None:
        if (db.dialect.server_version_info or ()) < (OLDEST,):
            raise self._error(f"moot needs PostgreSQL {OLDEST} or later.")
        if db.exec_driver_sql("SHOW server_encoding").scalar() != "UTF8":
            raise self._error("the database is not UTF-8. Make one with `createdb -E UTF8`.")
        listed = f"SELECT tablename FROM pg_tables WHERE schemaname = '{SCHEMA}'"
        tables = db.exec_driver_sql(listed).scalars().all()
        if not tables:
            return None
        if VERSION_TABLE not in tables:
            raise self._error(f"its schema {SCHEMA} is another program's. Name another database.")
        found = db.exec_driver_sql(f"SELECT max(version_num) FROM {VERSION_TABLE}").scalar_one()
        return self._known(found)

    def _migrate(self, db: Connection) -> None:
        # Alembic is slow to import, and a current store has no use for it.
        from ...migrations import upgrade

        db.exec_driver_sql(_WRITE)
        if self._find_format(db) != FORMAT:
            db.exec_driver_sql(f"CREATE SCHEMA IF NOT EXISTS {SCHEMA}")
            upgrade(db)
        db.commit()

    def _explain(self, error: BaseException) -> str:
        return explain(error)
