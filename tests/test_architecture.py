"""docs/architecture.md names only what exists, and leaves no package out."""

import re

from support.places import ROOT

PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
FOLDERS = ("models", "adapters", "deliberation", "decision_graph", "service")
# In prose, in tables and in the picture alike. A link is relative to the page, and is left out.
PATHS = set(re.findall(r"(?<![\w./(-])(?:(?:[\w.]+/)+[\w.-]*|\w+\.(?:py|toml))(?<!\.)", PAGE))


def test_every_path_exists():
    assert {"pyproject.toml", ".ci/run", "models/", "deliberation/runtime/run.py"} <= PATHS
    assert [path for path in sorted(PATHS) if not (ROOT / path).exists()] == []


def test_every_package_of_the_five_folders_is_named():
    packages = [
        f"{folder}/{marker.parent.name}/"
        for folder in FOLDERS
        for marker in (ROOT / folder).glob("*/__init__.py")
    ]
    assert packages and [package for package in packages if package not in PATHS] == []
