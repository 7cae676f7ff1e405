"""Finds the git repository around a folder, and what it says about ignoring files."""

import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from ...models.evidence import Refused
from .clock import Deadline
from .git_process import GitFailed, run
from .rules import Rules

_SMALL_FILE_BYTES = 500_000
_KEPT_SETTINGS = (
    r"^(core\.(repositoryformatversion|filemode|ignorecase|symlinks|precomposeunicode|autocrlf"
    r"|excludesfile|worktree)|extensions\.(objectformat|refstorage)"
    r"|branch\..*\.(remote|merge)|remote\..*\.fetch)$"
)
"""All that is taken from git's config. None of these names a program."""
_USER_VARIABLES = ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "SYSTEMROOT")


@dataclass(frozen=True)
class Repository:
    top: Path
    prefix: str
    """The working directory's path from `top`, ending in a slash unless they are the same."""
    git_dir: Path
    common_dir: Path
    """Differs from `git_dir` in a linked worktree."""
    program: str | None
    settings: dict[str, str]
    ignore_files: list[tuple[str, bytes]]
    """Those above the working directory, weakest first, each with the path down to it."""
    genuine: bool
    """False if `.git` only points at some other project's history."""

    @property
    def remotes(self) -> dict[str, str]:
        """Their addresses, which may hold a password, by name. The sandbox is not given them."""
        if not self.program:
            return {}
        urls = _settings(self.program, self.git_dir, Deadline(10), r"^remote\..*\.url$")
        return {name[len("remote.") : -len(".url")]: url for name, url in urls.items()}

    def filters(self, deadline: Deadline) -> tuple[set[str], bytes]:
        """The names of the clean filters that are set up, and the user's own git attributes."""
        wanted = r"^(filter\..*\.(clean|process)|core\.attributesfile)$"
        found = _settings(self.program or "git", self.git_dir, deadline, wanted)
        files = (self.top / _personal(found, "attributes"), self.common_dir / "info" / "attributes")
        names = {key[len("filter.") :].rpartition(".")[0] for key in found if "filter." in key}
        return names, b"\n".join(map(_bytes, files))

    @property
    def ignore_case(self) -> bool:
        return self.settings.get("core.ignorecase", "").lower() == "true"


def find_repository(root: Path, deadline: Deadline) -> Repository | None:
    top = next((folder for folder in (root, *root.parents) if _is_top(folder)), None)
    if top is None:
        return None
    git_dir, common_dir = _git_folders(top)
    program = _program(top)
    settings = _settings(program, git_dir, deadline) if program else {}
    parts = root.relative_to(top).parts
    down = ["".join(f"{part}/" for part in parts[depth:]) for depth in range(len(parts) + 1)]
    ignore_files = [
        (down[0], _bytes(top / _personal(settings, "ignore"))),
        (down[0], local_ignores(top)),
        *((down[n], _bytes(top.joinpath(*parts[:n], ".gitignore"))) for n in range(len(parts))),
    ]
    if _is_ignored(down, ignore_files):
        return None  # As under a home folder that is kept in git: it is no part of that project.
    genuine = _is_genuine(top, git_dir, common_dir, settings)
    return Repository(top, down[0], git_dir, common_dir, program, settings, ignore_files, genuine)


def _git_folders(top: Path) -> tuple[Path, Path]:
    """Its own, and the one that it shares. In a submodule or a worktree, `.git` points at them."""
    if pointer := _text(top / ".git").removeprefix("gitdir: "):
        git_dir = _resolved(top, pointer)
        return git_dir, _resolved(git_dir, _text(git_dir / "commondir"))
    return top / ".git", top / ".git"


def local_ignores(top: Path) -> bytes:
    return _bytes(_git_folders(top)[1] / "info" / "exclude")


def _is_top(folder: Path) -> bool:
    with suppress(OSError):
        return (folder / ".git").is_file() or (folder / ".git" / "HEAD").is_file()
    return False


def _is_ignored(down: Sequence[str], ignore_files: Sequence[tuple[str, bytes]]) -> bool:
    """Whether the working directory, or a folder above it, is ignored."""
    rules, whole = Rules.of((), ignore_case=False), down[0]
    for here, below in pairwise(down):
        for prefix, data in ignore_files:
            if prefix == here:
                rules = rules.ignoring(data, at=whole.removesuffix(here))
        if rules.ignores(whole.removesuffix(below)):
            return True
    return False


def _is_genuine(top: Path, git_dir: Path, common_dir: Path, settings: Mapping[str, str]) -> bool:
    """A linked worktree's or a submodule's git folder points back at the folder that it serves."""
    folders = (
        top / ".git",
        git_dir / "reftable",
        *(common_dir / name for name in ("objects", "refs", "logs", "reftable")),
    )
    if any(map(os.path.islink, folders)):
        return False
    if git_dir != common_dir:
        back = _resolved(git_dir, _text(git_dir / "gitdir"))
        return git_dir.parent == common_dir / "worktrees" and back == top / ".git"
    return git_dir == top / ".git" or _resolved(git_dir, settings.get("core.worktree", "")) == top


def _program(top: Path) -> str | None:
    """Never a `git` that the project supplies, as from its node_modules/.bin."""
    name = "git.exe" if os.name == "nt" else "git"
    for folder in map(Path, os.get_exec_path()):
        trusted = folder.is_absolute() and not _resolved(folder, "").is_relative_to(top)
        if trusted and (found := shutil.which(str(folder / name))):
            return found
    return None


def _settings(
    program: str, git_dir: Path, deadline: Deadline, wanted: str = _KEPT_SETTINGS
) -> dict[str, str]:
    env = {name: os.environ[name] for name in _USER_VARIABLES if name in os.environ}
    argv = [program, f"--git-dir={git_dir}", "config", "-z", "--get-regexp", wanted]
    try:
        output = run(argv, Path(program).parent, env, deadline, codes=(0, 1)) or b""
    except GitFailed:
        raise Refused("git cannot read its config here. `git status` will say why.") from None
    pairs = (entry.partition("\n") for entry in os.fsdecode(output).split("\0") if entry)
    return {name: value if has_value else "true" for name, has_value, value in pairs}


def _personal(settings: Mapping[str, str], name: str) -> str:
    """The path of the user's own `ignore` or `attributes` file."""
    usual = f"{os.environ.get('XDG_CONFIG_HOME') or '~/.config'}/git/{name}"
    setting = "core.excludesfile" if name == "ignore" else "core.attributesfile"
    return os.path.expanduser(settings.get(setting, usual))  # noqa: PTH111 (never raises)


def _resolved(base: Path, path: str) -> Path:
    return Path(os.path.realpath(base / path))


def _bytes(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(_SMALL_FILE_BYTES)
    return b""


def _text(path: Path) -> str:
    return os.fsdecode(_bytes(path)).replace("\0", "").strip()
