"""A run's folder. It is a copy of what the journal renders, and only answers.md is read back."""

from contextlib import suppress
from pathlib import Path

from ...models.journal.events import Answered, Exported
from ...models.journal.history import History
from ..config.settings import Settings


def clear_folder(history: History, settings: Settings) -> None:
    """As a run goes on, remove what said that it had stopped, paused or finished."""
    for exported in history.current(Exported):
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
