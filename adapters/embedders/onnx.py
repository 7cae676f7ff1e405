"""A mean-pooled sentence model on ONNX Runtime, which needs no torch."""

# pyright: reportMissingTypeStubs=false, reportUnknownMemberType=false

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, cast

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from ..hub import fetch
from .dense import CHUNK_TOKENS, DenseEmbedder, Floats, model_name

WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")


class OnnxEmbedder(DenseEmbedder):
    def __init__(self, source: Path | str, notice: str | None = None) -> None:
        folder, weights = _locate(source)
        self._tokenizer: Any = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(CHUNK_TOKENS)
        options = cast(Any, onnxruntime).SessionOptions()
        # One short chunk at a time gains little from threads, which spin while they wait.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session: Any = onnxruntime.InferenceSession(
            weights, options, providers=["CPUExecutionProvider"]
        )
        self._inputs: list[str] = [node.name for node in self._session.get_inputs()]
        super().__init__(model_name("onnx", source, [weights]), notice)

    def _vocabulary(self) -> Iterable[str]:
        return self._tokenizer.get_vocab()

    def _chunks(self, text: str) -> Iterator[tuple[Floats, int]]:
        first = self._tokenizer.encode(text)
        # Never batched: an int8 model scales by the whole batch, so neighbours would move a vector.
        for chunk in (first, *first.overflowing):
            known = {
                "input_ids": chunk.ids,
                "attention_mask": chunk.attention_mask,
                "token_type_ids": chunk.type_ids,
            }
            feed = {name: np.array([known[name]], dtype=np.int64) for name in self._inputs}
            tokens = self._session.run(None, feed)[0][0]
            yield tokens.mean(axis=0), len(tokens)


def _locate(source: Path | str) -> tuple[Path, Path]:
    for name in WEIGHTS:
        if isinstance(source, Path):
            folder = source
        else:
            folder = fetch(
                source if "/" in source else f"Xenova/{source}", ["tokenizer.json", name]
            )
        if (folder / name).is_file():
            return folder, folder / name
    raise FileNotFoundError(
        "it has no model.onnx. Name an ONNX export in embedding.model, "
        "or set embedding.backend to sentence-transformers."
    )
