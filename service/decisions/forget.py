"""Forgets a decision: in the store, and in the files that moot keeps in its data folder."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ...decision_graph.forgetting import erasing, scrub
from ...decision_graph.memory import SqlMemory
from ...decision_graph.store.journal import SqlJournal
from ...deliberation.plan.paths import without_folders
from ...deliberation.procedures import procedure_of
from ...deliberation.prompting.templates import material
from ...models.api.answers import Forgotten
from ...models.errors import ConfigError
from ...models.journal.events import AnyBrief, Ended, Exported
from ...models.journal.history import History
from ...models.plan.work import PlanBrief
from ...models.secrets import Redactor
from ..config.settings import Settings
from ..config.user_files import read_text
from ..names import RUN_ID
from ..whole_files import write_private


def forget(
    memory: SqlMemory, journal: SqlJournal, settings: Settings, redactor: Redactor, target: str
) -> Forgotten:
    with erasing(memory.store, journal, target, _as_prompted) as (record, own, quoting):
        made = [*_transcripts(settings, own), *_saved_tasks(settings, redactor, own)]
        made += [folder for folder in _folder(settings, own) if folder.is_dir()]
        for path in made:
            _remove(path)
        unmended = [path for later in quoting for path in _rewrite(settings, later)]
    scrub(memory.store, target)
    named = [*made, *unmended, *(exported.path for exported in own.ever(Exported))]
    if record:
        named += [record.decision.source_path, record.decision.transcript_path]
        named += [report.adr_path for report in record.outcomes]
    return {
        "forgotten": target,
        "removed": [str(path) for path in made if not os.path.lexists(path)],
        "quoted_by": [later.run_id for later in quoting],
        "left": list(dict.fromkeys(str(path) for path in named if path and os.path.lexists(path))),
    }


def _as_prompted(brief: AnyBrief, advice: str) -> str:
    if isinstance(brief, PlanBrief):
        advice = without_folders(advice, brief.folders)
    return "\n".join(material("", advice).split("\n")[1:-1])


def _transcripts(settings: Settings, run: History) -> list[Path]:
    """Only files named as moot names them: an imported journal may give any path."""
    if not RUN_ID.fullmatch(run.run_id):
        return []
    names = (f"{run.run_id}*.md", f"{run.run_id}*.md.part")
    paths = {Path(exported.path) for exported in run.ever(Exported)}
    paths.update(*map(settings.transcripts_dir.glob, names))
    return sorted(path for path in paths if any(map(path.match, names)) and os.path.lexists(path))


def _folder(settings: Settings, run: History) -> list[Path]:
    """A plan's, as the config has it now and as it had it when the run was filed."""
    if not RUN_ID.fullmatch(run.run_id):
        return []
    filed = (Path(exported.path).parent for exported in run.ever(Exported) if exported.files)
    folders = dict.fromkeys([settings.runs_dir / run.run_id, *filed])
    return [folder for folder in folders if folder.name == run.run_id]


def _saved_tasks(settings: Settings, redactor: Redactor, run: History) -> Iterator[Path]:
    """What `write_task` saved, if it is still this plan's task."""
    if run.entries and isinstance(brief := run.started.brief, PlanBrief):
        for path in sorted(settings.tasks_dir.glob("*.md")):
            with suppress(ConfigError):
                task = redactor.prose(read_text(path).strip())
                if without_folders(task, brief.folders) == brief.task:
                    yield path


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()


def _rewrite(settings: Settings, run: History) -> Iterable[Path]:
    """A later run's files, from its journal as that now is. Returns those that could not be."""
    procedure, ending = procedure_of(run), run.ended or Ended(status="interrupted")
    texts = dict.fromkeys(_transcripts(settings, run), procedure.transcript(run, ending))
    for name, text in procedure.files(run, ending).items():
        texts |= {folder / name: text for folder in _folder(settings, run)}
    failed: list[Path] = []
    for path in filter(os.path.exists, texts):
        try:
            write_private(path, texts[path])
        except OSError:
            # It is better gone than left with the copy, since `moot show` can make it again.
            _remove(path)
            failed.append(path)
    return failed
