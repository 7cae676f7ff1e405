"""Which repository a folder is a clone of, from the `origin` in its git config. git is never run.

One repository has many addresses: git@host:acme/shop.git is https://token@host/Acme/shop. They are
brought to one form, and only a digest of that is kept, so nothing in an address reaches the store.
"""

import os
import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote

from .projects import project_of

_ORIGIN_SECTION = re.compile(r'^\s*\[(?i:remote)\s+"origin"\s*\](.*?)(?=^\s*\[|\Z)', re.M | re.S)
_URL_LINE = re.compile(r'(?im)^[ \t]*url[ \t]*=[ \t]*(?:"(.*)"|(.*?))[ \t]*(?:[ \t][#;].*)?$')
_URL = re.compile(r"[\w+.-]+://(?:[^/]*@)?(?P<host>[^/]*?)(?::\d*)?/(?P<path>[^?#]*)")
_SHORT = re.compile(r"(?:[^/]*@)?(?P<host>[^/:]+)[:/](?P<path>.*)")
_LOCAL = re.compile(r"file://|[/~.\\]|[A-Za-z]:[\\/]|[^:]*(?:/|$)")
_CLONES_OF_CLONES = 5


def origin_of(project: str) -> str | None:
    """None if it has no `origin`. A clone of a local folder is whatever that folder is."""
    source: str | None = None
    for _ in range(_CLONES_OF_CLONES):
        if not (address := _address(Path(source or project))):
            break
        if not _LOCAL.match(address):
            return remote_digest(address)
        folder = Path(source or project, os.path.expanduser(address.removeprefix("file://")))  # noqa: PTH111
        source = project_of(folder) if os.path.lexists(folder / ".git") else _repository_at(folder)
    return source and digest(source)


def remote_digest(address: str) -> str:
    """The same whatever the protocol, user, password, port, letter case or `.git`."""
    if found := _URL.match(address) or _SHORT.match(address):
        address = f"{found['host']}/{unquote(found['path']).strip('/')}"
    return digest(address.casefold().removesuffix(".git"))


def digest(name: str) -> str:
    return sha256(name.encode(errors="replace")).hexdigest()[:16]


def _repository_at(folder: Path) -> str:
    """For a bare repository, a `.git` folder, or one that is gone."""
    real = Path(os.path.realpath(folder))
    return str(real.parent if real.name == ".git" else real)


def _address(project: Path) -> str:
    with suppress(OSError, ValueError):
        git = project / ".git"
        if git.is_file():  # As in a submodule.
            git = project / git.read_text("utf-8").removeprefix("gitdir:").strip()
        elif (project / "HEAD").is_file() and not git.exists():  # A bare repository.
            git = project
        if (config := git / "config").is_file():  # A pipe or a device would never end.
            sections = _ORIGIN_SECTION.findall(config.read_text("utf-8-sig", errors="replace"))
            if found := _URL_LINE.search("\n".join(sections).replace("\0", "")):
                return found[1] or found[2]
    return ""
