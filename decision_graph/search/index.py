"""Ranks every stored decision by its meaning and its exact words.

Meaning finds a question that was put in other words, and words find an identifier such as
ERR-4471, which means little to an embedding. A search goes in four steps.

1. Catch up. Other processes write to the store too. A decision's number only grows, so the index
   reads the rows after its last one, and it looks for removals when the counts differ.
2. Words. The store's full-text index says which decisions hold each term of the query, and rare
   terms weigh more (terms.py).
3. Meaning. A decision has a vector for its question and for each passage of its reasons, and the
   nearest of them counts. They are made when they are first needed, and then saved (vectors.py).
   In a large store, a rough cosine from their signs (signs.py) picks a shortlist, and only that
   gets the exact one.
4. Score. The two become one number from 0 to 1 (scoring.py).

An embedder that makes no vectors, such as TF-IDF, compares the query with the passages of the
decisions that share the most words with it.

The store is the only truth. The index holds no text, and can be built again at any time. Projects
and stand-ins are filtered before the shortlist, so what may not be found never takes a place on it.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, bindparam, func, select

from ...models.protocols import Embedder
from ..schema.tables import decisions
from ..store.base import Store
from .scoring import best, score
from .signs import Floats
from .terms import coverage
from .vectors import Embeddings, starts_of, stored_passages

SHORTLIST = 1000
"""Of more decisions than this, only so many are scored: those that a rough score puts first."""
COMPARED = 200
"""With no vectors, only so many decisions are compared: those that share the most words."""
_ROW = np.dtype(
    [("number", "i8"), ("project", "i4"), ("stand_in", "?"), ("shared", "?"), ("stored", "?")]
)
_row = decisions.c
_ADDED = (
    select(_row.number, _row.project, _row.stand_in, _row.shared, _row.id)
    .where(_row.number > bindparam("last"))
    .order_by(_row.number)
)
_COUNT = select(func.count()).select_from(decisions)

Places = NDArray[np.intp]
_Scored = tuple[str, Places, Floats]
"""A text, the rows that are worth scoring for it, and their scores."""


class Hit(NamedTuple):
    decision_id: str
    score: float


class Index:
    """A copy of the decisions' vectors, brought up to date before each search. It holds no text."""

    def __init__(self, store: Store, embedder: Callable[[], Embedder]) -> None:
        self._store = store
        self._embedder = embedder
        self._lock = Lock()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._generation = self._store.generation
        # In order of number. A removed decision keeps its row, so that nothing need be moved.
        self._rows: NDArray[Any] = np.empty(0, _ROW)
        self._ids: list[str] = []
        self._places: dict[str, int] = {}
        self._projects: dict[str | None, int] = {}
        self._held: Embeddings | None = None

    def nearest(
        self,
        texts: Sequence[str],
        limit: int,
        *,
        stand_ins: bool,
        projects: Collection[str | None] | None,
        shared: bool = False,
    ) -> dict[str, list[Hit]]:
        """For each text, best first, and of equals the last stored.

        With no `projects`, they are of every project. `shared` adds those that advise every
        project. A decision's id, which is its run's, finds that decision alone.
        """
        with self._lock:
            with self._store.reading() as db:
                self._catch_up(db)
                self._note_removals(db)
                among = self._among(stand_ins, projects, shared)
                if limit <= 0 or not len(among):
                    return {text: [] for text in texts}
                found = {t: [Hit(t, 1)] for t in texts if self._places.get(t, -1) in among}
                words = {text: self._words(db, text) for text in texts if text not in found}
            for text, places, scores in self._scores(words, among) if words else ():
                # Rounded, so that the same question scores 1 and equal ones tie.
                rounded = scores.astype(np.float64).round(5)
                top: list[int] = best(rounded, limit).tolist()
                found[text] = [Hit(self._ids[places[at]], float(rounded[at])) for at in top]
            return found

    def embed_more(self) -> tuple[int, int]:
        """Embed one more batch. Returns how many decisions are done, and how many there are."""
        with self._lock:
            with self._store.reading() as db:
                self._catch_up(db)
            total = len(self._rows)
            held = self._embeddings(batches=1) if total else None
            return held.filled if held else total, total

    def questions(self, numbers: Sequence[int]) -> Floats | None:
        """The vectors of these decisions' questions, if the embedder makes any."""
        with self._lock:
            with self._store.reading() as db:
                self._catch_up(db)
            if (held := self._embeddings()) is None:
                return None
            places = np.searchsorted(self._rows["number"], numbers)
            return held.questions(places.clip(max=held.filled - 1).tolist())

    def _catch_up(self, db: Connection) -> None:
        if self._generation != self._store.generation:
            self._start_afresh()
        last = int(self._rows["number"][-1]) if len(self._rows) else 0
        if added := db.execute(_ADDED, {"last": last}).all():
            codes = self._projects
            new = [
                (number, codes.setdefault(project, len(codes)), stand_in, shared, True)
                for number, project, stand_in, shared, _ in added
            ]
            self._rows = np.concatenate([self._rows, np.array(new, _ROW)])
            self._places |= {row.id: at for at, row in enumerate(added, len(self._ids))}
            self._ids += [row.id for row in added]

    def _note_removals(self, db: Connection) -> None:
        """Counting takes milliseconds in a large store, so only a ranking waits for it."""
        if np.count_nonzero(self._rows["stored"]) != db.scalar(_COUNT):
            stored = db.scalars(select(_row.number)).all()
            self._rows["stored"] = np.isin(self._rows["number"], stored)

    def _words(self, db: Connection, text: str) -> Floats:
        """How much of the text's wording each row holds."""
        stored = self._rows["stored"]
        words = np.zeros(len(stored), np.float32)
        words[stored] = coverage(db, text, self._rows["number"][stored])
        return words

    def _among(
        self, stand_ins: bool, projects: Collection[str | None] | None, shared: bool
    ) -> Places:
        """The rows that may be found, the last stored first."""
        rows = self._rows
        wanted = rows["stored"] & (stand_ins | ~rows["stand_in"])
        if projects is not None:
            own = np.isin(rows["project"], [self._projects.get(p, -1) for p in projects])
            wanted &= own | (rows["shared"] & shared)
        return np.flatnonzero(wanted)[::-1]

    def _embeddings(self, batches: int = -1) -> Embeddings | None:
        """Those of today's embedder, if it makes any, filled as far as so many batches go."""
        embedder = self._embedder()
        if self._held is None or self._held.embedder.name != embedder.name:
            probe = embedder.embed(["moot"])
            self._held = None if probe is None else Embeddings(self._store, embedder, probe.size)
        if self._held:
            self._held.fill(self._rows["number"], batches)
        return self._held

    def _scores(self, words: Mapping[str, Floats], among: Places) -> Iterator[_Scored]:
        """`words` has the texts, each with how much of its wording each row holds."""
        held = self._embeddings()
        if held is None or (queries := held.embedder.embed(list(words))) is None:
            yield from self._scores_without_vectors(words, among)
            return
        for (text, shared), query in zip(words.items(), queries, strict=True):
            places = among
            if len(among) > SHORTLIST:
                places = _shortlist(among, score(held.rough_cosines(query), shared), SHORTLIST)
            yield text, places, score(held.cosines(query, places.tolist()), shared[places])

    def _scores_without_vectors(
        self, words: Mapping[str, Floats], among: Places
    ) -> Iterator[_Scored]:
        """Reading the passages is most of the work, so it is done once for all the texts."""
        shortlists = [_shortlist(among, shared, COMPARED) for shared in words.values()]
        places = among[np.isin(among, np.concatenate(shortlists))]
        numbers: list[int] = self._rows["number"][places].tolist()
        stored = stored_passages(self._store, numbers)
        passages = [stored.get(number, [""]) for number in numbers]
        cosines = self._embedder().compare(list(words), [each for own in passages for each in own])
        nearest = np.maximum.reduceat(cosines, starts_of(map(len, passages)), axis=1)
        for (text, shared), meaning in zip(words.items(), nearest, strict=True):
            yield text, places, score(meaning, shared[places])


def _shortlist(among: Places, scores: Floats, count: int) -> Places:
    """So many of these rows, those that score highest, in the order given."""
    return among[np.sort(best(scores[among], count))]
