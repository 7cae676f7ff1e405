"""Tasks: saved by name, or read from a file."""

import re
from pathlib import Path

from ...models.api.answers import SavedTask
from ...models.api.requests import MAX_QUESTION_BYTES, WriteTask
from ...models.base import clip, user_path
from ...models.errors import BadRequest, ConfigError, unknown
from ...models.secrets import Redactor
from ..config.roots import Roots
from ..config.settings import Settings
from ..config.user_files import read_text
from ..whole_files import write_private

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,79}")
# A task goes to every lab, so a caller must not be able to name a key file as one.
_SUFFIXES = (".md", ".markdown", ".txt", ".rst")


def write_task(request: WriteTask, settings: Settings, redactor: Redactor) -> SavedTask:
    if (name := _name(request.name)) is None:
        raise BadRequest(
            f"{clip(request.name, 80)!r} cannot name a task: a name stays in the tasks folder. "
            "Use up to 80 letters, digits, - and _, as in add-search."
        )
    text, path = _checked(redactor.prose(request.text)), settings.tasks_dir / f"{name}.md"
    replaced = path.exists()
    try:
        write_private(path, f"{text}\n")
    except OSError as error:
        raise ConfigError(f"Cannot write {path}: {error.strerror}. Check MOOT_HOME.") from None
    return {"task": name, "words": len(text.split()), "replaced": replaced}


def read_task(given: str, settings: Settings, roots: Roots) -> tuple[str, Path]:
    """The task's text, and its file."""
    path = _find(given.strip(), settings, roots)
    try:
        return _checked(read_text(path)), path
    except ConfigError as error:
        raise BadRequest(str(error)) from None


def _find(given: str, settings: Settings, roots: Roots) -> Path:
    """The one place where a caller's words become a path."""
    saved = {path.stem: path for path in sorted(settings.tasks_dir.glob("*.md"))}
    if (name := _name(given)) in saved:
        return saved[name]
    if not given:
        raise BadRequest("The task is empty. Give a name from write_task, or a file.")
    if not given.lower().endswith(_SUFFIXES) and ".." not in given:
        raise BadRequest(
            f"{unknown('task', given, list(saved)[:20])} Give a name from write_task, or a file "
            f"that ends in {', '.join(_SUFFIXES)}."
        )
    roots.check(given, "The task")
    try:
        path = user_path(given)
        real = path.resolve()
        if not (path.is_absolute() or real.is_relative_to(Path.cwd().resolve())):
            raise BadRequest(
                f"The task {clip(given, 80)!r} leaves its folder. "
                "Give a name from write_task, or the file's absolute path."
            )
        if real.suffix.lower() in _SUFFIXES and real.is_file():
            return real
    except (OSError, ValueError, RuntimeError):
        pass
    raise BadRequest(f"There is no task file {clip(given, 200)}. Check the path.")


def _name(given: str) -> str | None:
    name = given.strip().lower().removesuffix(".md")
    return name if _NAME.fullmatch(name) else None


def _checked(text: str) -> str:
    task = text.removeprefix("\ufeff").replace("\r\n", "\n").strip()
    if not task:
        raise BadRequest("The task is empty. Say in plain prose what is to be planned.")
    if len(task.encode()) > MAX_QUESTION_BYTES:
        raise BadRequest("The task is over the limit of 100 kB. Keep the parts that matter.")
    return task
