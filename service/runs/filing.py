"""Writes a finished run's transcript and stores its decision. A failure is only a warning."""

import logging
import re
from collections.abc import Generator
from contextlib import contextmanager

from ...decision_graph.cited_files import cited_files
from ...decision_graph.memory import SqlMemory
from ...deliberation.procedures import procedure_of
from ...deliberation.runtime.run import Run
from ...models.errors import ClaimLost, StoreError
from ...models.journal import keys
from ...models.journal.events import Ended, Exported, Remembered
from ..config.settings import Settings
from ..decisions.indexing import link_each
from ..whole_files import write_private

log = logging.getLogger(__name__)


def write_files(run: Run, ending: Ended, settings: Settings) -> None:
    """Writes the run's folder if it has one, or else its transcript if that is wanted."""
    history, procedure = run.history, procedure_of(run.history)
    asked = history.started.export
    with _at_worst_a_warning(run, keys.FILED_TRANSCRIPT, "The transcript was not written."):
        if files := procedure.files(history, ending):
            key, folder, names = keys.FILED_FOLDER, settings.runs_dir / run.id, tuple(files)
            what, advice = "run's files", "runs_dir. read_run_file can still give them"
        elif settings.config.storage.auto_export if asked is None else asked:
            key, folder, names = keys.FILED_TRANSCRIPT, settings.transcripts_dir, ()
            what = "transcript"
            advice = "transcripts_dir. read_run_file and `moot show` can still give it"
            files = {_file_name(run): procedure.transcript(history, ending)}
        else:
            return
        try:
            for name, text in files.items():
                write_private(folder / name, text)
        except OSError as error:
            loss = f"The {what} could not be written to {folder}: {error.strerror}."
            run.warn(key, f"{loss} Check storage.{advice}.")
        else:
            run.record(Exported(path=str(folder / next(iter(files))), files=names), key=key)


async def remember(run: Run, ending: Ended, memory: SqlMemory, settings: Settings) -> None:
    """Stores the run's decision, if it has one. It waits for the store however long that takes."""
    if ending.status not in ("complete", "partial"):
        return
    with _at_worst_a_warning(run, keys.FILED_DECISION, "The decision was not stored."):
        if decision := procedure_of(run.history).decision(run.history):
            entries = [entry.model_dump(mode="json") for entry in run.history.entries]
            decision = decision.model_copy(update={"files": cited_files(entries)})
            against = await run.backlog.then(lambda: memory.remember(decision))
            remembered = Remembered(decision_id=decision.id, contradicts=tuple(against))
            run.record(remembered, key=keys.FILED_DECISION)
    if remembered := run.history.get(keys.FILED_DECISION, Remembered):
        if remembered.contradicts and run.history.latest(Exported):
            write_files(run, ending, settings)  # Again, so that they name the contradiction.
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


def _file_name(run: Run) -> str:
    words = re.findall(r"[a-z0-9]+", run.history.started.title.lower())
    return f"{'-'.join([run.id, *words])[:80].rstrip('-')}.md"
