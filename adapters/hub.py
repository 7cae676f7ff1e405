"""Downloads models from the Hugging Face Hub, once."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..models.base import clip, one_line
from ..models.errors import MootError

REACH_SECONDS = 5


class DownloadError(MootError):
    """A model is not in the cache and cannot be downloaded."""


def silence_telemetry() -> None:
    """Call before importing a model library: each reads its switch as it is imported."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def fetch(repo: str, patterns: Sequence[str], revision: str | None = None) -> Path:
    """The folder that holds the files of `repo` that match `patterns`, or DownloadError.

    It blocks. Files already in the cache cost no request, and no stored token is ever sent.
    """
    silence_telemetry()
    try:
        return _cached(repo, patterns, revision) or _download(repo, patterns, revision)
    # The hub's client lets errors of its HTTP and storage libraries through, with no common base.
    except Exception as error:
        cause = clip(one_line(str(error)), 200) or type(error).__name__
        raise DownloadError(
            f"Cannot download {repo} from the Hugging Face Hub ({cause}). "
            "Check the model's name, the network and the free disk space."
        ) from error


def _cached(repo: str, patterns: Sequence[str], revision: str | None) -> Path | None:
    import huggingface_hub as hub
    from huggingface_hub.errors import CachedRepoTreeNotFoundError, LocalEntryNotFoundError

    try:
        folder = _snapshot(repo, patterns, revision, offline=True)
        if not all(any(folder.glob(pattern)) for pattern in patterns):
            # Only the repository's listing tells a file that it lacks from one never downloaded.
            hub.get_cached_repo_tree(repo, revision=revision)
    except (LocalEntryNotFoundError, CachedRepoTreeNotFoundError):
        return None
    return folder


def _download(repo: str, patterns: Sequence[str], revision: str | None) -> Path:
    import huggingface_hub as hub
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()  # They would draw over moot's own progress.
    # The download's own first request has no timeout, and would hang on a silent network.
    hub.model_info(repo, timeout=REACH_SECONDS, token=False)
    return _snapshot(repo, patterns, revision, offline=False)


def _snapshot(repo: str, patterns: Sequence[str], revision: str | None, *, offline: bool) -> Path:
    import huggingface_hub as hub

    return Path(
        hub.snapshot_download(  # pyright: ignore[reportUnknownMemberType]
            repo,
            revision=revision,
            allow_patterns=list(patterns),
            local_files_only=offline,
            token=False,
        )
    )
