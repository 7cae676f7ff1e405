"""Another program's hold on a store: it can be read, and not written."""

import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path


@contextmanager
def locked(where):
    """`where` is a store's file or URL."""
    if isinstance(where, Path):
        with closing(sqlite3.connect(where, timeout=60)) as db:
            db.execute("BEGIN IMMEDIATE")
            yield
    else:
        import psycopg
        from sqlalchemy import make_url

        login = make_url(where).translate_connect_args(username="user", database="dbname")
        with psycopg.connect(**login) as db:
            db.execute("LOCK moot.entries IN EXCLUSIVE MODE")
            yield
