"""The files that this process's output goes to. They grow while a review runs."""

import os
from contextlib import suppress
from pathlib import Path


def output_files(root: Path) -> set[str]:
    """Those under `root`, as in `moot review > out.json` or `moot review 2>&1 | tee out.log`."""
    import psutil

    written: list[str] = []
    with suppress(psutil.Error):
        written += [file.path for file in psutil.Process().open_files() if file.fd in (1, 2)]
    for pid in psutil.pids() if os.name == "posix" else ():
        with suppress(psutil.Error, OSError):
            # The programs of one pipeline share a process group.
            if os.getpgid(pid) == os.getpgrp() and (process := psutil.Process(pid)).name() == "tee":
                written += [file.path for file in process.open_files() if file.fd > 0]
    paths = map(Path, written)
    return {path.relative_to(root).as_posix() for path in paths if path.is_relative_to(root)}
