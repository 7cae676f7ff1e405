"""Compares a file's diff with the one that was read before, ignoring line numbers."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from hashlib import sha256

from ...models.evidence import ChangedFile

_CONTEXT = 12
_NUMBER = re.compile(r"^\d+ ", re.MULTILINE)
_CHANGED = re.compile(r"^(\d+) ([+-]) ?(.*)", re.MULTILINE)


def _bare(text: str) -> list[str]:
    return _NUMBER.sub("", text).split("\n")


def patch_digests(files: Sequence[ChangedFile]) -> dict[str, str]:
    """A digest of each path's diff. Line numbers are left out, so a rebase does not change it."""
    digests: dict[str, str] = {}
    for file in files:
        text = "\n".join([digests.get(file.path, ""), file.name, *_bare(file.text)])
        digests[file.path] = sha256(text.encode()).hexdigest()[:16]
    return digests


def changed_lines(text: str) -> dict[tuple[int, bool], str]:
    """What a diff adds or removes, by the line's number and whether it is removed."""
    return {(int(n), sign == "-"): line for n, sign, line in _CHANGED.findall(text)}


def delta_of(before: str, file: ChangedFile) -> ChangedFile:
    """The stretches of the file's diff that differ from `before`, or all of it if shorter."""
    text = "\n".join(_differences(before, file.text))
    if not 0 < len(text) < len(file.text):
        return file
    return ChangedFile(path=file.path, name=f"{file.name}, since it was last read", text=text)


def _differences(before: str, now: str) -> Iterator[str]:
    old, lines = _bare(before), now.split("\n")
    for group in SequenceMatcher(None, old, _bare(now)).get_grouped_opcodes(_CONTEXT):
        yield "@@"
        for kind, old_start, old_end, start, end in group:
            if kind != "equal":
                yield from (f"(was) {line}" for line in old[old_start:old_end])
            yield from (line if kind == "equal" else f"(now) {line}" for line in lines[start:end])


def reverted_lines(before: str, now: str) -> set[str]:
    """The lines of `before` whose whole hunk the diff has dropped, with nothing in its place."""
    kept = [_bare(hunk)[1:] for hunk in _hunks(now)]
    touched = {line for hunk in kept for line in hunk if line[1:].strip()}
    dropped = (hunk for hunk in _hunks(before) if touched.isdisjoint(_bare(hunk)[1:]))
    return {line.strip() for hunk in dropped for line in changed_lines(hunk).values()}


def _hunks(text: str) -> list[str]:
    """The diff's hunks, each without its first `@@`. A new file's diff has none."""
    return re.split(r"^@@", text, flags=re.MULTILINE)[1:]
