"""The full-text index, in PostgreSQL's own text search. It finds what FTS5 would."""

import re
import unicodedata

from sqlalchemy import Connection

from ...models.base import storable

# As `english`, but with no stop words: a query's terms are weighed by how rare they are.
_CREATE = """
CREATE TEXT SEARCH DICTIONARY stems (TEMPLATE = snowball, LANGUAGE = english);
CREATE TEXT SEARCH CONFIGURATION stems (COPY = simple);
ALTER TEXT SEARCH CONFIGURATION stems ALTER MAPPING FOR asciiword, word WITH stems;
CREATE TABLE words (
    number integer PRIMARY KEY REFERENCES decisions ON DELETE CASCADE, terms tsvector NOT NULL
);
CREATE INDEX ON words USING gin (terms) WITH (fastupdate = off)
"""


def create_words(db: Connection) -> None:
    if db.exec_driver_sql("SELECT to_regclass('words')").scalar() is None:
        db.exec_driver_sql(_CREATE)


def index_words(db: Connection, number: int, text: str) -> None:
    adding = (
        "INSERT INTO words VALUES (%s, to_tsvector('stems', %s))"
        " ON CONFLICT (number) DO UPDATE SET terms = excluded.terms"
    )
    db.exec_driver_sql(adding, (number, _plain(text)))


def numbers_with(db: Connection, term: str, limit: int) -> list[int] | None:
    """The term is never search syntax."""
    # Materialized, or the planner would count on an early match, and read every row for a rare one.
    listing = (
        "WITH found AS MATERIALIZED"
        " (SELECT number FROM words WHERE terms @@ phraseto_tsquery('stems', %s))"
        " SELECT array(SELECT number FROM found LIMIT %s)"
    )
    numbers = db.exec_driver_sql(listing, (_plain(term), limit)).scalar_one()
    return numbers if len(numbers) < limit else None


def _plain(text: str) -> str:
    """Bare words. PostgreSQL would keep accents, and take `pool.size` whole, as a host's name."""
    letters = unicodedata.normalize("NFD", storable(text).lower())
    return " ".join(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters)))
