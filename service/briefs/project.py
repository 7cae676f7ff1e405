"""Reads a call's working directory, files and diff into its brief, before any model is called."""

import asyncio
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from ...models.brief import ProjectBrief
from ...models.errors import BadRequest
from ...models.evidence import (
    OWN_OUTPUT,
    Attached,
    Change,
    Project,
    ReadLimits,
    Refused,
    names_images,
)
from ..config.settings import Settings
from ..wiring import Parts

_B = TypeVar("_B", bound=ProjectBrief)
_T = TypeVar("_T")
_Ts = TypeVarTuple("_Ts")


async def with_project(
    brief: _B, warnings: list[str], files: Sequence[str], diff: str | None, parts: Parts
) -> tuple[_B, list[str]]:
    """What it reads is recorded with the brief, so a resumed run reads none again."""
    if brief.working_directory is None:
        if diff or files:
            raise BadRequest("files and diff need working_directory: the project's path.")
        return brief, warnings

    root, guard = brief.working_directory, guard_of(brief.working_directory, parts.settings)
    attached = await _asking(parts, parts.workspace(root, guard).attach, files, diff)
    project, withheld = await _project(root, guard, attached, parts)
    warnings = [*warnings, *dict.fromkeys([*attached.warnings, *withheld])]
    return brief.model_copy(update={"project": project}), warnings


async def read_change(
    root: str, files: Sequence[str], diff: str | None, parts: Parts
) -> tuple[Project, Change]:
    """For a review. Only images are attached to the project, since the change is sent in parts."""
    guard = guard_of(root, parts.settings)
    workspace, change = parts.workspace(root, guard), Change()
    if diff or files:
        texts = [given for given in files if not names_images(given)]
        change = await _asking(parts, workspace.change, texts, diff)
        if not change.files and all(each.why == OWN_OUTPUT for each in change.skipped):
            empty = f"The diff ({diff}) is empty. " if diff else ""
            raise BadRequest(
                f"There is nothing to review. {empty}Name other files, or a range such as "
                "main...HEAD."
            )
    pictures = await _asking(parts, workspace.attach, list(filter(names_images, files)), None)
    attached = Attached(images=pictures.images, versions=change.versions)
    guard = guard.model_copy(update={"reviewed": change.versions})
    project, withheld = await _project(root, guard, attached, parts)
    return project, change.model_copy(update={"warnings": (*change.warnings, *withheld)})


def guard_of(root: str, settings: Settings) -> ReadLimits:
    security = settings.config.deliberation.tool_security
    return ReadLimits(
        exclude_patterns=(*security.exclude_patterns, *_own_records(root, settings)),
        max_file_bytes=security.max_file_size_bytes,
        commands=tuple(security.command_whitelist),
        timeout=security.tool_timeout,
    )


async def _project(
    root: str, guard: ReadLimits, attached: Attached, parts: Parts
) -> tuple[Project, list[str]]:
    """With warnings that name what its tree withholds."""
    if len(attached.versions) == 2:
        guard = guard.model_copy(update={"version": attached.versions[0]})
    workspace, outline = parts.workspace(root, guard), parts.settings.config.deliberation.file_tree
    depth = outline.max_depth if outline.enabled else 0
    tree, withheld = await _asking(parts, workspace.tree, depth, outline.max_files)
    commands = tuple(workspace.commands)
    return Project(guard=guard, commands=commands, tree=tree, attached=attached), withheld


async def _asking(parts: Parts, read: Callable[[*_Ts], _T], *arguments: *_Ts) -> _T:
    try:
        return await asyncio.to_thread(read, *arguments)
    except Refused as refusal:
        raise BadRequest(parts.redactor.prose(str(refusal))) from None


def _own_records(root: str, settings: Settings) -> Iterator[str]:
    """Patterns for moot's records that are kept inside the project. They tell of other projects."""
    folders = (settings.transcripts_dir, settings.runs_dir, settings.tasks_dir)
    records = [(folder, "/") for folder in folders]
    if not settings.database_url:
        # The store moves aside if another program's file has its name.
        for store in (settings.db_path, settings.db_path.with_suffix(".moot.db")):
            records += [(store, end) for end in ("", "-wal", "-shm", "-journal", ".locks/")]
    for path, ending in records:
        if Path(root) in (real := Path(os.path.realpath(path))).parents:
            yield "/" + re.sub(r"[][*?\\]", r"\\\g<0>", real.relative_to(root).as_posix()) + ending
