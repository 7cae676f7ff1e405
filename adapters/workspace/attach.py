"""The files and the diff that a caller attaches. They are sent whole, or the call is refused.

A panel that saw only a part would answer another question than the one asked. The exception is
what lies in a folder, a glob or a diff and is never meant for seats, such as a secret file or a
font. That is passed over with a warning, as long as something else is sent.
"""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from ...models.base import plural
from ...models.call import Image
from ...models.evidence import WITHHELD, Attached, Attachment, Refused, names_images
from .clock import Deadline
from .file_kinds import has_binary_name
from .files import PRIVATE_KEY, Files, Withheld, is_opaque
from .git.changes import CONFLICT, FILTERED, open_history
from .git.spans import named_span
from .matching import matching
from .reading import whole_file
from .rules import EXCLUDED, IGNORED, SECRET

MAX_BYTES = 200_000
MAX_FILES = 200
MAX_IMAGES = 10
MAX_IMAGE_BYTES = 3_500_000
"""For all images together. In base64 that is under the 5 MB that Anthropic takes of one."""
_TIMEOUTS = 6
"""Attaching is many reads, so it has this many times a tool's timeout."""
_NAMED = 20
_LEAVE_OUT = "To go on without it, add it to tool_security.exclude_patterns."
_WAYS_OUT = {
    IGNORED: "Copy it to a path that git does not ignore, or give its text as `context`.",
    EXCLUDED: "Lift that with a `!` pattern in tool_security.exclude_patterns.",
    CONFLICT: "Resolve the conflict first.",
    **dict.fromkeys([SECRET, PRIVATE_KEY], "Copy what the seats need into an ordinary file."),
}


class _Bundle:
    def __init__(self, files: Files) -> None:
        self.files, self.deadline = files, Deadline(_TIMEOUTS * files.guard.timeout)
        self.texts: dict[str, str] = {}
        self.images: dict[str, Image] = {}
        self.withheld: dict[str, str] = {}
        self.notes: list[str] = []

    def _add(self, path: str, name: str, read: Callable[[], str]) -> None:
        try:
            self.texts[name] = read()
        except Withheld as refusal:
            why = refusal.reason
            # Of the ignored files, only a tracked one in a diff gets here: it is part of a change.
            is_missed = is_opaque(refusal) or why in (CONFLICT, FILTERED, IGNORED)
            if is_missed and not has_binary_name(path):
                raise Refused(f"{_unsendable(path, why)} {_LEAVE_OUT}") from None
            self.withheld[path] = why
        size = sum(len(text.encode()) for text in self.texts.values())
        if size > MAX_BYTES or len(self.texts) > MAX_FILES:
            raise Refused(
                f"{path} cannot be attached: a call takes {MAX_FILES} files at most, of "
                f"{MAX_BYTES // 1000} kB in all. Attach less, and let the seats look up the rest. "
                "A review takes a larger change, in parts."
            )

    def add_diff(self, diff: str) -> tuple[str, ...]:
        with open_history(self.files, self.deadline) as history:
            span = named_span(history.git, diff)
            changes, outside = history.changes(span)
            for change in changes:
                name = f"diff of {history.title(change)}"
                self._add(change.path, name, partial(history.patch, change))
        if outside:
            count = plural(outside, "changed file")
            self.notes.append(f"The diff leaves out {count} outside the working directory.")
        if not self.texts:
            state = "has nothing that can be sent" if changes else "is empty"
            said = (f"The diff ({diff}) {state}.", withheld_warning(self.withheld), *self.notes)
            way_out = "Give another range, such as main...HEAD, or leave out `diff`."
            raise Refused(" ".join(filter(None, (*said, way_out))))
        return span.versions

    def add_files(self, given: str) -> None:
        asked, paths, withheld = matching(self.files, given, self.deadline)
        self.withheld |= withheld
        kinds = {_kind(path) for path in paths if not has_binary_name(path)}
        for path, why in withheld.items():
            # An ignored 002.local.sql beside 001.sql is meant too, as an ignored log is not.
            if why == IGNORED and not path.endswith("/") and _kind(path) in kinds:
                raise Refused(f"{_unsendable(path, why)} {_LEAVE_OUT}")
        for path in paths:
            if names_images(asked) and names_images(path):
                self._add_image(path)
            else:
                self._add(path, path, partial(whole_file, self.files, path))
            # Whoever asks for *.pdf means each one.
            if has_binary_name(asked) and path in self.withheld:
                raise Refused(_unsendable(path, self.withheld[path]))
        if not self.images.keys() & paths:
            _require_text(self.files, asked, paths, withheld)

    def _add_image(self, path: str) -> None:
        try:
            self.images[path] = self.files.image(path)
        except Withheld as refusal:
            self.withheld[path] = refusal.reason
        size = sum(len(image.data) for image in self.images.values()) * 3 // 4
        if len(self.images) > MAX_IMAGES or size > MAX_IMAGE_BYTES:
            raise Refused(
                f"{path} cannot be attached: a call takes {MAX_IMAGES} images at most, of "
                f"{MAX_IMAGE_BYTES / 1e6:g} MB in all."
            )

    def finish(self, versions: tuple[str, ...]) -> Attached:
        clean = self.files.clean
        warnings = [withheld_warning(self.withheld), *self.notes, *self.files.doubts()]
        return Attached(
            attachments=tuple(Attachment(name=clean(n), text=t) for n, t in self.texts.items()),
            images=tuple(self.images.values()),
            versions=versions,
            left_out=len(self.withheld),
            warnings=tuple(clean(warning) for warning in warnings if warning),
        )


def attach(files: Files, patterns: Sequence[str], diff: str | None) -> Attached:
    bundle = _Bundle(files)
    versions = bundle.add_diff(diff) if diff else ()
    for pattern in patterns:
        bundle.add_files(pattern)
    return bundle.finish(versions)


def require_text(files: Files, patterns: Sequence[str]) -> None:
    """Refuses a file, a folder or a glob that has no text to send."""
    deadline = Deadline(_TIMEOUTS * files.guard.timeout)
    for pattern in patterns:
        _require_text(files, *matching(files, pattern, deadline))


def _require_text(files: Files, asked: str, paths: Sequence[str], withheld: dict[str, str]) -> None:
    reasons: dict[str, str] = {}
    for path in paths:
        try:
            if files.read(path).strip():
                return
            reasons[path] = "empty"
        except Withheld as refusal:
            reasons[path] = refusal.reason
    path, why = next(iter((reasons | withheld).items()))
    opening = "" if path == asked else f"Nothing in {asked or '.'} can be sent. "
    raise Refused(opening + _unsendable(path, why))


def _kind(path: str) -> tuple[str, str]:
    """Its folder and its suffix."""
    return posixpath.dirname(path), posixpath.splitext(path)[1]


def _unsendable(path: str, why: str) -> str:
    way_out = _WAYS_OUT.get(why, "Name another file, or give what matters as `context`.")
    return f"{path} cannot be attached: it is {why}. {way_out}"


def withheld_warning(reasons: Mapping[str, str]) -> str:
    names = [f"{path} ({why})" for path, why in reasons.items()]
    more = f", and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return f"{WITHHELD}: {', '.join(names[:_NAMED])}{more}." if names else ""
