import os
from itertools import count
from pathlib import Path

import pytest

from moot.adapters.github import api
from support.github import GitHub
from support.needs import require
from support.project import Project
from support.pulls import AFTER, BEFORE, finding, review, votes


@pytest.fixture
def project(tmp_path):
    """With the branch `topic` checked out, which changes one line of stats.py."""
    project = Project(tmp_path / "shop").commit({"stats.py": BEFORE, "docs/a.md": "Prices.\n"})
    project.git("switch", "-c", "topic")
    return project.commit({"stats.py": AFTER, "a.txt": "a\n", "b.txt": "b\n"})


@pytest.fixture
def github(project, monkeypatch):
    monkeypatch.setattr(api, "WRITE_PAUSE", 0)
    server = GitHub(project)
    yield server
    server.close()


@pytest.fixture
def config(panel):
    """Two seats that find the bug."""
    votes(panel, finding())
    return panel.config()


@pytest.fixture
def post(project, config, github, tmp_path):
    """Reviews the pull request and posts, each time on a fresh runner with an empty store."""
    runners = count()

    def run(*flags, **env):
        home = {"MOOT_HOME": str(tmp_path / f"runner-{next(runners)}")}
        return review(project, config, "--pr", 7, "--post", *flags, env=github.env | home | env)

    return run


@pytest.fixture
def checkers():
    folder = os.environ.get("MOOT_TEST_CHECKERS")
    require(folder, "MOOT_TEST_CHECKERS, the folder that .ci/install-checkers filled")
    return Path(folder)
