"""A pull request, and moot's comments on it.

GitHub is the only record of what was posted, since CI starts each run with an empty store. Each
comment opens with a hidden marker. A marker counts only at the very start of a comment that the
token's own account wrote, so that nobody can plant one to silence a finding.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...models.credentials import masked
from ..document import Document
from ..workspace.git.patch_lines import HEADING, walk_patch
from .api import Api, GitHubError

MAX_BODY_CHARS = 60_000
"""GitHub takes 65,536."""
_MOST_INLINE = 30
_SUMMARY = "<!-- moot:summary -->"
_FINDING = re.compile(r"<!-- moot:finding (\w+) -->")
_COMMIT = re.compile(r"[0-9a-f]{40,64}")


@dataclass(frozen=True)
class Remark:
    """A comment for one line."""

    fingerprint: str
    body: str
    path: str
    line: int
    code: str
    """The line's text, which tells a removed line from the new one of the same number."""
    cites: frozenset[tuple[str, int]]


@dataclass(frozen=True)
class PullRequest:
    repository: str
    number: int
    base: str
    head: str
    title: str
    description: str

    @property
    def route(self) -> str:
        return f"/repos/{self.repository}/pulls/{self.number}"


async def read_pull(api: Api, repository: str, number: int) -> PullRequest:
    found = await api.get(f"/repos/{repository}/pulls/{number}")
    base, head = found["base"]["sha"].text, found["head"]["sha"].text
    if not (_COMMIT.fullmatch(base) and _COMMIT.fullmatch(head)):
        raise GitHubError("The reply is not a pull request. Check GITHUB_API_URL.")
    return PullRequest(repository, number, base, head, found["title"].text, found["body"].text)


async def post(api: Api, pull: PullRequest, summary: str, remarks: Sequence[Remark]) -> str:
    """Leave or update the summary, and add the remarks that are new. Says what was done."""
    if (await read_pull(api, pull.repository, pull.number)).head != pull.head:
        # The review of the newer commit may have been posted already.
        return "Nothing was posted, because the pull request has had a push since it was read."
    login = await _own_login(api)
    await _post_summary(api, pull, login, f"{_SUMMARY}\n{summary}")
    comments = await _new_comments(api, pull, login, remarks) if remarks else []
    if not comments:
        return "Posted the summary."
    review = {"commit_id": pull.head, "event": "COMMENT", "comments": comments}
    try:
        await api.write("POST", f"{pull.route}/reviews", review | {"body": "Findings from moot."})
    except GitHubError as error:
        if error.status != 422:
            raise
        return f"Posted the summary, which has every finding, but no comment on a line. {error}"
    return f"Posted the summary, and commented on {len(comments)} of the diff's lines."


async def _own_login(api: Api) -> str | None:
    """None for the token of a workflow or an app, which is no user's and writes as a bot."""
    try:
        return (await api.get("/user"))["login"].text
    except GitHubError as error:
        if error.status != 403:
            raise
        return None


async def _own_comments(api: Api, path: str, login: str | None) -> list[Document]:
    field, mine = ("type", "Bot") if login is None else ("login", login)
    return [comment for comment in await api.every(path) if comment["user"][field].text == mine]


async def _post_summary(api: Api, pull: PullRequest, login: str | None, body: str) -> None:
    issues = f"/repos/{pull.repository}/issues"
    thread = f"{issues}/{pull.number}/comments"
    for comment in await _own_comments(api, thread, login):
        if comment["body"].text.startswith(_SUMMARY):
            await api.write("PATCH", f"{issues}/comments/{comment['id'].count}", {"body": body})
            return
    await api.write("POST", thread, {"body": body})


async def _new_comments(
    api: Api, pull: PullRequest, login: str | None, remarks: Sequence[Remark]
) -> list[dict[str, str | int]]:
    """A finding is old if its fingerprint was posted, or if a line that it cites has a comment."""
    fingerprints: set[str] = set()
    places: set[tuple[str, int]] = set()
    for comment in await _own_comments(api, f"{pull.route}/comments", login):
        if marker := _FINDING.match(comment["body"].text):
            fingerprints.add(marker[1])
            places.add((comment["path"].text, comment["line"].count))
    files = await api.every(f"{pull.route}/files")
    patches = {file["filename"].text: file["patch"].text for file in files}
    return [
        {
            "path": remark.path,
            "line": remark.line,
            "side": side,
            "body": f"<!-- moot:finding {remark.fingerprint} -->\n{remark.body}",
        }
        for remark in remarks
        if remark.fingerprint not in fingerprints and not remark.cites & places
        # One comment on a line outside the diff would have GitHub refuse them all.
        if (side := _side(remark, patches.get(remark.path, "")))
    ][:_MOST_INLINE]


def _side(remark: Remark, patch: str) -> str | None:
    # The start alone is compared, since a long line of a finding's code is cut.
    start = remark.code.strip().removesuffix("…")[:40]
    sides = {
        "LEFT" if sign == "-" else "RIGHT"
        for sign, number, text in walk_patch(patch)
        if sign != HEADING and number == remark.line and masked(text).strip().startswith(start)
    }
    return max(sides, default=None)  # RIGHT, if both fit.
