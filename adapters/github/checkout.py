"""What the clone on this machine says of a pull request."""

import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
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
    remotes = _remotes(root, api_root)
    if found := remotes.get("upstream") or remotes.get("origin"):
        return found
    raise BadRequest(
        "No remote called upstream or origin is on this GitHub. Set GITHUB_REPOSITORY to "
        "OWNER/NAME and, for GitHub Enterprise, GITHUB_API_URL."
    )


def _remotes(root: Path, api_root: str) -> dict[str, str]:
    """The repository that each remote names on this GitHub. None chooses where the token goes."""
    repository = find_repository(root, Deadline(_SECONDS))
    return {
        remote: found[2]
        for remote, url in (repository.remotes if repository else {}).items()
        if (found := _REMOTE.fullmatch(url))
        and re.match(rf"\w+://(api\.)?{re.escape(found[1])}\b", api_root, re.IGNORECASE)
    }


def base_in_clone(root: Path, pull: PullRequest, api_root: str) -> str:
    """The newest commit of the base branch that this clone has. It must have the head too."""
    remotes = _remotes(root, api_root)
    own = [remote for remote, name in remotes.items() if name.lower() == pull.repository.lower()]
    tracked = [f"refs/remotes/{remote}/{pull.branch}" for remote in own if pull.tip]
    with open_git(Files(root, ReadLimits(), str), Deadline(_SECONDS)) as git:
        for revision in filter(None, [pull.tip, *tracked, pull.base]):
            with suppress(Refused):
                base = git.commit(revision)
                git.text("merge-base", base, git.commit(pull.head))
                if revision in tracked:
                    git.text("merge-base", "--is-ancestor", pull.base, base)
                return base
    source = shlex.join([own[0] if own else pull.clone_url, pull.branch])
    raise BadRequest(
        f"This clone lacks the history of pull request {pull.number}, and moot never fetches. "
        f"Run `git fetch {source} pull/{pull.number}/head`, with --unshallow in a shallow clone. "
        "In a workflow, check out with `fetch-depth: 0`."
    )


def prefix_of(root: Path) -> str:
    """What makes a path from the working directory into one from the top of the repository."""
    repository = find_repository(root, Deadline(_SECONDS))
    return repository.prefix if repository else ""
