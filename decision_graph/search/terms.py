"""How much of a query's wording each decision holds."""

import math
import re

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from ..store.full_text import words_of
from .signs import Floats

MOST_TERMS = 32
COMMON = 3000
"""A term that this many decisions hold tells none of them apart, and is left to the embeddings."""
IDENTIFIER_WEIGHT = 25

FILLER = frozenset(
    """a about after all am an and any are as at be been best better between but by can choose
    could decide decided decision did do does for from get had has have how i if in into is it its
    make me my need of on or our s shall should so some t than that the their them then there these
    they this to us use used using versus vs want was way we were what when where whether which who
    why will with would you your d ll m re ve don doesn isn""".split()  # noqa: SIM905
)
_TERM = re.compile(r"[^\W_]+(?:[-_./:]+[^\W_]+)*")
# max_conn, ERR-4471, retryBudget or pool.size, but not S3, OAuth2 or macOS, which are topics.
_IDENTIFIER = re.compile(r".*_|[A-Za-z].*\d{3}|[a-z]{3,}[A-Z.][a-z]{4}|(?:[A-Z][a-z]+){3}")


def coverage(db: Connection, text: str, numbers: NDArray[np.int64]) -> Floats:
    """From 0 to 1, for each of the stored decisions' `numbers`, which are in order.

    Rare terms weigh more, and identifiers most.
    """
    terms = {term.casefold(): term for term in _TERM.findall(text)}
    telling = [term for key, term in terms.items() if key not in FILLER] or list(terms.values())
    held, whole = np.zeros(len(numbers), np.float32), 0
    for term in telling[:MOST_TERMS]:
        if (holders := words_of(db).numbers_with(db, term, COMMON)) is not None:
            rarity = round(100 * math.log(1 + len(numbers) / max(len(holders), 1)))
            weight = rarity * (IDENTIFIER_WEIGHT if _IDENTIFIER.match(term) else 1)
            held[np.searchsorted(numbers, holders)] += weight
            whole += weight
    return held / np.float32(max(whole, 1))
