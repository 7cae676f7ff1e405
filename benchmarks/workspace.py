"""The file tree and search on a large project, against ripgrep.

    python benchmarks/workspace.py [FILES]

The project is a git repository of 2 kB source files, 50 to a folder, with a 100-line .gitignore.
Each figure is the best of 3 on a warm cache. Exits 1 if the tree takes 200 ms or more, or a
search takes over twice as long as `rg`, which uses every core.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from common import judge

from moot.adapters.workspace.workspace import LocalWorkspace
from moot.models.evidence import ReadLimits, ToolRequest

PATTERNS = ("needle_in_haystack", r"def \w+_in_hay\w+\(")
BODY = "".join(f"def handler_{n}(request):\n    return reply(request, {n})\n" for n in range(36))


def build(root, count):
    for n in range(count):
        folder = root / f"package{n // 2500}" / f"module{n // 50 % 50}"
        if n % 50 == 0:
            folder.mkdir(parents=True)
        needle = "def needle_in_haystack():\n" * (n % 5000 == 4999)
        (folder / f"file{n % 50}.py").write_text(BODY + needle)
    (root / ".gitignore").write_text("".join(f"*.out{n}\ncache{n}/\n" for n in range(50)))
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)


def best(work):
    """Seconds by the clock, seconds of processor time, and the answer."""
    runs = []
    for _ in range(3):
        wall, cpu = time.perf_counter(), sum(os.times()[:4])
        answer = work()
        runs.append((time.perf_counter() - wall, sum(os.times()[:4]) - cpu, answer))
    return min(runs)


def workspace(root):
    return LocalWorkspace(str(root), ReadLimits(timeout=120), str)


def search(root, pattern):
    request = ToolRequest(name="search_code", arguments={"pattern": pattern})
    return workspace(root).use(request, 24_000)


def measure(root):
    ms = best(lambda: workspace(root).tree(3, 100))[0] * 1000
    met = [judge("File tree", f"{ms:.0f} ms", "under 200 ms", ms < 200)]
    for pattern in PATTERNS:
        ours, our_cpu, found = best(partial(search, root, pattern))
        ripgrep = partial(subprocess.check_output, ["rg", "-n", pattern, "."], cwd=root)
        theirs, their_cpu, lines = best(ripgrep)
        assert len(found.splitlines()) == len(lines.splitlines())
        shown = (
            f"{ours:.2f} s, against {theirs:.2f} s: {ours / theirs:.1f} times; "
            f"processor time {our_cpu:.2f} s, against {their_cpu:.2f} s"
        )
        met.append(judge(f"Search for {pattern}", shown, "2 times", ours <= 2 * theirs))
    return all(met)


if __name__ == "__main__":
    if not shutil.which("rg"):
        sys.exit("Install ripgrep to compare with.")
    with tempfile.TemporaryDirectory() as folder:
        build(root := Path(folder).resolve(), int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
        sys.exit(not measure(root))
