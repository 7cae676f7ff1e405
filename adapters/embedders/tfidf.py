"""Similarity by shared words, which needs no model."""

# pyright: reportMissingTypeStubs=false

import re
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from sklearn.feature_extraction import text as sklearn_text

from ...models.wording.languages import FOREIGN_FILLER, spaced
from .dense import Floats, cosines
from .text import bounded

_WORD = re.compile(r"\w+[+#]*")
_NEGATIONS = {"no", "not", "never", "nor", "cannot", "without", "against"}
_FILLER = (FOREIGN_FILLER | sklearn_text.ENGLISH_STOP_WORDS) - _NEGATIONS


class TfidfEmbedder:
    name = "tfidf"

    def __init__(self, notice: str | None = None) -> None:
        self.notice = notice

    def embed(self, texts: Sequence[str]) -> None:
        """The weights depend on the texts being compared, so no vector can be kept."""

    def compare(self, left: Sequence[str], right: Sequence[str]) -> Floats:
        if not left or not right:
            return np.zeros((len(left), len(right)), dtype=np.float32)
        vectorizer = cast(Any, sklearn_text).TfidfVectorizer(analyzer=_terms, sublinear_tf=True)
        vectors = vectorizer.fit_transform([*left, *right])
        products = vectors[: len(left)] @ vectors[len(left) :].T
        return cosines(products.toarray().astype(np.float32))


def _terms(text: str) -> list[str]:
    """Never empty, so that even a text with no words is like itself."""
    text = bounded(text).casefold()
    words = _WORD.findall(spaced(text))
    return [word for word in words if word not in _FILLER] or words or [text]
