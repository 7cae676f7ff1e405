"""How much of a query's wording each decision holds."""

import math
import re

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from ...models.wording.languages import FILLER, spaced
from ..schema.full_text import words_of
from .signs import Floats

MOST_TERMS = 32
COMMON = 3000
"""A term that this many decisions hold tells none of them apart, and is left to the embeddings."""
_TERM = re.compile(r"[^\W_]+(?:[-_./:]+[^\W_]+)*")


def coverage(db: Connection, text: str, numbers: NDArray[np.int64]) -> Floats:
    """From 0 to 1, for each of the stored decisions' `numbers`, which are in order.

    A term weighs the square of its rarity, as it does in a product of TF-IDF vectors.
    """
    terms = {term.casefold(): term for term in _TERM.findall(spaced(text))}
    telling = [term for key, term in terms.items() if key not in FILLER] or list(terms.values())
    held, whole = np.zeros(len(numbers), np.float32), 0
    for term in telling[:MOST_TERMS]:
        if (holders := words_of(db).numbers_with(db, term, COMMON)) is not None:
            weight = round(100 * math.log(1 + len(numbers) / max(len(holders), 1)) ** 2)
            held[np.searchsorted(numbers, holders)] += weight
            whole += weight
    return held / np.float32(max(whole, 1))
