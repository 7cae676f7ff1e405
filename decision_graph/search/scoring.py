"""How a decision's meaning and words become its score, from 0 to 1.

Either can find a decision, and each closes a share of the distance from 1 that the other leaves.
The result is then stretched, so that 0.6 is where a decision begins to be relevant. The two
constants were chosen on half of the queries of `benchmarks/memory.py adrs`.
"""

import numpy as np
from numpy.typing import NDArray

from .signs import Floats

WORDS_WEIGHT = 0.45
"""The likeness of a decision that holds every word of a query, and is otherwise unlike it."""
RELEVANT = 0.44
"""The likeness that scores 0.6, which is the default threshold."""


def score(meaning: Floats, words: Floats) -> Floats:
    """From the cosine of each decision's best passage, and its share of the query's words."""
    likeness = 1 - (1 - meaning.clip(0, 1)) * (1 - WORDS_WEIGHT * words)
    return np.interp(likeness, [0, RELEVANT, 1], [0, 0.6, 1]).astype(np.float32)


def best(scores: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    """The places of the highest scores, highest first, and of equals the earliest."""
    count = min(count, len(scores))
    close = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return close[np.argsort(-scores[close], kind="stable")[:count]]
