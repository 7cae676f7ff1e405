"""What the benchmarks share: the scripted panel of the tests, and a home of their own."""

import json
import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.panel import Panel
from support.places import DATA


@contextmanager
def scripted_panel(port=0):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MOOT_HOME"] = folder
        panel = Panel(Path(folder), port)
        try:
            yield panel
        finally:
            panel.close()


def data_rows(name):
    if not (DATA / name).exists():
        sys.exit(f"Set MOOT_TEST_DATA to a folder that holds {name}. See docs/benchmarks.md.")
    with (DATA / name).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def judge(name, shown, target, met):
    """Print one figure beside its target, and return whether it met it."""
    print(f"{name}: {shown} (target: {target}){'' if met else '  MISSED'}")
    return met
