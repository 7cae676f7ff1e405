"""The comments that one of moot's jobs has left on a pull request, and the replies to them.

CI starts each run with an empty store, so a comment opens with a hidden marker that holds what the
next run must know. A marker counts only at the very start of a comment that the token's own
identity wrote, and only for the pull request and the job that it names. Whatever a model or an
author says comes after it.
"""

import re
import zlib
from base64 import b64decode, b64encode
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal

from ..document import Document
from .api import Api, GitHubError
from .pulls import PullRequest

Kind = Literal["summary", "late", "more", "finding"]

TEXT_CHARS = 30_000
"""For a comment's text, which leaves space for its marker."""
_MARKER = re.compile(r"<!-- moot:(\w+) (\w+) ([\w+/=:]*) -->")
_MOST_PAGES = 100
_QUERY = """query($owner: String!, $name: String!, $number: Int!, $after: String) {
  viewer { login }
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    list: %s(first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes { %s } }
  } }
}"""
_COMMENT = (
    "fullDatabaseId body lastEditedAt author { __typename login } editor { __typename login }"
)
_THREAD = (
    f"id isResolved opening: comments(first: 1) {{ nodes {{ {_COMMENT} }} }} "
    f"latest: comments(last: 100) {{ nodes {{ {_COMMENT} }} }}"
)


@dataclass(frozen=True)
class Comment:
    id: str
    author: str
    body: str
    intact: bool
    """Whether its text is its author's. Anyone with write access can edit any comment."""

    @property
    def kind(self) -> str:
        return found[1] if (found := _MARKER.match(self.body)) else ""

    @property
    def hidden(self) -> str:
        """What its marker holds."""
        return found[3] if (found := _MARKER.match(self.body)) else ""


@dataclass(frozen=True)
class Thread:
    id: str
    resolved: bool
    opening: Comment
    replies: list[Comment]


@dataclass(frozen=True)
class Job:
    """One of the reviews that a pull request gets. Each has its own summary and threads."""

    pull: PullRequest
    name: str

    def marker(self, kind: Kind, hidden: str) -> str:
        return f"<!-- moot:{kind} {self._key} {hidden} -->"

    async def comments(self, api: Api) -> list[Comment]:
        viewer, nodes = await self._listed(api, "comments", _COMMENT)
        return [each for each in map(_comment, nodes) if self._wrote(each, viewer)]

    async def threads(self, api: Api) -> list[Thread]:
        viewer, nodes = await self._listed(api, "reviewThreads", _THREAD)
        return [each for each in map(_thread, nodes) if self._wrote(each.opening, viewer)]

    @property
    def _key(self) -> str:
        return sha256(ascii((self.pull.number, self.name)).encode()).hexdigest()[:16]

    def _wrote(self, comment: Comment, viewer: str) -> bool:
        found = _MARKER.match(comment.body)
        return bool(found and found[2] == self._key and viewer and comment.author == viewer)

    async def _listed(self, api: Api, field: str, fields: str) -> tuple[str, list[Document]]:
        """The token's own login, and all of one of the pull request's lists."""
        owner, name = self.pull.repository.split("/")
        nodes: list[Document] = []
        after = None
        for _ in range(_MOST_PAGES):
            data = await api.graphql(
                _QUERY % (field, fields),
                owner=owner,
                name=name,
                number=self.pull.number,
                after=after,
            )
            page = data["repository"]["pullRequest"]["list"]
            nodes += page["nodes"]
            if not page["pageInfo"]["hasNextPage"]:
                return data["viewer"]["login"].text, nodes
            after = page["pageInfo"]["endCursor"].text
        raise GitHubError(f"GitHub lists over {_MOST_PAGES} pages of {field}, which is too many.")


def fitted(markdown: str) -> str:
    """Cut at the end of a line, since half of a code span would be live markup."""
    too_long = len(markdown) > TEXT_CHARS
    return markdown[:TEXT_CHARS].rpartition("\n")[0] + "\n\n…" if too_long else markdown


def packed(text: str) -> str:
    """Smaller, and in letters that cannot end a marker."""
    return b64encode(zlib.compress(text.encode(), 9)).decode()


def unpacked(letters: str) -> str:
    """Empty if any of it is missing or damaged."""
    try:
        return zlib.decompress(b64decode(letters)).decode()
    except (ValueError, zlib.error):
        return ""


def _thread(node: Document) -> Thread:
    opening = _comment(node["opening"]["nodes"].first)
    replies = [each for each in map(_comment, node["latest"]["nodes"]) if each.id != opening.id]
    return Thread(node["id"].text, bool(node["isResolved"]), opening, replies)


def _comment(node: Document) -> Comment:
    author = _login(node["author"])
    intact = not node["lastEditedAt"] or _login(node["editor"]) == author
    return Comment(node["fullDatabaseId"].text, author, node["body"].text, intact)


def _login(actor: Document) -> str:
    """As `viewer` gives it. An app's ends in [bot], which tells it from a user of that name."""
    login = actor["login"].text
    return f"{login.removesuffix('[bot]')}[bot]" if actor["__typename"].text == "Bot" else login
