"""A pull request: what it compares, and what its author says of it."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from .api import Api, GitHubError

_COMMIT = re.compile(r"[0-9a-f]{40,64}")


@dataclass(frozen=True)
class PullRequest:
    repository: str
    number: int
    base: str
    """Where the base branch once was. GitHub does not move this with the branch."""
    branch: str
    tip: str
    """Where the base branch is. Empty if unknown, or if the pull request may have been merged."""
    head: str
    title: str
    description: str
    clone_url: str

    @property
    def route(self) -> str:
        return f"/repos/{self.repository}/pulls/{self.number}"


async def read_pull(api: Api, repository: str, number: int) -> PullRequest:
    found = await api.get(f"/repos/{repository}/pulls/{number}")
    base, head = found["base"], found["head"]
    if not all(_COMMIT.fullmatch(side["sha"].text) for side in (base, head)):
        raise GitHubError("The reply is not a pull request. Check GITHUB_API_URL.")
    branch = base["ref"].text
    return PullRequest(
        repository=repository,
        number=number,
        base=base["sha"].text,
        branch=branch,
        tip=await _tip(api, repository, branch) if found["state"].text == "open" else "",
        head=head["sha"].text,
        title=found["title"].text,
        description=found["body"].text,
        clone_url=base["repo"]["clone_url"].text,
    )


async def _tip(api: Api, repository: str, branch: str) -> str:
    try:
        found = await api.get(f"/repos/{repository}/git/ref/heads/{quote(branch)}")
    except GitHubError as error:
        if error.status not in (403, 404):  # A token may read pull requests and no more.
            raise
        return ""
    return found["object"]["sha"].text
