"""What the clone on this machine says of a pull request."""

import re
from collections.abc import Mapping
from pathlib import Path

from ...models.errors import BadRequest
from ...models.evidence import ReadLimits, Refused
from ..workspace.clock import Deadline
from ..workspace.files import Files
from ..workspace.git.sandbox import open_git
from ..workspace.repository import find_repository
from .pulls import PullRequest

_SECONDS = 60
_NAME = r"[\w-]+/(?!\.+$)[\w.-]+?"
_REMOTE = re.compile(rf"(?:\w+://)?(?:[^/]*@)?([\w.-]+)(?::\d+)?[:/]({_NAME})(?:\.git)?/?")


def repository_name(root: Path, env: Mapping[str, str], api_root: str) -> str:
    """As OWNER/NAME. In a clone of a fork, pull requests are those of `upstream`."""
    if named := env.get("GITHUB_REPOSITORY", "").strip():
        if not re.fullmatch(_NAME, named, re.ASCII):
            raise BadRequest("GITHUB_REPOSITORY must be OWNER/NAME.")
        return named
    repository = find_repository(root, Deadline(_SECONDS))
    for remote in ("upstream", "origin"):
        found = _REMOTE.fullmatch(repository.remotes.get(remote, "")) if repository else None
        # A remote never chooses where the token goes. It only names a repository there.
        if found and re.match(rf"\w+://(api\.)?{re.escape(found[1])}\b", api_root, re.IGNORECASE):
            return found[2]
    raise BadRequest(
        "No remote called upstream or origin is on this GitHub. Set GITHUB_REPOSITORY to "
        "OWNER/NAME and, for GitHub Enterprise, GITHUB_API_URL."
    )


def require_commits(root: Path, pull: PullRequest) -> None:
    with open_git(Files(root, ReadLimits(), str), Deadline(_SECONDS)) as git:
        try:
            git.text("merge-base", git.commit(pull.base), git.commit(pull.head))
        except Refused:
            raise BadRequest(
                f"This clone lacks the history of pull request {pull.number}, and moot never "
                f"fetches. Run `git fetch origin {pull.base} pull/{pull.number}/head`, with "
                "--unshallow in a shallow clone. In a workflow, check out with `fetch-depth: 0`."
            ) from None


def prefix_of(root: Path) -> str:
    """What makes a path from the working directory into one from the top of the repository."""
    repository = find_repository(root, Deadline(_SECONDS))
    return repository.prefix if repository else ""
