"""What the neural back ends share: a text's vector is the mean of its chunks', by length."""

import hashlib
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .text import bounded
from .unread import Reader, spelling

CHUNK_TOKENS = 256
KEPT_VECTORS = 128
"""Each round is compared with the one before, and a question is searched for and then stored."""
THREADS = min(os.cpu_count() or 1, 4)

Floats = NDArray[np.float32]


class DenseEmbedder(ABC):
    def __init__(self, name: str, notice: str | None = None) -> None:
        self.name = name
        self.notice = notice
        self._kept = lru_cache(KEPT_VECTORS)(self._vector)
        self._reader = Reader(self._vocabulary)
        # A model that loads but cannot run fails here, while there is still a fallback.
        self._width = len(self._meaning("moot"))

    @abstractmethod
    def _chunks(self, text: str) -> Iterator[tuple[Floats, int]]:
        """The vector and token count of each chunk. Even a blank text has one."""

    @abstractmethod
    def _vocabulary(self) -> Iterable[str]: ...

    def embed(self, texts: Sequence[str]) -> Floats:
        texts = [bounded(text) for text in texts]
        distinct = sorted(set(texts), key=len, reverse=True)
        with ThreadPoolExecutor(THREADS) as pool:
            made = pool.map(self._kept, distinct) if distinct[1:] else map(self._kept, distinct)
            vectors = dict(zip(distinct, made, strict=True))
        rows = np.array([vectors[text] for text in texts], dtype=np.float32)
        return rows.reshape(len(texts), self._width)

    def compare(self, left: Sequence[str], right: Sequence[str]) -> Floats:
        vectors = self.embed([*left, *right])
        return cosines(vectors[: len(left)] @ vectors[len(left) :].T)

    def _vector(self, text: str) -> Floats:
        read, unread, share = self._reader.part(text)
        # The hashes of a few runs can cancel out, and leave nothing to go by.
        if not unread or not (spelled := spelling(unread, self._width)).any():
            return self._meaning(text)
        if share == 1:
            return _unit(spelled)
        return _unit(share**0.5 * _unit(spelled) + (1 - share) ** 0.5 * self._meaning(read))

    def _meaning(self, text: str) -> Floats:
        weighted = [_unit(vector) * tokens for vector, tokens in self._chunks(text)]
        return _unit(np.sum(weighted, axis=0))


def cosines(products: Floats) -> Floats:
    """Without rounding error, so that identical texts meet a threshold of 1."""
    return np.where(products > 1 - 1e-5, np.float32(1), products)


def model_name(backend: str, source: Path | str, weights: Iterable[Path]) -> str:
    """A name that changes with the weights, as those of a folder or a repository may."""
    digest = hashlib.sha256()
    for path in sorted(weights):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"{backend}:{Path(source).name}@{digest.hexdigest()[:8]}"


def _unit(vector: Floats) -> Floats:
    return (vector / np.linalg.norm(vector)).astype(np.float32)
