"""Each decision's vectors: made once, saved in the store, and held in memory."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import and_, func, insert, select

from ...models.decision import Decision
from ...models.errors import StoreError
from ...models.protocols import Embedder
from ..graph import reasons_of
from ..store.base import Store
from ..store.tables import decisions, vectors
from .signs import Floats, Signs, signs_of

BATCH = 500
"""Decisions read, embedded and saved at a time, which keeps each write short."""
REASONS_CHARS = 600
_FLOAT = np.dtype("<f4")


class Embeddings:
    """One embedder's vectors of the question and of the reasons, for the first `filled` rows."""

    def __init__(self, store: Store, embedder: Embedder, width: int) -> None:
        self.embedder = embedder
        self.filled = 0
        self._store = store
        self._matrix = np.empty((0, 2, width), _FLOAT)
        self._signs = signs_of(self._matrix)

    @property
    def matrix(self) -> Floats:
        return self._matrix[: self.filled]

    @property
    def signs(self) -> Signs:
        return self._signs[:, : self.filled]

    def fill(self, numbers: NDArray[np.int64], batches: int = -1) -> None:
        """Give each of these decisions its row. Stop after having to embed so many batches."""
        self._make_room(len(numbers))
        size = self._matrix[:1].nbytes
        while self.filled < len(numbers) and batches:
            wanted: list[int] = numbers[self.filled :][:BATCH].tolist()
            blobs = self._saved(wanted, size)
            if made := self._embed([n for n in wanted if n not in blobs]):
                blobs |= made
                batches -= 1
            joined = b"".join(blobs.get(number) or bytes(size) for number in wanted)
            rows = slice(self.filled, self.filled + len(wanted))
            self._matrix[rows] = np.frombuffer(joined, _FLOAT).reshape(len(wanted), 2, -1)
            self._signs[:, rows] = signs_of(self._matrix[rows])
            self.filled = rows.stop

    def _make_room(self, total: int) -> None:
        """With some to spare, so that one more decision does not copy all the others."""
        if total > len(self._matrix):
            matrix = np.empty((total + total // 4 + BATCH, *self._matrix.shape[1:]), _FLOAT)
            matrix[: self.filled] = self.matrix
            self._signs = np.pad(self.signs, [(0, 0), (0, len(matrix) - self.filled), (0, 0)])
            self._matrix = matrix

    def _saved(self, numbers: list[int], size: int) -> dict[int, bytes]:
        query = select(vectors.c.number, vectors.c.vector).where(
            vectors.c.embedder == self.embedder.name,
            vectors.c.number.between(numbers[0], numbers[-1]),
            func.length(vectors.c.vector) == size,
        )
        with self._store.reading() as db:
            return {row.number: row.vector for row in db.execute(query)}

    def _embed(self, numbers: list[int]) -> dict[int, bytes]:
        if not numbers:
            return {}
        query = select(decisions.c.number, decisions.c.body).where(decisions.c.number.in_(numbers))
        with self._store.reading() as db:
            found = {row.number: Decision.model_validate(row.body) for row in db.execute(query)}
        if not found:
            return {}
        texts = [
            text
            for each in found.values()
            for text in (each.question, reasons_of(each)[:REASONS_CHARS] or each.question)
        ]
        made = np.asarray(self.embedder.embed(texts), _FLOAT).reshape(len(found), -1)
        blobs = {number: row.tobytes() for number, row in zip(found, made, strict=True)}
        # Saving only spares the next process the work, so a full disk does not stop a search.
        with suppress(StoreError):
            self._save(blobs)
        return blobs

    def _save(self, blobs: dict[int, bytes]) -> None:
        name = self.embedder.name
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
