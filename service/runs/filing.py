"""Files a finished run: its transcript and its decision. Neither may cost the verdict."""

import re

from ...deliberation.procedures import procedure_of
from ...deliberation.runtime.run import Run
from ...models.errors import StoreError
from ...models.journal import keys
from ...models.journal.events import Ended, Exported, Remembered
from ..decisions.indexing import link_all
from ..wiring import Parts
from .folders import write_folder


async def file_run(run: Run, ending: Ended, parts: Parts) -> None:
    asked = run.history.started.export
    if files := procedure_of(run.history).files(run.history, ending):
        write_folder(run, files, parts.settings, keys.FILED_FOLDER)
    elif parts.settings.config.storage.auto_export if asked is None else asked:
        _export(run, ending, parts)
    if ending.status in ("complete", "partial"):
        await _remember(run, ending, parts)


def _export(run: Run, ending: Ended, parts: Parts) -> None:
    words = re.findall(r"[a-z0-9]+", run.history.started.title.lower())
    path = parts.transcripts_dir / f"{'-'.join([run.id, *words])[:80].rstrip('-')}.md"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(procedure_of(run.history).transcript(run.history, ending), encoding="utf-8")
    except OSError as error:
        run.warn(
            keys.FILED_TRANSCRIPT,
            f"The transcript could not be written to {path.parent}: {error.strerror}. "
            "Check storage.transcripts_dir. read_run_file and `moot show` can still give it.",
        )
    else:
        run.record(Exported(path=str(path)), key=keys.FILED_TRANSCRIPT)


async def _remember(run: Run, ending: Ended, parts: Parts) -> None:
    if (decision := procedure_of(run.history).decision(run.history)) is None:
        return
    try:
        against = await run.with_memory(lambda memory: memory.remember(decision))
    except StoreError as error:
        run.warn(keys.FILED_DECISION, f"The decision was not stored. {error}")
        return
    remembered = Remembered(decision_id=decision.id, contradicts=tuple(against))
    run.record(remembered, key=keys.FILED_DECISION)
    if against and run.history.latest(Exported):
        _export(run, ending, parts)  # Again, now that it has this warning to give.
    await link_all(parts, [decision.id])
