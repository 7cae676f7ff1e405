"""Ranks every stored decision by its meaning and its exact words."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import and_, func, insert, select

from ..models.decision import Decision
from ..models.errors import StoreError
from ..models.protocols import Embedder
from .graph import reasons_of
from .signs import Floats, rough_cosines, signs_of
from .store import Store
from .tables import decisions, vectors
from .terms import coverage

BATCH = 500
"""Decisions read, embedded and saved at a time, which keeps each write short."""
REASONS_CHARS = 600
REASONS_WEIGHT = 0.9
"""A likeness to the reasons counts for a little less than one to the question."""
WORDS_WEIGHT = 0.7
"""The score of a decision that holds every word of a query, and is otherwise unlike it."""
SHORTLIST = 2000
"""Of more decisions than this, only so many are scored: those that a rough score puts first."""
_FLOAT = np.dtype("<f4")
_ROW = np.dtype([("number", "i8"), ("project", "i4"), ("stand_in", "?"), ("stored", "?")])


class Hit(NamedTuple):
    decision_id: str
    score: float


class Index:
    """A copy of the decisions' vectors, brought up to date before each search. It holds no text."""

    def __init__(self, store: Store, embedder: Callable[[], Embedder]) -> None:
        self._store = store
        self._embedder = embedder
        self._lock = Lock()
        # In order of number. A removed decision keeps its row, so that nothing need be moved.
        self._rows: NDArray[Any] = np.empty(0, _ROW)
        self._ids: list[str] = []
        self._projects: dict[str | None, int] = {}
        # For the first `_filled` rows, one embedder's vectors of the question and of the reasons.
        self._name: str = ""
        self._filled = 0
        self._matrix = np.empty((0, 2, 0), _FLOAT)
        self._signs = signs_of(self._matrix)

    def nearest(
        self, text: str, limit: int, *, stand_ins: bool, projects: Collection[str | None] | None
    ) -> list[Hit]:
        """Best first, and of equals the last stored. With no `projects`, of every project."""
        with self._lock:
            rows = self._catch_up()
            self._note_removals()
            wanted = rows["stored"] & (stand_ins | ~rows["stand_in"])
            if projects is not None:
                wanted &= np.isin(rows["project"], [self._projects.get(p, -1) for p in projects])
            among = np.flatnonzero(wanted)[::-1]
            if limit <= 0 or not len(among):
                return []
            # Rounded, so that the same question scores 1 and equal ones tie.
            scores = self._scores(text, among).astype(np.float64).round(5)
            least = np.partition(scores, -min(limit, len(scores)))[-min(limit, len(scores))]
            close = np.flatnonzero(scores >= least)
            best: list[int] = close[np.argsort(-scores[close], kind="stable")][:limit].tolist()
            return [Hit(self._ids[among[at]], float(scores[at])) for at in best]

    def embed_more(self) -> tuple[int, int]:
        """Embed one more batch. Returns how many decisions are done, and how many there are."""
        with self._lock:
            total = len(self._catch_up())
            done = not total or (self._filled == total and self._name == self._embedder().name)
            if done or (probe := self._embedder().embed(["moot"])) is None:
                return total, total
            self._fill(self._embedder(), probe.shape[1], batches=1)
            return self._filled, total

    def questions(self, numbers: Sequence[int]) -> Floats | None:
        """The vectors of these decisions' questions, if the embedder makes any."""
        with self._lock:
            known = self._catch_up()["number"]
            if (probe := self._embedder().embed(["moot"])) is None:
                return None
            self._fill(self._embedder(), probe.shape[1])
            return self._matrix[np.searchsorted(known, numbers).clip(max=len(known) - 1), 0]

    def _catch_up(self) -> NDArray[Any]:
        column = decisions.c
        last = int(self._rows["number"][-1]) if len(self._rows) else 0
        query = select(column.number, column.project, column.stand_in, column.id)
        with self._store.reading() as db:
            if added := db.execute(query.where(column.number > last).order_by(column.number)).all():
                codes = self._projects
                new = [(n, codes.setdefault(p, len(codes)), mock, True) for n, p, mock, _ in added]
                self._rows = np.concatenate([self._rows, np.array(new, _ROW)])
                self._ids += [row.id for row in added]
        return self._rows

    def _note_removals(self) -> None:
        """Counting takes milliseconds in a large store, so only a ranking waits for it."""
        with self._store.reading() as db:
            if self._rows["stored"].sum() != db.scalar(select(func.count()).select_from(decisions)):
                stored = db.scalars(select(decisions.c.number)).all()
                self._rows["stored"] = np.isin(self._rows["number"], stored)

    def _scores(self, text: str, among: NDArray[np.intp]) -> Floats:
        numbers = self._rows["number"]
        with self._store.reading() as db:
            held = coverage(db, text, int(self._rows["stored"].sum()))
        # Another process may have stored more since `_catch_up`. They land in the spare place.
        words = np.zeros(len(numbers) + 1, _FLOAT)
        words[np.searchsorted(numbers, list(held))] = list(held.values())
        words = words[among]
        embedder = self._embedder()
        if (query := embedder.embed([text])) is None:
            return _score(self._compared(embedder, text, numbers[among], words), words)
        self._fill(embedder, query.shape[1])
        listed = np.arange(len(among))
        if len(among) > SHORTLIST:
            rough = _meaning(rough_cosines(self._signs[:, : self._filled], query[0]))[among]
            rough = _score(rough, words)
            least = np.partition(rough, -SHORTLIST)[-SHORTLIST]
            # Of equals at the edge, the last stored.
            listed = np.r_[np.flatnonzero(rough > least), np.flatnonzero(rough == least)][
                :SHORTLIST
            ]
        scores = np.zeros(len(among), _FLOAT)
        cosines = np.einsum("dvn,n->dv", self._matrix[among[listed]], query[0])
        scores[listed] = _score(_meaning(cosines), words[listed])
        return scores

    def _compared(
        self, embedder: Embedder, text: str, numbers: NDArray[Any], words: Floats
    ) -> Floats:
        """With no vectors, only the questions that share the most words can be alike."""
        likely = np.argsort(-words, kind="stable")[:BATCH]
        listed: list[int] = numbers[likely].tolist()
        query = select(decisions.c.number, decisions.c.question)
        with self._store.reading() as db:
            rows = db.execute(query.where(decisions.c.number.in_(listed)))
            questions: dict[int, str] = {row.number: row.question for row in rows}
        meaning = np.zeros(len(numbers), _FLOAT)
        meaning[likely] = embedder.compare([text], [questions.get(n, "") for n in listed])[0]
        return meaning

    def _fill(self, embedder: Embedder, width: int, batches: int = -1) -> None:
        """Load the vectors that the matrix lacks. Stop after having to embed so many batches."""
        total = len(self._rows)
        if embedder.name != self._name:
            self._name, self._filled = embedder.name, 0
            self._matrix = np.empty((0, 2, width), _FLOAT)
            self._signs = signs_of(self._matrix)
        if total > len(self._matrix):
            # Room to spare, so that one more decision does not copy all the others.
            matrix = np.empty((total + total // 4 + BATCH, 2, width), _FLOAT)
            matrix[: self._filled] = self._matrix[: self._filled]
            self._matrix = matrix
            self._signs = np.pad(
                self._signs, [(0, 0), (0, len(matrix) - self._signs.shape[1]), (0, 0)]
            )
        while self._filled < total and batches:
            numbers: list[int] = self._rows["number"][self._filled :][:BATCH].tolist()
            size = 2 * width * _FLOAT.itemsize
            blobs = self._saved(embedder.name, numbers, size)
            if made := self._embed(embedder, [n for n in numbers if n not in blobs]):
                blobs |= made
                batches -= 1
            joined = b"".join(blobs.get(number) or bytes(size) for number in numbers)
            start, self._filled = self._filled, self._filled + len(numbers)
            self._matrix[start : self._filled] = np.frombuffer(joined, _FLOAT).reshape(-1, 2, width)
            self._signs[:, start : self._filled] = signs_of(self._matrix[start : self._filled])

    def _saved(self, name: str, numbers: list[int], size: int) -> dict[int, bytes]:
        query = select(vectors.c.number, vectors.c.vector).where(
            vectors.c.embedder == name,
            vectors.c.number.between(numbers[0], numbers[-1]),
            func.length(vectors.c.vector) == size,
        )
        with self._store.reading() as db:
            return {row.number: row.vector for row in db.execute(query)}

    def _embed(self, embedder: Embedder, numbers: list[int]) -> dict[int, bytes]:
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
        made = np.asarray(embedder.embed(texts), _FLOAT).reshape(len(found), -1)
        blobs = {number: row.tobytes() for number, row in zip(found, made, strict=True)}
        # Saving only spares the next process the work, so a full disk does not stop a search.
        with suppress(StoreError):
            self._save(embedder.name, blobs)
        return blobs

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


def _meaning(cosines: Floats) -> Floats:
    """From each decision's cosine with its question, and with its reasons."""
    return np.maximum(cosines[:, 0], REASONS_WEIGHT * cosines[:, 1])


def _score(meaning: Floats, words: Floats) -> Floats:
    """The cosine, raised towards 1 where a decision holds most of the query's words.

    The square keeps a few shared words from lifting a poor match over the threshold.
    """
    return (1 - (1 - meaning.clip(0, 1)) * (1 - WORDS_WEIGHT * words**2)).astype(_FLOAT)
