import pytest

from support.project import Project
from support.reviews import AFTER, BEFORE


@pytest.fixture
def project(tmp_path):
    """A repository with one uncommitted bug."""
    return Project(tmp_path / "project").commit({"stats.py": BEFORE}).write({"stats.py": AFTER})
