"""Any sentence-transformers model, with its own pooling. Needs the extra of that name."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from threading import Lock
from typing import Any

from ..hub import fetch
from .dense import CHUNK_TOKENS, DenseEmbedder, Floats, model_name

# By name, so that type checking does not need torch installed.
_library: Any = import_module("sentence_transformers")

# No pickled weights and no code: a model's repository runs nothing here.
FILES = ("*.json", "*.txt", "*.model", "*.safetensors")


class SentenceEmbedder(DenseEmbedder):
    def __init__(self, source: Path | str) -> None:
        if isinstance(source, Path):
            folder = source
        else:
            folder = fetch(source if "/" in source else f"sentence-transformers/{source}", FILES)
        self._model = _library.SentenceTransformer(
            str(folder), device="cpu", local_files_only=True, token=False
        )
        window = min(CHUNK_TOKENS, self._model.max_seq_length or CHUNK_TOKENS)
        self._chunk_tokens: int = window - self._model.tokenizer.num_special_tokens_to_add()
        # Each call changes the tokenizer's truncation settings.
        self._lock = Lock()
        super().__init__(model_name("sentence-transformers", source, folder.rglob("*.safetensors")))

    def _vocabulary(self) -> Iterable[str]:
        with self._lock:
            return self._model.tokenizer.get_vocab()

    def _chunks(self, text: str) -> Iterator[tuple[Floats, int]]:
        with self._lock:
            spans = self._model.tokenizer(
                text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
            )["offset_mapping"]
            chunks = [
                spans[at : at + self._chunk_tokens]
                for at in range(0, len(spans), self._chunk_tokens)
            ]
            pieces = [text[chunk[0][0] : chunk[-1][1]] for chunk in chunks] or [""]
            vectors = self._model.encode(pieces, batch_size=1, show_progress_bar=False)
        return zip(vectors, [len(chunk) for chunk in chunks] or [1], strict=True)
