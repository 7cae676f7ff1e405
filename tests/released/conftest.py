import pytest

from .stage import restore, seat_panel


@pytest.fixture
def root(tmp_path):
    """A folder with the released store, and the project that its runs are about."""
    restore(folder := tmp_path.resolve())
    return folder


@pytest.fixture
def config(panel, root):
    return seat_panel(panel, root)
