"""The repository's file of findings that are wrong or accepted: reading it, and adding to it."""

import posixpath
from pathlib import Path

import yaml
from pydantic import TypeAdapter, ValidationError

from ...models.api.answers import Dismissed
from ...models.api.requests import Dismiss
from ...models.base import clip
from ...models.decoding import text_of
from ...models.errors import BadRequest, unknown
from ...models.evidence import Refused
from ...models.findings import LINE_CHARS, Dismissal, Group
from ...models.journal.events import FindingsMerged
from ...models.journal.history import History
from ...models.protocols import Workspace
from ...models.review.brief import ReviewBrief
from ...models.secrets import Redactor
from ..config.roots import Roots
from ..config.user_files import parse_yaml, read_text

FILE = ".moot-dismissed.yaml"
_OPENING = (
    "# Findings that `moot review` lists as dismissed, until the code that they cite changes.\n"
)


def parsed(text: str, name: str) -> list[Dismissal]:
    entries: object = parse_yaml(text, name, BadRequest, all_text=True) or []
    try:
        return TypeAdapter(list[Dismissal]).validate_python(entries)
    except ValidationError as error:
        first = error.errors()[0]
        where = " ".join(f"entry {at + 1}" if isinstance(at, int) else at for at in first["loc"])
        raise BadRequest(
            f"{name} must be a list of entries with a finding and a reason. "
            f"{where or 'The file'}: {first['msg']}."
        ) from None


def in_force(text: str, workspace: Workspace, digest: str) -> tuple[list[Dismissal], list[str]]:
    """The entries of the base's file that hold, and warnings of those that never could.

    They are warnings because a refusal would also stop the review of the change that mends them.
    """
    name = f"{FILE} in the base"
    try:
        entries = parsed(text, name)
    except BadRequest as error:
        return [], [f"{error} Until it is mended, the file dismisses nothing."]
    holding: list[Dismissal] = []
    warnings: list[str] = []
    for number, entry in enumerate(map(_tidied, entries), 1):
        if lack := _lack(entry):
            warnings.append(f"{name}: entry {number} dismisses nothing, since it has no {lack}.")
        elif _holds(entry, workspace, digest):
            holding.append(entry)
    return holding, warnings


def _tidied(entry: Dismissal) -> Dismissal:
    """A person pastes lines with their indentation, and a path as their shell shows it."""
    code = {
        posixpath.normpath(path.replace("\\", "/")): lines
        for path, pasted in entry.code.items()
        if (lines := _lines_in(pasted))
    }
    return entry.model_copy(update={"code": code})


def _lines_in(pasted: tuple[str, ...]) -> tuple[str, ...]:
    lines = "\n".join(pasted).split("\n")
    return tuple(_as_compared(line) for line in lines if line.strip())


def _as_compared(line: str) -> str:
    return clip(line, LINE_CHARS).strip()


def _lack(entry: Dismissal) -> str | None:
    if not entry.finding.strip():
        return "`finding`"
    if not entry.reason.strip():
        return "`reason`"
    return None if entry.code or entry.change else "lines under `code`, and no `change`"


def _holds(dismissal: Dismissal, workspace: Workspace, digest: str) -> bool:
    """Whether the lines that it cites are still in their files, wherever they have moved."""
    if not dismissal.code:
        return dismissal.change == digest
    try:
        for path, cited in dismissal.code.items():
            _, lines = next(workspace.versions(path, ()), ("", list[str]()))
            if not {*cited} <= {*map(_as_compared, lines)}:
                return False
    except Refused:
        return False
    return True


def dismiss(request: Dismiss, history: History, roots: Roots, redactor: Redactor) -> Dismissed:
    brief, merged = history.started.brief, history.latest(FindingsMerged)
    if not (isinstance(brief, ReviewBrief) and merged and merged.groups):
        raise BadRequest(f"Run {history.run_id} has no findings with ids. Run `moot review`.")
    if not (brief.working_directory and brief.digest):
        raise BadRequest("That review was of no diff or files, so there is no code to tie it to.")
    roots.check_project(brief.working_directory)
    groups = {group.id: group for group in merged.groups}
    if (group := groups.get(request.finding.strip().upper())) is None:
        raise BadRequest(unknown("finding", request.finding, groups))
    if not (reason := redactor.prose(request.reason.strip())):
        raise BadRequest("Give a reason: why the finding is wrong, or why it is accepted.")
    path = Path(brief.working_directory) / FILE
    _append(path, _entry(group, reason, brief))
    return {"finding": group.id, "text": group.mentions[0].text, "path": str(path)}


def _entry(group: Group, reason: str, brief: ReviewBrief) -> Dismissal:
    code: dict[str, tuple[str, ...]] = {}
    for spot in group.spots:
        if spot.line and spot.line not in (lines := code.get(spot.place.path, ())):
            code[spot.place.path] = (*lines, spot.line)
    first, *others = dict.fromkeys(mention.meaning for mention in group.mentions)
    change = "" if code else brief.digest
    return Dismissal(finding=first, reason=reason, also=tuple(others), code=code, change=change)


def _append(path: Path, entry: Dismissal) -> None:
    """The text is added to and never reformatted, so that its comments stay."""
    if path.is_symlink():
        raise BadRequest(f"{path} is a link, which moot does not follow. Make it a plain file.")
    try:
        before = read_text(path, refusal=BadRequest) if path.exists() else ""
        if entry in (known := parsed(before, str(path))):
            return
        written = yaml.safe_dump(
            [entry.model_dump(mode="json")], sort_keys=False, allow_unicode=True, width=100
        )
        added = f"\n{written}" if before else f"{_OPENING}\n{written}"
        if not _reads_as(before + added, [*known, entry]):
            raise BadRequest(
                f"Cannot add to {path}. Start each of its entries with `- `, at the margin."
            )
        # Written whole, since the file may be in an encoding that lacks the entry's letters.
        kept = text_of(path.read_bytes()) if before else ""
        path.write_text(kept + added, encoding="utf-8", newline="")
    except OSError as error:
        raise BadRequest(f"Cannot write {path}: {error.strerror}.") from None


def _reads_as(text: str, entries: list[Dismissal]) -> bool:
    try:
        return parsed(text, FILE) == entries
    except BadRequest:
        return False
