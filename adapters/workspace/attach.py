"""The files and the diff that a caller attaches, with word of all that was left out."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from ...models.base import plural, shares
from ...models.call import Image
from ...models.evidence import Attached, Attachment, Refused, names_images
from .clock import Deadline
from .file_kinds import has_binary_name
from .files import Files, Withheld
from .git.changes import open_history
from .git.spans import named_span
from .matching import matching
from .reading import whole_file

MAX_BYTES = 200_000
MAX_FILES = 200
MAX_IMAGES = 10
MAX_IMAGE_BYTES = 3_500_000
"""For all images together. In base64 that is under the 5 MB that Anthropic takes of one."""
_TIMEOUTS = 6
"""Attaching is many reads, so it has this many times a tool's timeout."""
_NAMED = 20


class _Bundle:
    def __init__(self, files: Files) -> None:
        self.files, self.deadline = files, Deadline(_TIMEOUTS * files.guard.timeout)
        self.texts: dict[str, str] = {}
        self.images: dict[str, Image] = {}
        self.withheld: dict[str, str] = {}
        self.surplus: list[str] = []
        self.notes: list[str] = []

    def add(self, path: str, name: str, read: Callable[[], str]) -> None:
        if len(self.texts) >= MAX_FILES:
            self.surplus.append(path)
            return
        try:
            self.texts[name] = read()
        except Withheld as refusal:
            self.withheld[path] = refusal.reason

    def add_diff(self, diff: str) -> tuple[str, ...]:
        with open_history(self.files, self.deadline) as history:
            span = named_span(history.git, diff)
            changes, outside = history.changes(span)
            for change in changes:
                name = f"diff of {history.title(change)}"
                self.add(change.path, name, partial(history.patch, change))
        if outside:
            count = plural(outside, "changed file")
            self.notes.append(f"The diff leaves out {count} outside the working directory.")
        if not changes:
            self.notes.append(f"The diff ({diff}) is empty.")
        return span.versions

    def add_files(self, given: str) -> None:
        asked, paths, withheld = matching(self.files, given, self.deadline)
        self.withheld |= withheld
        for path in paths:
            if names_images(asked) and names_images(path):
                self._add_image(path)
            else:
                self.add(path, path, partial(whole_file, self.files, path))
        # A glob may pass over what is ignored, as long as it finds something.
        for path in (paths or withheld) if has_binary_name(asked) else ():
            if why := self.withheld.get(path) or (path in self.surplus and "one file too many"):
                raise Refused(f"{path} cannot be attached: it is {why}.")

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
        attachments: list[Attachment] = []
        cut: list[str] = []
        sizes = [len(text.encode()) for text in self.texts.values()]
        for (name, text), size, share in zip(
            self.texts.items(), sizes, shares(sizes, MAX_BYTES), strict=True
        ):
            if size > share:
                kept = text.encode()[:share].decode(errors="ignore").rpartition("\n")[0]
                text = f"{kept}\n(Cut for length. The tools can read the rest.)"
                cut.append(name)
            attachments.append(Attachment(name=self.files.clean(name), text=text))
        warnings = [
            withheld_warning(self.withheld),
            _listed(f"Cut to keep the attachments within {MAX_BYTES // 1000} kB", cut),
            _listed(f"Not attached, since {MAX_FILES} files is the most", self.surplus),
            *self.notes,
        ]
        return Attached(
            attachments=tuple(attachments),
            images=tuple(self.images.values()),
            versions=versions,
            left_out=len(self.withheld) + len(self.surplus),
            warnings=tuple(self.files.clean(warning) for warning in warnings if warning),
        )


def attach(files: Files, patterns: Sequence[str], diff: str | None) -> Attached:
    bundle = _Bundle(files)
    versions = bundle.add_diff(diff) if diff else ()
    for pattern in patterns:
        bundle.add_files(pattern)
    return bundle.finish(versions)


def withheld_warning(reasons: Mapping[str, str]) -> str:
    return _listed("Withheld from the seats", [f"{path} ({why})" for path, why in reasons.items()])


def _listed(title: str, names: Sequence[str]) -> str:
    more = f", and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return f"{title}: {', '.join(names[:_NAMED])}{more}." if names else ""
