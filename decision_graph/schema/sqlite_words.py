"""The full-text index, in SQLite's FTS5."""

import json

from sqlalchemy import Connection

from ...models.base import storable


def create_words(db: Connection) -> None:
    """A row's id is its decision's number."""
    db.exec_driver_sql(
        "CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(text, tokenize = 'porter unicode61')"
    )
    db.exec_driver_sql(
        "CREATE TRIGGER IF NOT EXISTS words_follow AFTER DELETE ON decisions "
        "BEGIN DELETE FROM words WHERE rowid = old.number; END"
    )


def index_words(db: Connection, number: int, text: str) -> None:
    adding = "INSERT OR REPLACE INTO words (rowid, text) VALUES (?, ?)"
    db.exec_driver_sql(adding, (number, storable(text)))


def numbers_with(db: Connection, term: str, limit: int) -> list[int] | None:
    """The term is quoted, so it is never search syntax."""
    phrase = '"' + storable(term).replace('"', '""') + '"'
    found = "SELECT rowid FROM words WHERE words MATCH ? LIMIT ?"
    # One row, because thousands would take longer to fetch than to find.
    listing = f"SELECT count(*), json_group_array(rowid) FROM ({found})"
    count, numbers = db.exec_driver_sql(listing, (phrase, limit)).one()
    return json.loads(numbers) if count < limit else None
