"""A job's summary comment, which carries its state from one run to the next.

No state is cut to fit. What the summary has no room for goes into further comments. They are posted
first and name the state that they are of, so a run that stops midway leaves the older state whole.
"""

from collections.abc import Sequence
from hashlib import sha256

from .api import Api
from .comments import Comment, Job, fitted, packed, unpacked

_STATE_CHARS = 35_000
"""With the text, it keeps within the 65,536 characters that GitHub takes."""
_MORE = "moot keeps part of its record of this review here, since the summary has no room for it."


def summary_among(comments: Sequence[Comment]) -> Comment | None:
    return next((each for each in reversed(comments) if each.kind == "summary"), None)


def state_in(comments: Sequence[Comment]) -> str:
    """Empty unless all of it is there, as moot wrote it."""
    if not (summary := summary_among(comments)):
        return ""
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
    """Leave the summary, or rewrite the one among the job's `comments`."""
    issues = f"/repos/{job.pull.repository}/issues"
    conversation = f"{issues}/{job.pull.number}/comments"
    letters = packed(state)
    label = sha256(letters.encode()).hexdigest()[:16]
    first, *rest = (
        f"{label}:{number}:{letters[start : start + _STATE_CHARS]}"
        for number, start in enumerate(range(0, len(letters), _STATE_CHARS))
    )
    for piece in rest:
        await api.write("POST", conversation, body=f"{job.marker('more', piece)}\n{_MORE}")
    body = f"{job.marker('summary', first)}\n{fitted(text)}"
    if summary := summary_among(comments):
        await api.write("PATCH", f"{issues}/comments/{summary.id}", body=body)
    else:
        await api.write("POST", conversation, body=body)
    for older in comments:
        if older.kind == "more":
            await api.write("DELETE", f"{issues}/comments/{older.id}")
