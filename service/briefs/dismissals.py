"""The repository's file of findings that are wrong or accepted: reading it, and adding to it."""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import yaml
from pydantic import TypeAdapter, ValidationError

from ...adapters.workspace.workspace import LocalWorkspace
from ...deliberation.review.board import board_of
from ...deliberation.review.findings import head_of
from ...deliberation.review.prompts import dismissal_line
from ...deliberation.review.weighing import dismissed_words, has_line
from ...models.api.answers import Dismissed
from ...models.api.requests import Dismiss
from ...models.base import clip, plural
from ...models.decoding import text_of
from ...models.errors import BadRequest, unknown
from ...models.evidence import Missing, Refused, is_uncommitted
from ...models.journal.history import History
from ...models.review.brief import ReviewBrief
from ...models.review.reports import LINE_CHARS, Dismissal, LiveDismissal, Place, Report
from ...models.secrets import Redactor
from ..config.roots import Roots
from ..config.user_files import parse_yaml, read_text
from ..whole_files import write_whole

FILE = ".moot-dismissed.yaml"
_SHOWN_BYTES = 16_000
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


def in_force(
    workspace: LocalWorkspace, base: str, diff: str | None, digest: str, changed: Collection[str]
) -> tuple[tuple[LiveDismissal, ...], list[str]]:
    """The entries that hold, and warnings of those that never could.

    Commits are held to the base's file, so that a change cannot dismiss its own findings. Work that
    is not committed is the caller's own, and is held to the file on disk. A file that cannot be
    used is no refusal, since that would also stop the review of the change that mends it.
    """
    is_own = is_uncommitted(diff)
    name = FILE if is_own else f"{FILE} in the base"
    try:
        entries = parsed(workspace.read(FILE) if is_own else _at(base, workspace), name)
    except Missing:
        return (), []
    except Refused as refusal:
        return (), [f"{FILE} was not read. {refusal}"]
    except BadRequest as error:
        return (), [f"{error} Until it is mended, the file dismisses nothing."]
    agreed: list[Dismissal] = [] if is_own else entries
    with suppress(Refused, BadRequest):
        agreed = agreed or parsed(_at(base, workspace), name)
    early = 0
    holding: list[LiveDismissal] = []
    warnings: list[str] = []
    for number, written in enumerate(entries, 1):
        if lack := _lack(entry := _tidied(written)):
            warnings.append(f"{name}: entry {number} dismisses nothing, since it has no {lack}.")
        elif live := _live(entry, workspace, digest):
            holding.append(live)
            early += written not in agreed
    if early:
        warnings.append(
            f"Counted here, but not yet on the base: {plural(early, 'dismissal')} in {FILE}. "
            "A review of a branch counts only those on its base."
        )
    return tuple(_numbered(holding, changed)), warnings


def _at(commit: str, workspace: LocalWorkspace) -> str:
    return workspace.read_at(commit, FILE) or ""


def _numbered(
    entries: Sequence[LiveDismissal], changed: Collection[str]
) -> Iterator[LiveDismissal]:
    """With an id for each that the seats are to be shown: those about the changed files."""
    bytes_left, shown = _SHOWN_BYTES, 0
    for entry in entries:
        size = len(dismissal_line(entry).encode())
        if size <= bytes_left and (not entry.code or any(path in changed for path in entry.code)):
            bytes_left, shown = bytes_left - size, shown + 1
            yield entry.model_copy(update={"id": f"X{shown}"})
        else:
            yield entry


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


def _live(entry: Dismissal, workspace: LocalWorkspace, digest: str) -> LiveDismissal | None:
    """None unless the lines that it cites are still in their files, wherever they have moved."""
    places: list[Place] = []
    for path, cited in entry.code.items():
        try:
            _, lines = next(workspace.versions(path, ()), ("", list[str]()))
        except Refused:
            return None
        lines = [_as_compared(line) for line in lines]
        if not {*cited} <= {*lines}:
            return None
        places += [Place(path=path, line=lines.index(c) + 1) for c in cited if lines.count(c) == 1]
    holds = entry.code or entry.change == digest
    return LiveDismissal(**dict(entry), places=tuple(places)) if holds else None


def dismiss(request: Dismiss, history: History, roots: Roots, redactor: Redactor) -> Dismissed:
    """Only the report that the finding is shown by. Those grouped with it may be other faults."""
    brief = history.started.brief
    if not (isinstance(brief, ReviewBrief) and (findings := board_of(history).findings)):
        raise BadRequest(f"Run {history.run_id} has no findings with ids. Run `moot review`.")
    if not (brief.working_directory and brief.digest):
        raise BadRequest("That review was of no diff or files, so there is no code to tie it to.")
    roots.check_project(brief.working_directory)
    if (name := request.finding.strip().upper()) not in findings:
        raise BadRequest(unknown("finding", request.finding, findings))
    if not (reason := redactor.prose(request.reason.strip())):
        raise BadRequest("Give a reason: why the finding is wrong, or why it is accepted.")
    path, report = Path(brief.working_directory) / FILE, head_of(findings[name]).report
    _append(path, _entry(report, reason, brief))
    return {"run_id": history.run_id, "finding": name, "text": report.text, "path": str(path)}


def _entry(report: Report, reason: str, brief: ReviewBrief) -> Dismissal:
    words, place, code = dismissed_words(report), report.place, report.code
    if not (place and code and has_line(report)):
        return Dismissal(finding=words, reason=reason, change=brief.digest)
    return Dismissal(
        finding=words, reason=reason, code={place.path: (code.line(place.line).strip(),)}
    )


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
        write_whole(path, kept + added)
    except OSError as error:
        raise BadRequest(f"Cannot write {path}: {error.strerror}.") from None


def _reads_as(text: str, entries: list[Dismissal]) -> bool:
    try:
        return parsed(text, FILE) == entries
    except BadRequest:
        return False
