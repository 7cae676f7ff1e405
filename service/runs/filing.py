"""Files a finished run: its transcript and its decision. Neither may cost the verdict."""

import logging
import re
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from ...decision_graph.memory import SqlMemory
from ...deliberation.procedures import procedure_of
from ...deliberation.runtime.run import Run
from ...models.errors import ClaimLost, StoreError
from ...models.journal import keys
from ...models.journal.events import Ended, Exported, Remembered
from ..config.settings import Settings
from ..decisions.indexing import link_each
from ..whole_files import write_private
from .folders import write_folder

log = logging.getLogger(__name__)


def write_files(run: Run, ending: Ended, settings: Settings) -> None:
    asked = run.history.started.export
    with _at_worst_a_warning(run, keys.FILED_TRANSCRIPT, "The transcript was not written."):
        if files := procedure_of(run.history).files(run.history, ending):
            write_folder(run, files, settings, keys.FILED_FOLDER)
        elif settings.config.storage.auto_export if asked is None else asked:
            _export(run, ending, settings.transcripts_dir)


async def remember(run: Run, ending: Ended, memory: SqlMemory, settings: Settings) -> None:
    """Waits for the store, however long that takes."""
    if ending.status not in ("complete", "partial"):
        return
    with _at_worst_a_warning(run, keys.FILED_DECISION, "The decision was not stored."):
        if decision := procedure_of(run.history).decision(run.history):
            against = await run.backlog.then(lambda: memory.remember(decision))
            remembered = Remembered(decision_id=decision.id, contradicts=tuple(against))
            run.record(remembered, key=keys.FILED_DECISION)
    if remembered := run.history.get(keys.FILED_DECISION, Remembered):
        if remembered.contradicts and run.history.latest(Exported):
            write_files(run, ending, settings)  # Again, now that they have this warning to give.
        with _at_worst_a_warning(run, keys.FILED, "The decision was not linked to similar ones."):
            await link_each(memory, [remembered.decision_id])


@contextmanager
def _at_worst_a_warning(run: Run, key: str, loss: str) -> Generator[None]:
    try:
        yield
    except ClaimLost:
        raise
    except StoreError as error:
        run.warn(key, f"{loss} {error}")
    except Exception as error:
        log.exception("Run %s could not be filed", run.id)
        run.warn(key, f"{loss} moot itself failed ({type(error).__name__}). Its log says more.")


def _export(run: Run, ending: Ended, folder: Path) -> None:
    words = re.findall(r"[a-z0-9]+", run.history.started.title.lower())
    path = folder / f"{'-'.join([run.id, *words])[:80].rstrip('-')}.md"
    try:
        write_private(path, procedure_of(run.history).transcript(run.history, ending))
    except OSError as error:
        run.warn(
            keys.FILED_TRANSCRIPT,
            f"The transcript could not be written to {folder}: {error.strerror}. "
            "Check storage.transcripts_dir. read_run_file and `moot show` can still give it.",
        )
    else:
        run.record(Exported(path=str(path)), key=keys.FILED_TRANSCRIPT)
