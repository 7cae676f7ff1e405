"""How a decision's meaning and words become its score, from 0 to 1."""

import numpy as np
from numpy.typing import NDArray

from .signs import Floats

REASONS_WEIGHT = 0.9
"""A likeness to the reasons counts for a little less than one to the question."""
WORDS_WEIGHT = 0.7
"""The score of a decision that holds every word of a query, and is otherwise unlike it."""
MOST_TYPICAL = 0.2
"""So only close calls change, and none where all the decisions share one topic."""


def meaning_of(cosines: Floats) -> Floats:
    """From each decision's cosine with its question, and with its reasons."""
    return np.maximum(cosines[:, 0], REASONS_WEIGHT * cosines[:, 1])


def score(meaning: Floats, words: Floats) -> Floats:
    """The cosine, raised towards 1 where a decision holds most of the query's words.

    The square keeps a few shared words from lifting a poor match over the threshold.
    """
    return (1 - (1 - meaning.clip(0, 1)) * (1 - WORDS_WEIGHT * words**2)).astype(np.float32)


def against_crowding(meaning: Floats, words: Floats, questions: Floats) -> Floats:
    """As `score`, but a question like many others is near to most queries, and so gives way.

    Each distance from 1 is stretched by the question's mean cosine with all of them. The winner's
    stretch is then taken back, so no score rises, and none falls below what its words earn.
    """
    typical: Floats = np.einsum("dn,n->d", questions, questions.mean(axis=0))
    stretch = 1 + typical.clip(0, MOST_TYPICAL)
    stretch /= stretch[((1 - score(meaning, words)) * stretch).argmin()]
    return score(1 - (1 - meaning) * stretch.clip(min=1), words)


def best(scores: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    """The places of the highest scores, highest first, and of equals the earliest."""
    count = min(count, len(scores))
    close = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return close[np.argsort(-scores[close], kind="stable")[:count]]
