"""A rough cosine from the signs of vectors, which reads an eighth of their bytes."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Codes = NDArray[np.int8]
"""Vectors with a byte for each number."""
Signs = NDArray[np.uint64]


def signs_of(vectors: Codes) -> Signs:
    """A bit for each number. The words come first, since numpy is slow along a short last axis."""
    padding = [(0, 0)] * (vectors.ndim - 1) + [(0, -vectors.shape[-1] % 64)]
    words = np.packbits(np.pad(vectors > 0, padding), axis=-1).view(np.uint64)
    return np.moveaxis(words, -1, 0)


def rough_cosines(signs: Signs, starts: NDArray[np.intp], query: Codes) -> Floats:
    """The best of each group of vectors, given where the groups start.

    The share of the signs that differ is about the angle's share of a half turn.
    """
    differing = np.zeros(signs.shape[1], np.uint16)
    for word, own in zip(signs, signs_of(query), strict=True):
        differing += np.bitwise_count(word ^ own)
    return np.cos(np.minimum.reduceat(differing, starts) * np.float32(np.pi / len(query)))
