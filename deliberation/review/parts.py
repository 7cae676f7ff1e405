"""Cuts a change into parts that every seat can take in.

All seats get the same parts, so the smallest window decides their size. Files keep their order,
which keeps a folder's files together, and a file is split only if it fills more than a part.
"""

from collections.abc import Iterator, Sequence
from hashlib import sha256

from ...models.errors import BadRequest
from ...models.evidence import ChangedFile
from ...models.review.brief import Part, ReviewBrief
from ...models.seat import Seat
from ..evidence.prompts import SHOWN_BYTES
from ..prompting.templates import material
from .prompts import blind_prompt

PART_BYTES = 200_000
"""The most in one part, however large the window: a model reads a longer prompt less well."""
_LEAST_BYTES = 2_000
_BYTES_PER_TOKEN = 3
"""On the safe side for code with line numbers."""
_PIECE_NAME_BYTES = 30


def bytes_for_change(brief: ReviewBrief) -> int:
    """The bytes of a change that fit into one prompt, beside all else in `brief`."""
    limit = PART_BYTES
    for seat in brief.seats:
        if seat.context_window:
            prompt = blind_prompt(brief.model_copy(update={"parts": ((), ())}), 0, seat)
            free = _prompt_bytes(seat, seat.context_window) - len(
                (prompt.system + prompt.text).encode()
            )
            # Look-ups, or the findings to check, are added to the same prompt.
            limit = min(limit, free - min(SHOWN_BYTES, free // 3))
            if limit < _LEAST_BYTES:
                raise BadRequest(
                    f"The window of {seat.label}, {seat.context_window:,} tokens, leaves no space "
                    "for the change. Send less context, raise its context_window, or leave it out."
                )
    return limit


def _prompt_bytes(seat: Seat, window: int) -> int:
    return (window - min(seat.max_tokens, window // 2)) * _BYTES_PER_TOKEN


def in_parts(files: Sequence[ChangedFile], limit: int) -> tuple[Part, ...]:
    parts: list[list[ChangedFile]] = []
    left = 0
    for file in files:
        fence = len(material(file.name, " ").encode()) + _PIECE_NAME_BYTES
        for piece in file.pieces(max(limit - fence, _LEAST_BYTES // 2)):
            size = len(piece.text.encode()) + fence
            if size > left:
                parts.append([])
                left = limit
            parts[-1].append(ChangedFile(path=file.path, name=piece.name, text=piece.text))
            left -= size
    return tuple(tuple(_with_surroundings(part, files, limit)) for part in parts)


def _with_surroundings(
    part: Sequence[ChangedFile], files: Sequence[ChangedFile], limit: int
) -> Iterator[ChangedFile]:
    """Adds the code around each file's edits, where that fits into what is left of `limit`."""
    whole = {file.name: file for file in files}
    bytes_left = limit - sum(len(material(piece.name, piece.text).encode()) + 2 for piece in part)
    for piece in part:
        file = whole.get(piece.name, piece)
        more = len(file.shown.encode()) - len(piece.text.encode())
        yield file if more <= bytes_left else piece
        bytes_left -= more if more <= bytes_left else 0


def digests_of(files: Sequence[ChangedFile]) -> dict[str, str]:
    """By path, a digest of all the text that is sent for it."""
    digests: dict[str, str] = {}
    for file in files:
        text = digests.get(file.path, "") + file.name + file.text
        digests[file.path] = sha256(text.encode()).hexdigest()[:16]
    return digests
