"""Which repository a folder is a clone of, from the `origin` in its git config. git is never run.

One repository has many addresses: git@host:acme/shop.git is https://token@host/Acme/shop. They are
brought to one form, and only a digest of that is kept, so nothing in an address reaches the store.
A repository with no remote is known by its birthmark.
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
_URL = re.compile(
    r"(?P<scheme>[\w+.-]+)://(?:(?P<user>[^/]*)@)?(?P<host>[^/]*?)"
    r"(?::0*(?P<port>\d*))?/(?P<path>[^?#]*)"
)
_USUAL_PORTS = {"http": "80", "https": "443", "git": "9418"}
"""By protocol. SSH has several names, so any other is taken for that."""
_SHORT = re.compile(r"(?:(?P<user>[^/]*)@)?(?P<host>[^/:]+)[:/](?P<path>.*)")
_IN_HOME = re.compile(r"(?:[\w+]*ssh[\w+]*://[^/]*/~/|[^/:]*:(?:~/|(?![/~])))(?:\./)?(.*)")
"""An SSH address whose path starts from the home folder of the user who signs in."""
_FORGE_USER = re.compile(r"git|gitlab|gitea|forgejo|gogs|gitolite\d?|org-\d+")
"""Everyone signs in to a forge as the same user, and its paths are those that HTTPS has."""
_LOCAL = re.compile(r"file://|[/~.\\]|[A-Za-z]:[\\/]|[^:]*(?:/|$)")
_CLONES_OF_CLONES = 5
_HALF = 8


def origin_of(project: str) -> str | None:
    """None if it is no repository. A clone of a local folder is whatever that folder is."""
    folder, address = source_of(project)
    if address:
        return remote_digest(address)
    return birthmark(folder) or (digest(folder) if folder != project else None)


def source_of(project: str) -> tuple[str, str]:
    """The local folder that it was first cloned from, or itself, and that one's remote, if any."""
    source = project
    for _ in range(_CLONES_OF_CLONES):
        address = _address(Path(source))
        if not address or not _LOCAL.match(address):
            return source, address
        folder = Path(source, os.path.expanduser(address.removeprefix("file://")))  # noqa: PTH111
        source = project_of(folder) if os.path.lexists(folder / ".git") else _repository_at(folder)
    return source, ""


def birthmark(project: str) -> str | None:
    """Tells a repository from its copies and from the next one at its path, and moves with it.

    It is the time and the inode of a file that git writes once, as it makes the repository. The
    first commit would not do: a new repository has none, and those from one template share it.
    """
    with suppress(OSError, ValueError):
        made = Path(project, ".git", "description").stat()
        return digest(str(made.st_mtime_ns))[:_HALF] + digest(str(made.st_ino))[:_HALF]
    return None


def is_restored(earlier: str, mark: str) -> bool:
    """Whether two birthmarks have one time. A backup or a new mount keeps it, but not the inode."""
    return earlier[:_HALF] == mark[:_HALF]


def remote_digest(address: str, *, as_0005: bool = False) -> str:
    """The same whatever the protocol, password, letter case or `.git`.

    A port counts unless it is the protocol's usual one, and the user only where the path is in
    that user's home folder. In the store's format 0005, neither did.
    """
    if found := _URL.match(address) or _SHORT.match(address):
        user, host, path = found["user"], found["host"], found["path"]
        if not as_0005:
            if user and not _FORGE_USER.fullmatch(user) and (own := _IN_HOME.match(address)):
                path = f"~{user}/{own[1]}"
            port = found.groupdict().get("port")
            if port and port != _USUAL_PORTS.get(found["scheme"].lower(), "22"):
                host += f":{port}"
        address = f"{host}/{unquote(path).strip('/')}"
    return digest(address.casefold().removesuffix(".git"))


def names_a_port(path: str) -> bool:
    """Whether the address of the folder's remote has a port in it."""
    found = _URL.match(source_of(path)[1])
    return bool(found and found["port"])


def origin_today(path: str, stored: str | None) -> str | None:
    """For an origin in format 0005. It is kept if the path holds some other repository, or none."""
    return origin_of(path) if stored in (None, origin_as_0005(path)) else stored


def origin_as_0005(path: str) -> str:
    folder, address = source_of(path)
    return remote_digest(address, as_0005=True) if address else digest(folder)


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
