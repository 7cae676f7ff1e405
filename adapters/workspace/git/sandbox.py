"""Runs git on a repository's history, and keeps it from the repository's config.

A config can name programs in dozens of ways (fsmonitor, filters, textconv, gpg, pagers, remote
helpers). So git is given a scratch git folder, with copies of the refs and the index and no
config but a few plain settings. Whatever it writes, it writes there.
"""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Generator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ....models.base import clip
from ....models.evidence import Refused
from ..clock import Deadline
from ..files import UNREADABLE, Files, Withheld
from ..git_process import GitFailed, run
from ..repository import Repository

_REVISION = re.compile(r"[\w@][\w./@{}~^+#=-]{0,200}")
"""No leading dash, which would be a flag, and no colon, which would name a file."""
REGULAR = ("100644", "100755")
_SHARED_FILES = ("refs/**/*", "packed-refs", "shallow", "reftable/*", "logs/refs/stash")
_OWN_FILES = (
    *("HEAD", "ORIG_HEAD", "FETCH_HEAD", "MERGE_HEAD", "AUTO_MERGE", "logs/HEAD", "reftable/*"),
    *("index", "sharedindex.*"),
)


@dataclass(frozen=True)
class Git:
    files: Files
    repository: Repository
    scratch: Path
    deadline: Deadline
    index: str = "index"
    globs: bool = False
    """Whether a `*` in a path is a wildcard."""
    _commits: dict[str, str] = field(default_factory=dict[str, str])
    """By revision. The refs are copies, so none moves."""

    def output(self, *args: str, **options: Any) -> bytes | None:
        env = {
            "GIT_DIR": str(self.scratch),
            "GIT_INDEX_FILE": str(self.scratch / self.index),
            "GIT_WORK_TREE": str(self.repository.top),
            "GIT_OBJECT_DIRECTORY": str(self.repository.common_dir / "objects"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ATTR_NOSYSTEM": "1",
            "GIT_LITERAL_PATHSPECS": "0" if self.globs else "1",
            "GIT_NO_REPLACE_OBJECTS": "1",
            "HOME": str(self.scratch),
            "SYSTEMROOT": os.environ.get("SYSTEMROOT", ""),
        }
        argv = [self.repository.program or "git", *args]
        return run(argv, self.repository.top, env, self.deadline, **options)

    def text(self, *args: str, **options: Any) -> str:
        if (output := self.output(*args, **options)) is None:
            raise Refused(f"git {args[0]} has too much to say. Ask for less.")
        return output.decode(errors="surrogateescape")

    def fields(self, *args: str, **options: Any) -> list[str]:
        """The output of a command that was given -z."""
        return self.text(*args, **options).split("\0")[:-1]

    def commit(self, revision: str) -> str:
        """Only a commit will do: the id of a blob or a tree would reach a file without its name."""
        if revision not in self._commits and _REVISION.fullmatch(revision):
            with suppress(GitFailed):
                found = self.text("rev-parse", "--verify", f"{revision}^{{commit}}")
                self._commits[revision] = found.strip()
        if revision not in self._commits:
            fix = "Give a branch, a tag, or a commit's id."
            raise Refused(f"{clip(revision, 80)!r} is not a commit here. {fix}")
        return self._commits[revision]

    @property
    def empty_tree(self) -> str:
        """Its id, which every repository knows without storing it."""
        named = self.repository.settings.get("extensions.objectformat")
        digest = hashlib.sha256 if named == "sha256" else hashlib.sha1
        return digest(b"tree 0\0", usedforsecurity=False).hexdigest()

    def inside(self, name: str) -> str | None:
        """One of git's paths, as a path from the working directory."""
        prefix = self.repository.prefix
        return name.removeprefix(prefix) if name.startswith(prefix) else None

    def blob(self, path: str, mode: str, blob_id: str) -> bytes | None:
        """The caller has checked `path`, and screens what it gets."""
        if mode not in REGULAR:
            raise Withheld(path, UNREADABLE["link" if mode == "120000" else "special"])
        return self.output("cat-file", "blob", blob_id, limit=self.files.guard.max_file_bytes)


@contextmanager
def open_git(files: Files, deadline: Deadline) -> Generator[Git]:
    repository = files.repository
    if repository is None:
        raise Refused("The working directory is not in a git repository.")
    if repository.program is None:
        raise Refused("git is not on PATH.")
    if not repository.genuine:
        raise Refused("The working directory's .git points at history that is kept elsewhere.")
    try:
        with tempfile.TemporaryDirectory(prefix="moot-git-") as folder:
            _furnish(Path(folder), repository, deadline)
            yield Git(files, repository, Path(folder), deadline)
    except OSError as error:
        raise Refused(f"The repository cannot be read: {error.strerror}.") from None


def _furnish(scratch: Path, repository: Repository, deadline: Deadline) -> None:
    own, common = repository.git_dir, repository.common_dir
    # Laid out as a linked worktree is, since that may have a reftable beside the shared one.
    shared = scratch / "common"
    (shared / "refs").mkdir(parents=True)
    (scratch / "commondir").write_text(shared.name)
    for base, names, folder in ((common, _SHARED_FILES, shared), (own, _OWN_FILES, scratch)):
        for source in (found for name in names for found in base.glob(name)):
            deadline.check()
            if source.is_file() and not source.is_symlink():
                copy = folder / source.relative_to(base)
                copy.parent.mkdir(parents=True, exist_ok=True)
                # With its time, by which git tells whether the index can be believed.
                shutil.copy2(source, copy)
    # In a hook of `git commit -a`, what is about to be committed is in an index of its own.
    pending = Path(os.path.realpath(repository.top / os.environ.get("GIT_INDEX_FILE", "")))
    if pending.parent == own and pending.is_file():
        shutil.copy2(pending, scratch / "index")
    (shared / "config").write_bytes(os.fsencode(_config(repository.settings)))


def _config(settings: Mapping[str, str]) -> str:
    def quoted(text: str) -> str:
        return '"' + re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", " ") + '"'

    lines: list[str] = []
    for name, value in settings.items():
        if name not in ("core.worktree", "core.excludesfile"):
            section, *middle, key = name.split(".")
            heading = f"{section} {quoted('.'.join(middle))}" if middle else section
            lines.append(f"[{heading}]\n{key} = {quoted(value)}\n")
    return "".join(lines)
