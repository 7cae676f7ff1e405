"""Times reading a change for a review, at sizes that double, and measures the memory it takes.

python benchmarks/changes.py
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

from common import judge

from moot.adapters.workspace.workspace import LocalWorkspace
from moot.models.evidence import ReadLimits

LINES = 250
"""In a file. Every other one changes, which makes a diff of about 20 kB."""


def commit(root: Path, files: int, word: str) -> None:
    for number in range(files):
        lines = (
            f"value_{number}_{n} = compute({n}, '{word if n % 2 else 'unchanged'} words')\n"
            for n in range(LINES)
        )
        (root / f"file_{number}.py").write_text("".join(lines))
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "--all"], ["commit", "-m", word]):
        subprocess.run([*git, *arguments], cwd=root, check=True, capture_output=True)


def measure(files: int) -> tuple[float, float]:
    """Processor time and peak memory, for each file."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        commit(root, files, "earlier")
        commit(root, files, "later")

        def read() -> int:
            change = LocalWorkspace(str(root), ReadLimits(), str).change((), "HEAD^!")
            assert len(change.files) == files
            return sum(len(piece.text) for file in change.files for piece in file.pieces(8_000))

        wall, cpu = time.perf_counter(), sum(os.times()[:4])
        size = read()
        wall, cpu = time.perf_counter() - wall, sum(os.times()[:4]) - cpu
        tracemalloc.start()
        read()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    took = f"{wall:.1f} s, {cpu:.2f} s of CPU, {peak / 1e6:.1f} MB"
    print(f"{size / 1e6:.1f} MB in {files} files: {took}")
    return cpu / files, peak / files


if __name__ == "__main__":
    smallest, _, largest = (measure(count) for count in (50, 100, 200))
    growth = max(large / small for small, large in zip(smallest, largest, strict=True))
    sys.exit(
        not judge(
            "Cost a file, at four times the size", f"{growth:.1f} times", "1.5", growth <= 1.5
        )
    )
