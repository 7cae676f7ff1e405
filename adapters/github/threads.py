"""One thread for each finding: opening it, keeping it true, and reading who dismisses it there."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ...models.credentials import masked
from ..workspace.git.patch_lines import HEADING, walk_patch
from .api import Api, GitHubError
from .comments import Job, Thread, fitted, packed, unpacked

HOW_TO_DISMISS = (
    "To dismiss this, someone with write access replies `/dismiss` and the reason, and then runs "
    "the review again. No other reply counts."
)
_DISMISSAL = re.compile(r"\s*/dismiss[\s:]+(.*\w.*)", re.IGNORECASE | re.DOTALL)
_MOST_NEW = 30
_RECORD_CHARS = 30_000
_RESOLVE = "mutation($id: ID!) { %s(input: {threadId: $id}) { thread { id } } }"


@dataclass(frozen=True)
class Remark:
    """What a finding's thread should open with."""

    id: str
    body: str
    record: str
    """The finding itself, from which it is recovered if the summary is lost."""
    closed: bool
    wants_thread: bool = False
    blocks: bool = False
    path: str = ""
    line: int = 0
    removed: bool = False
    code: str = ""
    """The line's text."""


@dataclass(frozen=True)
class Reply:
    author: str
    reason: str


def finding_of(thread: Thread) -> str:
    return thread.opening.hidden.partition(":")[0]


def record_of(thread: Thread) -> str:
    return unpacked(thread.opening.hidden.rpartition(":")[2]) if thread.opening.intact else ""


def _was_closed(thread: Thread) -> bool:
    """By moot. That a person resolves a thread says nothing of its finding."""
    return ":closed:" in thread.opening.hidden


async def dismissals_in(api: Api, job: Job, threads: Sequence[Thread]) -> dict[str, Reply]:
    """By finding, the first reply that dismisses it."""
    found: dict[str, Reply] = {}
    writers: dict[str, bool] = {}
    for thread in threads:
        for reply in thread.replies:
            if not ((said := _DISMISSAL.match(reply.body)) and reply.intact):
                continue
            if reply.author not in writers:
                writers[reply.author] = await _may_write(api, job, reply.author)
            if writers[reply.author]:
                found.setdefault(finding_of(thread), Reply(reply.author, said[1].strip()))
    return found


async def _may_write(api: Api, job: Job, login: str) -> bool:
    """A comment's `author_association` would not do, since a member may have read access only."""
    if not re.fullmatch(r"[\w-]+", login, re.ASCII):  # An app, or an account that is deleted.
        return False
    try:
        found = await api.get(f"/repos/{job.pull.repository}/collaborators/{login}/permission")
    except GitHubError as error:
        if error.status != 404:
            raise
        return False
    return found["permission"].text in ("write", "admin")


async def open_threads(
    api: Api, job: Job, threads: Sequence[Thread], remarks: Sequence[Remark]
) -> list[str]:
    """Gives a thread to each remark that lacks one and can have one. Returns warnings."""
    pull, threaded = job.pull, {*map(finding_of, threads)}
    remarks = [each for each in remarks if each.wants_thread and each.id not in threaded]
    files = await api.every(f"{pull.route}/files") if remarks else []
    patches = {file["filename"].text: file["patch"].text for file in files}
    # One comment on a line outside the diff would have GitHub refuse them all.
    on_lines = [each for each in remarks if _is_in_diff(each, patches)][:_MOST_NEW]
    comments = [
        {
            "path": each.path,
            "line": each.line,
            "side": "LEFT" if each.removed else "RIGHT",
            "body": _body(job, each),
        }
        for each in on_lines
    ]
    warnings: list[str] = []
    try:
        if comments:
            review = {"event": "COMMENT", "body": "Findings from moot.", "comments": comments}
            await api.write("POST", f"{pull.route}/reviews", commit_id=pull.head, **review)
    except GitHubError as error:
        if error.status != 422:
            raise
        on_lines, warnings = [], [f"There is no comment on a line. {error}"]
    # A finding that blocks needs a thread wherever it is, or nobody could dismiss it.
    on_files = [each for each in remarks if patches and each.blocks and each not in on_lines]
    for each in on_files[: _MOST_NEW - len(on_lines)]:
        path = each.path if each.path in patches else next(iter(patches))
        where = {"commit_id": pull.head, "path": path, "subject_type": "file"}
        await api.write("POST", f"{pull.route}/comments", body=_body(job, each), **where)
    return warnings


async def update_threads(
    api: Api,
    job: Job,
    threads: Sequence[Thread],
    remarks: Sequence[Remark],
    carried: Collection[str],
) -> list[str]:
    """Brings each thread up to date. A finding with no remark is closed, unless it is `carried`."""
    by_id = {each.id: each for each in remarks}
    warnings: list[str] = []
    for thread in threads:
        if (name := finding_of(thread)) in by_id or name not in carried:
            warnings += await _update(api, job, thread, by_id.get(name) or _closed(thread))
    return warnings


def _closed(thread: Thread) -> Remark:
    """For a finding that an earlier run closed. That run may have failed to say so."""
    text = thread.opening.body.partition("\n")[2].removesuffix(HOW_TO_DISMISS).strip()
    body = text if _was_closed(thread) else f"**This finding is closed.**\n\n{text}"
    return Remark(finding_of(thread), body, record="[]", closed=True)


async def _update(api: Api, job: Job, thread: Thread, remark: Remark) -> list[str]:
    """Rewrites the opening comment, and resolves or reopens the thread. Returns warnings."""
    if (body := _body(job, remark)) != thread.opening.body:
        route = f"/repos/{job.pull.repository}/pulls/comments/{thread.opening.id}"
        await api.write("PATCH", route, body=body)
    if remark.closed == thread.resolved or not (remark.closed or _was_closed(thread)):
        return []
    mutation = "resolveReviewThread" if remark.closed else "unresolveReviewThread"
    try:
        await api.graphql(_RESOLVE % mutation, id=thread.id)
    except GitHubError as error:
        if error.status != 403:
            raise
        return ["To resolve or reopen threads, the token needs `contents: write`."]
    return []


def _body(job: Job, remark: Remark) -> str:
    record = packed(remark.record)
    fields = [remark.id, "closed" if remark.closed else "open"]
    fields.append(record if len(record) <= _RECORD_CHARS else "")
    advice = "" if remark.closed else f"\n\n{HOW_TO_DISMISS}"
    return f"{job.marker('finding', ':'.join(fields))}\n{fitted(remark.body)}{advice}"


def _is_in_diff(remark: Remark, patches: Mapping[str, str]) -> bool:
    # The start alone is compared, since a long line of a finding's code is cut.
    start = remark.code.strip().removesuffix("…")[:40]
    return any(
        (number, sign == "-") == (remark.line, remark.removed)
        and masked(text).strip().startswith(start)
        for sign, number, text in walk_patch(patches.get(remark.path, ""))
        if sign != HEADING
    )
