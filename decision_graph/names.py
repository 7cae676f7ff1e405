"""Finds stored runs and decisions by less than their ids."""

from itertools import islice

from sqlalchemy import Connection, select

from .schema.tables import runs

_runs = runs.c
_NEWEST_FIRST = (_runs.started_at.desc(), _runs.id.desc())


def runs_with_words(db: Connection, text: str, limit: int) -> list[str]:
    """Compared here, since SQLite folds the case of ASCII letters only."""
    words = text.casefold().split()
    query = select(_runs.id, _runs.title).order_by(*_NEWEST_FIRST)
    searched = ((id_, f"{id_} {title}".casefold()) for id_, title in db.execute(query).all())
    found = (id_ for id_, known in searched if words and all(word in known for word in words))
    return list(islice(found, limit))
