"""Builds the embedder that the config asks for, or the nearest that can be had."""

from pathlib import Path

from ...models.base import clip, one_line, user_path
from ...models.config import Embedding
from ...models.protocols import Embedder
from ..hub import silence_telemetry


def load_embedder(config: Embedding, beside: Path | None = None) -> Embedder:
    """Load, and download if need be. It blocks, and falls back with a `notice` rather than fail.

    `beside` is the config file's folder, where a relative `model` folder is looked for.
    """
    silence_telemetry()
    notice = None
    if config.backend != "tfidf":
        try:
            return _load_model(config, beside)
        # Whatever a runtime makes of a model's files, the debate can go on without them.
        except Exception as error:
            notice = (
                "Similarity is measured by shared words (TF-IDF), not by meaning, because the "
                f"embedding model {config.model} did not load: {clip(one_line(str(error)), 400)}"
            )
    from .tfidf import TfidfEmbedder

    return TfidfEmbedder(notice)


def _load_model(config: Embedding, beside: Path | None) -> Embedder:
    source = _source(config.model.strip(), beside)
    notice = None
    if config.backend == "sentence-transformers":
        try:
            from .sentence import SentenceEmbedder
        except ImportError:
            notice = (
                "Similarity is measured through ONNX, because sentence-transformers cannot be "
                "imported. Install moot with its sentence-transformers extra."
            )
        else:
            return SentenceEmbedder(source)
    from .onnx import OnnxEmbedder

    return OnnxEmbedder(source, notice)


def _source(model: str, beside: Path | None) -> Path | str:
    """A local folder, or a name on the hub. The current folder is never looked in."""
    path = user_path(model)
    folder = beside.absolute() / path if beside else path
    if folder.is_absolute() and folder.is_dir():
        return folder
    if path.is_absolute() or model.startswith("."):
        raise FileNotFoundError(f"there is no folder {folder}. Correct embedding.model.")
    return model
