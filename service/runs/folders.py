"""A run's folder. It is a copy of what the journal renders, and only answers.md is read back."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ...deliberation.runtime.run import Run
from ...models.journal.events import Answered, Exported
from ...models.journal.history import History
from ..config.settings import Settings
from ..whole_files import write_private


def write_folder(run: Run, files: Mapping[str, str], settings: Settings, key: str) -> None:
    folder = settings.runs_dir / run.id
    try:
        for name, text in files.items():
            write_private(folder / name, text)
    except OSError as error:
        run.warn(
            key,
            f"The run's files could not be written to {folder}: {error.strerror}. "
            "Check storage.runs_dir. read_run_file can still give them.",
        )
    else:
        run.record(Exported(path=str(folder / next(iter(files))), files=tuple(files)), key=key)


def clear_folder(history: History, settings: Settings) -> None:
    """As a run goes on, remove what said that it had stopped, paused or finished."""
    for exported in history.standing(Exported):
        for name in exported.files[1:]:
            with suppress(OSError):
                (settings.runs_dir / history.run_id / name).unlink()


def answers_file(run_id: str, settings: Settings) -> Path | None:
    return next((settings.runs_dir / run_id).glob("[aA][nN][sS][wW][eE][rR][sS].[mM][dD]"), None)


def retire_answers(history: History, settings: Settings) -> None:
    """So that it cannot be taken for the answer to the next pause."""
    if file := answers_file(history.run_id, settings):
        with suppress(OSError):
            file.replace(file.with_name(f"answers-{len(history.ever(Answered))}.md"))
