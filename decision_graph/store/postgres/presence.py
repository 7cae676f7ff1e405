"""Which processes are alive, as the server sees it. No machine's clock is compared with another's.

Each holds an advisory lock on a session of its own, which it keeps busy. The server frees the
lock at once when the process dies, and after `lease_seconds` of silence when it stalls or is cut
off.
"""

import secrets
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Lock, Thread

import psycopg
from sqlalchemy import Integer, column, text

from .driver import Server

_KIND = 0x6D6F6F74

PRESENT = text(
    "SELECT objid::integer AS number FROM pg_locks"
    f" WHERE locktype = 'advisory' AND classid = {_KIND} AND objsubid = 2 AND granted"
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
).columns(column("number", Integer))


class Presence:
    def __init__(self, server: Server) -> None:
        self.number = secrets.randbelow(2**31)
        self.on_beat: Callable[[], None] = lambda: None
        self._server = server
        self._keeper: Thread | None = None
        self._starting, self._ended = Lock(), Event()

    def begin(self) -> None:
        with self._starting:
            if self._keeper is None:
                self._ended.clear()
                self._keeper = Thread(target=self._keep, args=(self._enter(),), daemon=True)
                self._keeper.start()

    def end(self) -> None:
        with self._starting:
            if self._keeper:
                self._ended.set()
                self._keeper.join()
            self._keeper = None

    def _enter(self) -> psycopg.Connection:
        session = self._server.connect()
        try:
            session.execute(
                "SELECT pg_advisory_lock(%s, %s::integer),"
                " set_config('idle_session_timeout', %s, false)",
                (_KIND, self.number, f"{self._server.lease_seconds}s"),
            )
        except psycopg.Error:
            session.close()
            raise
        return session

    def _keep(self, session: psycopg.Connection) -> None:
        while not self._ended.wait(min(1, self._server.lease_seconds / 4)):
            with suppress(psycopg.Error):
                if session.closed:
                    # The claims that nobody has taken meanwhile stand again.
                    session = self._enter()
                session.execute("SELECT 1")
                self.on_beat()
        with session, suppress(psycopg.Error):
            # Closing alone would free it a moment after this process has gone on.
            session.execute("SELECT pg_advisory_unlock_all()")
