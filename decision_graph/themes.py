"""Finds the themes that recur among decisions."""

# pyright: reportMissingTypeStubs=false

from collections.abc import Collection, Sequence
from typing import Any, cast, get_args

import numpy as np
from sklearn import cluster
from sklearn.feature_extraction import text as sklearn_text
from sqlalchemy import select

from ..models.decision import PlanOutcome
from .memory import SqlMemory
from .schema.tables import decisions
from .search.terms import FILLER

SAMPLE = 2000
"""So many are clustered. The rest join the nearest theme, so that no table is all pairs."""
LIKENESS = {"meaning": 0.4, "words": 0.15}
"""The least mean cosine within a theme."""
LISTED = 10
_QUESTION_CHARS = 500
_UNCOUNTED = (None, "no_quorum", "open", *get_args(PlanOutcome))
_STOP_WORDS = sorted(FILLER | sklearn_text.ENGLISH_STOP_WORDS)


def themes(
    memory: SqlMemory, project: str | None, among: Collection[str] | None, limit: int
) -> tuple[list[dict[str, Any]], int]:
    """The largest themes, and how many decisions were looked at. Stand-ins' are left out."""
    rows = _rows(memory, project, among)
    if len(rows) < 2:
        return [], len(rows)
    vectorizer = cast(Any, sklearn_text).TfidfVectorizer(
        stop_words=_STOP_WORDS, token_pattern=r"\b[^\W\d_]\w+", max_features=5000, dtype=np.float32
    )
    try:
        terms = vectorizer.fit_transform(row.question[:_QUESTION_CHARS] for row in rows)
    except ValueError:  # No question has a word to name a theme by.
        return [], len(rows)
    names: Any = vectorizer.get_feature_names_out()
    meanings = memory.index.questions([row.number for row in rows])
    groups = _group(terms, "words") if meanings is None else _group(meanings, "meaning")
    found: list[dict[str, Any]] = []
    for members in sorted(groups, key=len, reverse=True)[:limit]:
        weights = np.asarray(terms[members].sum(axis=0)).ravel()
        top = np.argsort(-weights, kind="stable")[:4]
        words = [str(names[at]) for at in top if weights[at] > weights[top[0]] / 4]
        found.append(_theme(words, [rows[at] for at in members]))
    return found, len(rows)


def _rows(memory: SqlMemory, project: str | None, among: Collection[str] | None) -> Sequence[Any]:
    column = decisions.c
    query = select(
        column.number,
        column.id,
        column.question,
        column.body["outcome"].as_string().label("outcome"),
        column.body[("dissent", 0, "option")].as_string().label("dissent"),
    ).where(~column.stand_in)
    if project:
        query = query.where(column.project.in_(memory.kin(project)))
    if among is not None:
        query = query.where(column.id.in_(among))
    with memory.store.reading() as db:
        return db.execute(query.order_by(column.number.desc())).all()


def _group(vectors: Any, kind: str) -> list[list[int]]:
    total, least = vectors.shape[0], LIKENESS[kind]
    picked = np.sort(np.random.default_rng(0).permutation(total)[:SAMPLE])
    sample = vectors[picked].toarray() if kind == "words" else vectors[picked]
    clustering = cast(Any, cluster).AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=1 - least
    )
    labels = clustering.fit_predict((1 - sample @ sample.T).clip(0))
    recurring = np.flatnonzero(np.bincount(labels) > 1)
    theme = np.full(total, -1)
    if total > SAMPLE and len(recurring):
        # Not normalised: a product with the mean is the mean cosine with the theme's members.
        centres = np.array([sample[labels == label].mean(axis=0) for label in recurring])
        for start in range(0, total, SAMPLE):
            likeness = vectors[start : start + SAMPLE] @ centres.T
            nearest = recurring[likeness.argmax(axis=1)]
            theme[start : start + SAMPLE] = np.where(likeness.max(axis=1) >= least, nearest, -1)
    theme[picked] = labels
    return [np.flatnonzero(theme == label).tolist() for label in recurring]


def _theme(words: list[str], members: Sequence[Any]) -> dict[str, Any]:
    counted = [row for row in members if row.outcome not in _UNCOUNTED]
    split = sum(row.dissent is not None or row.outcome == "tie" for row in counted)
    return {
        "words": words,
        "count": len(members),
        "split": {"count": split, "of": len(counted)},
        "decisions": [{"id": row.id, "question": row.question} for row in members[:LISTED]],
    }
