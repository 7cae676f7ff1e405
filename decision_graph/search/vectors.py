"""Each decision's vectors: made once, saved in the store, and held in memory.

A decision has one for its question and one for each passage of its reasons. They are kept with a
byte for each number, which moves a cosine by about 0.001 and takes a quarter of the space.
"""

import textwrap
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import and_, insert, select

from ...models.base import clip
from ...models.decision import Decision
from ...models.errors import StoreError
from ...models.protocols import Embedder
from ..graph import reasons_of
from ..schema.tables import decisions, vectors
from ..store.base import Store
from .signs import Codes, Floats, rough_cosines, signs_of

BATCH = 50
"""Decisions embedded and saved at a time, which is all that an interruption waits for."""
PASSAGES = 8
PASSAGE_CHARS = 500
_TITLE_CHARS = 200
_LOADED = 2000


def passages_of(decision: Decision) -> list[str]:
    """Its question, and then its reasons in pieces. Each repeats the question, for its subject."""
    title = clip(decision.question, _TITLE_CHARS)
    pieces = textwrap.wrap(reasons_of(decision)[: PASSAGES * PASSAGE_CHARS], PASSAGE_CHARS)
    return [decision.question, *(f"{title}\n{piece}" for piece in pieces[:PASSAGES])]


def starts_of(sizes: Iterable[int]) -> NDArray[np.intp]:
    """Where each of these groups begins, when they are laid end to end."""
    return np.cumsum([0, *sizes], dtype=np.intp)[:-1]


def codes_of(made: Floats) -> Codes:
    return np.rint(made * (127 / np.abs(made).max(axis=-1, keepdims=True))).astype(np.int8)


def key_of(embedder: Embedder) -> str:
    """Not its bare name, under which a moot that is still running may save its own form."""
    return f"{embedder.name}/passages"


class Embeddings:
    """One embedder's vectors, for the first `filled` rows of the index."""

    def __init__(self, store: Store, embedder: Embedder, width: int) -> None:
        self.embedder = embedder
        self._store = store
        self._width = width
        self._blobs: list[bytes] = []
        self._signs = signs_of(np.empty((0, width), np.int8))
        self._starts = starts_of([])

    @property
    def filled(self) -> int:
        return len(self._blobs)

    def questions(self, rows: Sequence[int]) -> Floats:
        return self._units(self._blobs[row][: self._width] for row in rows)

    def cosines(self, query: Floats, rows: Sequence[int]) -> Floats:
        """Of each row's best passage. The query is rounded as they were, so its like gives 1."""
        blobs = [self._blobs[row] for row in rows]
        products = np.einsum("pn,n->p", self._units(blobs), self._units([codes_of(query).data])[0])
        return np.maximum.reduceat(products, self._starts_of(blobs))

    def rough_cosines(self, query: Floats) -> Floats:
        """As `cosines`, for every row."""
        signs, starts, total = [self._signs], [self._starts], self._signs.shape[1]
        for at in range(len(self._starts), self.filled, _LOADED):
            blobs = self._blobs[at : at + _LOADED]
            signs.append(signs_of(self._codes(blobs)))
            starts.append(total + self._starts_of(blobs))
            total += signs[-1].shape[1]
        if signs[1:]:
            self._signs = np.ascontiguousarray(np.concatenate(signs, axis=1))
            self._starts = np.concatenate(starts)
        return rough_cosines(self._signs, self._starts, codes_of(query))

    def fill(self, numbers: NDArray[np.int64], batches: int = -1) -> None:
        """Give each of these decisions its row. Stop after having to embed so many batches."""
        while self.filled < len(numbers) and batches:
            wanted: list[int] = numbers[self.filled :][:_LOADED].tolist()
            blobs = self._saved(wanted)
            lacking = [number for number in wanted if number not in blobs]
            if made := self._embed(lacking[:BATCH]):
                blobs |= made
                batches -= 1
            ready = wanted[: wanted.index(lacking[BATCH])] if lacking[BATCH:] else wanted
            # One that was removed meanwhile still needs its row.
            self._blobs += [blobs.get(number) or bytes(self._width) for number in ready]

    def _codes(self, blobs: Iterable[bytes | memoryview]) -> Codes:
        return np.frombuffer(b"".join(blobs), np.int8).reshape(-1, self._width)

    def _units(self, blobs: Iterable[bytes | memoryview]) -> Floats:
        found = self._codes(blobs).astype(np.float32)
        found /= np.sqrt(np.einsum("pn,pn->p", found, found)).clip(min=1)[:, None]
        return found

    def _starts_of(self, blobs: Iterable[bytes]) -> NDArray[np.intp]:
        return starts_of(len(blob) // self._width for blob in blobs)

    def _saved(self, numbers: list[int]) -> dict[int, bytes]:
        query = select(vectors.c.number, vectors.c.vector).where(
            vectors.c.embedder == key_of(self.embedder),
            vectors.c.number.between(numbers[0], numbers[-1]),
        )
        with self._store.reading() as db:
            return {
                number: blob for number, blob in db.execute(query) if not len(blob) % self._width
            }

    def _embed(self, numbers: list[int]) -> dict[int, bytes]:
        if not (found := stored_passages(self._store, numbers)):
            return {}
        made = self.embedder.embed([text for texts in found.values() for text in texts])
        each = np.split(codes_of(np.asarray(made)), starts_of(map(len, found.values()))[1:])
        blobs = {number: codes.tobytes() for number, codes in zip(found, each, strict=True)}
        # Saving only spares the next process the work, so a full disk does not stop a search.
        with suppress(StoreError):
            self._save(blobs)
        return blobs

    def _save(self, blobs: dict[int, bytes]) -> None:
        name = key_of(self.embedder)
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


def stored_passages(store: Store, numbers: list[int]) -> dict[int, list[str]]:
    """Of those of these decisions that are still stored."""
    if not numbers:
        return {}
    query = select(decisions.c.number, decisions.c.body).where(decisions.c.number.in_(numbers))
    with store.reading() as db:
        return {n: passages_of(Decision.model_validate(body)) for n, body in db.execute(query)}
