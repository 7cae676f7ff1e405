"""The full-text index, which each database keeps in its own way."""

from typing import Protocol

from sqlalchemy import Connection

from . import postgres_words, sqlite_words


class Words(Protocol):
    def create_words(self, db: Connection) -> None: ...

    def index_words(self, db: Connection, number: int, text: str) -> None: ...

    def numbers_with(self, db: Connection, term: str, limit: int) -> list[int] | None:
        """The decisions that hold a term, or None if as many as `limit` do."""
        ...


def words_of(db: Connection) -> Words:
    return sqlite_words if db.dialect.name == "sqlite" else postgres_words
