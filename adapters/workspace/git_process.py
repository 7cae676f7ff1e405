"""One run of git, with a limit on its time and on its output."""

import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Timer
from typing import IO

from ...models.evidence import Refused
from .clock import Deadline

MAX_OUTPUT_BYTES = 32_000_000
_PIECE_BYTES = 65_536


class GitFailed(Refused):
    pass


def run(
    argv: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    deadline: Deadline,
    *,
    stdin: bytes = b"",
    limit: int = MAX_OUTPUT_BYTES,
    codes: Sequence[int] = (0,),
) -> bytes | None:
    """What git printed, or None if that passed `limit`. Its errors may quote files, so they go."""
    deadline.check()
    with tempfile.TemporaryFile() as given:
        given.write(stdin)
        given.seek(0)
        with subprocess.Popen(
            argv, cwd=cwd, env=env, stdin=given, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            timer = Timer(deadline.left, process.kill)
            timer.start()
            assert process.stdout
            output = _read_past(process.stdout, limit)
            if len(output) > limit:
                process.kill()
            code = process.wait()
            timer.cancel()
    deadline.check()
    if len(output) > limit:
        return None
    if code not in codes:
        raise GitFailed(
            f"git {argv[1]} failed. The history may lack what it needs: moot never fetches."
        )
    return output


def _read_past(stream: IO[bytes], limit: int) -> bytes:
    """To the end, or one byte past `limit`. A single read would set aside the whole limit first."""
    output = bytearray()
    while piece := stream.read(min(_PIECE_BYTES, limit + 1 - len(output))):
        output += piece
    return bytes(output)
