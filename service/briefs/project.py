"""Reads a call's working directory, files and diff into its brief, before any model is called."""

import asyncio
import os
import re
from collections.abc import Iterator
from pathlib import Path

from ...deliberation.runtime.run import World
from ...models.api.requests import Deliberate
from ...models.debate.brief import Brief
from ...models.errors import BadRequest
from ...models.evidence import Project, ReadLimits, Refused
from ..config.settings import Settings


async def with_project(
    brief: Brief, request: Deliberate, settings: Settings, world: World
) -> tuple[Brief, list[str]]:
    """What it reads is recorded with the brief, so a resumed run reads none again."""
    review, diff = request.kind == "review", request.diff
    if review and not (diff or request.files or brief.context):
        diff = "uncommitted"
    if brief.working_directory is None:
        if diff or request.files:
            raise BadRequest("files, diff and a review need working_directory: the project's path.")
        return brief, []

    config = settings.config.deliberation
    security, outline = config.tool_security, config.file_tree
    guard = ReadLimits(
        exclude_patterns=(
            *security.exclude_patterns,
            *_own_folders(brief.working_directory, settings),
        ),
        max_file_bytes=security.max_file_size_bytes,
        commands=tuple(security.command_whitelist),
        timeout=security.tool_timeout,
    )
    workspace = world.workspace(brief.working_directory, guard)
    try:
        depth = outline.max_depth if outline.enabled else 0
        tree, withheld = await asyncio.to_thread(workspace.tree, depth, outline.max_files)
        attached = await asyncio.to_thread(workspace.attach, request.files, diff)
    except Refused as refusal:
        raise BadRequest(world.redactor.prose(str(refusal))) from None
    if review and (diff or request.files) and not attached.attachments:
        raise BadRequest(
            f"There is nothing to review. {' '.join(attached.warnings)} "
            "Name other files, or a range such as main...HEAD."
        )
    project = Project(guard=guard, commands=tuple(workspace.commands), tree=tree, attached=attached)
    warnings = list(dict.fromkeys([*attached.warnings, *withheld]))
    return brief.model_copy(update={"project": project}), warnings


def _own_folders(root: str, settings: Settings) -> Iterator[str]:
    """Patterns for moot's records that are kept inside the project. They tell of other projects."""
    for folder in (settings.transcripts_dir, settings.runs_dir, settings.tasks_dir):
        if Path(root) in (real := Path(os.path.realpath(folder))).parents:
            yield "/" + re.sub(r"[][*?\\]", r"\\\g<0>", real.relative_to(root).as_posix()) + "/"
