"""Ranks every stored decision by how like a text its question is."""

from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import and_, func, insert, select

from ..models.errors import StoreError
from ..models.protocols import Embedder
from .store import Store
from .tables import decisions, vectors

BATCH = 500
"""Decisions read, embedded and saved at a time, which keeps each write short."""
_FLOAT = np.dtype("<f4")


class Hit(NamedTuple):
    decision_id: str
    score: float


class _Item(NamedTuple):
    number: int
    id: str
    stand_in: bool
    question: str


class Index:
    """A copy of the questions and their vectors, brought up to date before each search."""

    def __init__(self, store: Store, embedder: Callable[[], Embedder]) -> None:
        self._store = store
        self._embedder = embedder
        self._lock = Lock()
        self._items: list[_Item] = []
        # The matrix holds one embedder's vectors, for as many of the items as have been searched.
        self._name: str = ""
        self._matrix = np.empty((0, 0), _FLOAT)

    def nearest(self, text: str, limit: int, *, stand_ins: bool) -> list[Hit]:
        """Best first, and of equals the last stored."""
        with self._lock:
            self._catch_up()
            rows = np.flatnonzero([stand_ins or not item.stand_in for item in self._items])[::-1]
            if limit <= 0 or not len(rows):
                return []
            # Rounded, so that the same question scores 1 and equal ones tie.
            scores = self._scores(text).astype(np.float64).round(5)
            best: list[int] = rows[np.argsort(-scores[rows], kind="stable")][:limit].tolist()
            return [Hit(self._items[row].id, float(scores[row])) for row in best]

    def _catch_up(self) -> None:
        column = decisions.c
        query = select(column.number, column.id, column.stand_in, column.question)
        query = query.order_by(column.number)
        last = self._items[-1].number if self._items else 0
        with self._store.reading() as db:
            added = [_Item(*row) for row in db.execute(query.where(column.number > last))]
            count = db.scalar(select(func.count()).select_from(decisions))
            if len(self._items) + len(added) != count:
                # Some were replaced or removed.
                stored = set(db.scalars(select(column.number)))
                kept = np.array([item.number in stored for item in self._items], dtype=bool)
                self._matrix = self._matrix[kept[: len(self._matrix)]]
                self._items = [item for item in self._items if item.number in stored]
            self._items += added

    def _scores(self, text: str) -> NDArray[np.float32]:
        embedder = self._embedder()
        query = embedder.embed([text])
        if query is None:
            return embedder.compare([text], [item.question for item in self._items])[0]
        width = query.shape[1]
        if embedder.name != self._name:
            self._name, self._matrix = embedder.name, np.empty((0, width), _FLOAT)
        if (known := len(self._matrix)) < len(self._items):
            matrix = np.empty((len(self._items), width), _FLOAT)
            matrix[:known] = self._matrix
            for start in range(known, len(matrix), BATCH):
                batch = self._items[start : start + BATCH]
                matrix[start : start + BATCH] = self._vectors(embedder, batch, width)
            self._matrix = matrix
        return self._matrix @ query[0]

    def _vectors(self, embedder: Embedder, items: list[_Item], width: int) -> NDArray[np.float32]:
        """The items' stored vectors. Those that this embedder has not made are made and saved."""
        query = select(vectors.c.number, vectors.c.vector).where(
            vectors.c.embedder == embedder.name,
            vectors.c.number.between(items[0].number, items[-1].number),
            func.length(vectors.c.vector) == width * _FLOAT.itemsize,
        )
        with self._store.reading() as db:
            blobs: dict[int, bytes] = {row.number: row.vector for row in db.execute(query)}
        if missing := [item for item in items if item.number not in blobs]:
            made = np.asarray(embedder.embed([item.question for item in missing]), _FLOAT)
            new = {item.number: row.tobytes() for item, row in zip(missing, made, strict=True)}
            # Saving only spares the next process the work, so a full disk does not stop a search.
            with suppress(StoreError):
                self._save(embedder.name, new)
            blobs |= new
        joined = b"".join(blobs[item.number] for item in items)
        return np.frombuffer(joined, _FLOAT).reshape(len(items), width)

    def _save(self, name: str, blobs: dict[int, bytes]) -> None:
        # Meanwhile another process may have saved some of them, or replaced their decisions.
        saved = and_(vectors.c.number == decisions.c.number, vectors.c.embedder == name)
        lacking = (
            select(decisions.c.number)
            .outerjoin(vectors, saved)
            .where(decisions.c.number.in_(blobs), vectors.c.number.is_(None))
        )
        with self._store.writing() as db:
            rows = [
                {"number": n, "embedder": name, "vector": blobs[n]} for n in db.scalars(lacking)
            ]
            if rows:
                db.execute(insert(vectors), rows)
