"""Which two versions a diff is between."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ....models.evidence import Refused, is_staged, is_uncommitted
from ..git_process import GitFailed
from .sandbox import Git

INDEX = ""


@dataclass(frozen=True)
class Span:
    old: str
    new: str | None
    """A commit, INDEX, or None for the files as they are, new ones included."""
    target: str | None = None
    """For `A...B`, the commit A, which may have moved on since B left it at `old`."""
    tip: str = "HEAD"
    """What the newer side was called."""
    merging: bool = False
    """Whether `old` is the tree that git merged by itself, conflict markers and all."""

    @property
    def versions(self) -> tuple[str, ...]:
        return (self.old,) if self.new is None else (self.new, self.old)


def named_span(git: Git, diff: str) -> Span:
    """From a call's `diff` argument."""
    return diff_span(git, [] if is_uncommitted(diff) else diff.split(), staged=is_staged(diff))


def own_span(git: Git, diff: str) -> Span:
    """For a review: the author's own change, without what others did on another branch."""
    span = named_span(git, diff)
    with suppress(GitFailed):  # Where git cannot tell, all that differs is reviewed.
        if is_uncommitted(diff):
            if (git.scratch / "MERGE_HEAD").exists():
                merged = git.text("rev-parse", "--verify", "AUTO_MERGE^{tree}").strip()
                return replace(span, old=merged, target=span.old, merging=True)
        elif not (span.target or diff.split()[1:] or diff.strip().endswith(("^!", "^-"))):
            # In the middle of a merge, the files hold the other branch's work too.
            merging = span.new is None and (git.scratch / "MERGE_HEAD").exists()
            tips = (span.new or "HEAD", *["MERGE_HEAD"] * merging)
            fork = git.text("merge-base", span.old, *tips).strip()
            return replace(span, old=fork, target=span.old)
    return span


def diff_span(git: Git, revisions: Sequence[str], *, staged: bool = False) -> Span:
    """As `git diff` reads them, except that none means all uncommitted changes."""
    commit = git.commit
    if len(revisions) > (1 if staged else 2):
        raise Refused("Give one revision, two, or a range such as main..HEAD.")
    if len(revisions) == 2:
        return Span(commit(revisions[0]), commit(revisions[1]), tip=revisions[1])
    if revisions and revisions[0].endswith(("^!", "^-")):
        return replace(commit_span(git, commit(revisions[0][:-2])), tip=revisions[0][:-2])
    old, *rest = re.split(r"(\.\.\.?)", revisions[0] if revisions else "HEAD", maxsplit=1)
    if not rest:
        return Span(_head(git) if old == "HEAD" else commit(old), INDEX if staged else None)
    tip = rest[1] or "HEAD"
    old, new = commit(old or "HEAD"), commit(tip)
    if rest[0] == "..":
        return Span(old, new, tip=tip)
    return Span(git.text("merge-base", old, new).strip(), new, target=old, tip=tip)


def branch_of(git: Git, span: Span) -> str:
    """The branch that the newer side is, or else the one checked out if that is the same."""
    if span.tip != "HEAD":
        named = git.text("rev-parse", "--abbrev-ref", span.tip).strip()
        if named or span.new != _head(git):
            return named
    return git.text("branch", "--show-current").strip()


def commit_span(git: Git, commit: str) -> Span:
    """What a commit changed, against its first parent."""
    # From the commit itself, since a shallow clone's log says that its oldest has no parent.
    header = git.text("cat-file", "commit", commit).partition("\n\n")[0]
    parents = re.findall(r"^parent (\w+)$", header, re.MULTILINE)
    return Span(parents[0] if parents else git.empty_tree, commit)


def _head(git: Git) -> str:
    with suppress(Refused):
        return git.commit("HEAD")
    return git.empty_tree  # Nothing is committed yet.
