"""A job's summary comment, which carries its state from one run to the next.

No state is cut to fit. What the summary has no space for goes into further comments. They are
posted first and name their state, so a run that stops midway leaves the older state whole.

A run that a push or another run has overtaken may not rewrite the summary. It leaves its state in a
*late* comment, which the next run takes in and deletes.
"""

from collections.abc import Sequence
from hashlib import sha256

from .api import Api
from .comments import Comment, Job, Kind, fitted, packed, unpacked

_STATE_CHARS = 35_000
"""With the text, it keeps within the 65,536 characters that GitHub takes."""
_LATE = "This review was cancelled or overtaken. The next one takes over its findings."
_MORE = "moot keeps part of its record of this review here, since the summary has no space for it."


def summary_among(comments: Sequence[Comment]) -> Comment | None:
    return next((each for each in reversed(comments) if each.kind == "summary"), None)


def state_in(summary: Comment, comments: Sequence[Comment]) -> str:
    """Of a summary or a late comment. Empty unless all of it is there, as moot wrote it."""
    label = summary.hidden.partition(":")[0]
    pieces = {
        number: letters
        for each in comments
        if each.intact and each.hidden.startswith(f"{label}:")
        for number, _, letters in [each.hidden.removeprefix(f"{label}:").partition(":")]
    }
    whole = "".join(pieces.get(str(number), "") for number in range(len(pieces)))
    return unpacked(whole) if summary.intact else ""


async def post_summary(
    api: Api, job: Job, comments: Sequence[Comment], text: str, state: str
) -> None:
    """Leave the summary, or rewrite the one among `comments`, which `state` has all taken in."""
    issues = f"/repos/{job.pull.repository}/issues"
    body = await _body(api, job, "summary", text, state)
    if summary := summary_among(comments):
        await api.write("PATCH", f"{issues}/comments/{summary.id}", body=body)
    else:
        await api.write("POST", _conversation(job), body=body)
    for older in comments:
        if older != summary:
            await api.write("DELETE", f"{issues}/comments/{older.id}")


async def post_late(api: Api, job: Job, text: str, state: str) -> None:
    body = await _body(api, job, "late", f"{_LATE}\n\n{text}", state)
    await api.write("POST", _conversation(job), body=body)


def _conversation(job: Job) -> str:
    return f"/repos/{job.pull.repository}/issues/{job.pull.number}/comments"


async def _body(api: Api, job: Job, kind: Kind, text: str, state: str) -> str:
    """A comment's body, once what it has no space for has been posted."""
    letters = packed(state)
    label = sha256(letters.encode()).hexdigest()[:16]
    first, *rest = (
        f"{label}:{number}:{letters[start : start + _STATE_CHARS]}"
        for number, start in enumerate(range(0, len(letters), _STATE_CHARS))
    )
    for piece in rest:
        await api.write("POST", _conversation(job), body=f"{job.marker('more', piece)}\n{_MORE}")
    return f"{job.marker(kind, first)}\n{fitted(text)}"
