"""Things that a user's machine may lack. A test that needs one skips there, and fails in CI."""

import json
import os
from importlib import import_module

import pytest

from .places import DATA


def require(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def require_module(name, extra):
    try:
        return import_module(name)
    except ModuleNotFoundError:
        return require(False, f"{name}: install moot's {extra} extra")


def rows(name):
    """The rows of a labelled data set that is kept outside the repository."""
    path = DATA / name
    if os.environ.get("MOOT_TEST_WITHOUT_DATA"):
        pytest.skip(f"needs {name}")
    require(path.exists(), f"{name} in the folder that MOOT_TEST_DATA names")
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
