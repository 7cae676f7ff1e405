import pytest

from support.project import TOKEN, Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def outside(tmp_path):
    """Beside the project, and with a name that begins as the project's does."""
    return Project(tmp_path / "project-private").write({"plans.txt": TOKEN})
