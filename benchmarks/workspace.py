"""The file tree and search on a large project, against ripgrep.

    python benchmarks/workspace.py [FILES]

The project is a git repository of 2 kB source files, 50 to a folder, with a 100-line .gitignore.
Each figure is the best of 3 on a warm cache. Exits 1 if the tree takes 200 ms or more, or a
search takes over twice as long as `rg`, which uses every core.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from moot.adapters.workspace.workspace import LocalWorkspace
from moot.models.evidence import Guard, ToolRequest

TREE_MS, TIMES_RIPGREP = 200, 2
PATTERNS = ("needle_in_haystack", r"def \w+_in_hay\w+\(", "(?i)NEEDLE|thimble")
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
    times = []
    for _ in range(3):
        start = time.perf_counter()
        answer = work()
        times.append((time.perf_counter() - start) * 1000)
    return min(times), answer


def workspace(root):
    return LocalWorkspace(str(root), Guard(timeout=120), str)


def search(root, pattern):
    request = ToolRequest(name="search_code", arguments={"pattern": pattern})
    return workspace(root).use(request, 24_000)


def measure(root):
    tree_ms, _ = best(lambda: workspace(root).tree(3, 100))
    print(f"file tree: {tree_ms:.0f} ms\n{'search':24}{'moot ms':>9}{'rg ms':>9}{'ratio':>7}")
    ratios = []
    for pattern in PATTERNS:
        ours, found = best(partial(search, root, pattern))
        theirs, lines = best(partial(subprocess.check_output, ["rg", "-n", pattern, "."], cwd=root))
        assert len(found.splitlines()) == len(lines.splitlines())
        ratios.append(ours / theirs)
        print(f"{pattern:24}{ours:9.0f}{theirs:9.0f}{ratios[-1]:7.1f}")
    return tree_ms < TREE_MS and max(ratios) <= TIMES_RIPGREP


if __name__ == "__main__":
    if not shutil.which("rg"):
        sys.exit("Install ripgrep to compare with.")
    with tempfile.TemporaryDirectory() as folder:
        build(root := Path(folder).resolve(), int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
        sys.exit(not measure(root))
