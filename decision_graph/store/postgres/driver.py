"""Reaching the server: its address, a session's settings, and what its errors mean."""

import re
from urllib.parse import quote

import psycopg
from psycopg.conninfo import make_conninfo
from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError

from ....models.errors import ConfigError
from ..base import BUSY

SCHEMA = "moot"
OLDEST = 14
"""The first release that can end an idle session."""

_FORM = (
    "decision_graph.url must look like postgresql://USER:PASSWORD@HOST:5432/DATABASE, "
    "with any @ or % in the user or password written as %40 or %25."
)
_BY_STATE = {
    "23": "the record conflicts with what is stored. Start the run again.",
    "25P03": "this process stalled in a write, and the server ended it. Try again.",
    "25006": "the server is read-only. Name the primary in decision_graph.url.",
    "42501": "its user lacks a permission. Make that user the owner of the database.",
    "53100": "the server's disk is full. Free some space and try again.",
    "55P03": BUSY,
    "40": BUSY,
}
# A failure to connect has no code.
_BY_WORDS = {
    r"password|authentication|role .* (does not exist|is not permitted)": (
        "the server refused the user or password. Check decision_graph.url."
    ),
    r"database .* does not exist": "there is no such database. Create it, as with `createdb`.",
    r"too many|connection slots": "the server has no connection free. Raise its max_connections.",
    r"pg_hba": "the server does not admit this machine or user. Check its pg_hba.conf.",
    r"invalid .*(option|value)": "decision_graph.url has an option that is not PostgreSQL's.",
    r"certificate|support SSL": "TLS failed. Check sslmode and sslrootcert in decision_graph.url.",
}


class Server:
    def __init__(self, url: str, lease_seconds: int) -> None:
        try:
            parsed = make_url(url.strip())
        except (ArgumentError, ValueError):
            raise ConfigError(_FORM) from None
        # With a second @, part of the password would be taken for the host, and shown.
        if (
            parsed.get_backend_name().lower() not in ("postgresql", "postgres")
            or url.count("@") > 1
        ):
            raise ConfigError(_FORM)
        self._arguments = {
            "connect_timeout": 5,
            "tcp_user_timeout": 1000 * lease_seconds,
            "keepalives_idle": lease_seconds,
            "application_name": "moot",
            **parsed.translate_connect_args(username="user", database="dbname"),
            **{name: ",".join(values) for name, values in parsed.normalized_query.items()},
            "client_encoding": "UTF8",
        }
        host, port, database = (self._arguments.get(k, "") for k in ("host", "port", "dbname"))
        self.name = f"postgresql://{host}{port and f':{port}'}/{database}"
        password = str(self._arguments.get("password", ""))
        self.secrets = (password, quote(password, safe=""))
        self.lease_seconds = lease_seconds

    def connect(self) -> psycopg.Connection:
        db = psycopg.connect(make_conninfo("", **self._arguments), autocommit=True)
        # The server ends a stalled process's transaction, and others wait long enough for that.
        db.execute(
            "SELECT set_config('search_path', %s, false),"
            " set_config('idle_in_transaction_session_timeout', %s, false),"
            " set_config('lock_timeout', %s, false)",
            (SCHEMA, f"{self.lease_seconds}s", f"{self.lease_seconds + 5}s"),
        )
        return db


def explain(error: BaseException) -> str:
    """The cause and the fix. The server's own words may quote a record, or the address."""
    if not isinstance(error, psycopg.Error):
        return f"{type(error).__name__}. Try again."
    state = error.sqlstate or ""
    if known := _BY_STATE.get(state) or _BY_STATE.get(state[:2]):
        return known
    if state and not isinstance(error, psycopg.OperationalError):
        return f"the server answered {type(error).__name__}. Its log has the details."
    return next(
        (cause for words, cause in _BY_WORDS.items() if re.search(words, str(error))),
        "the server cannot be reached. Check that it is running, and decision_graph.url.",
    )
