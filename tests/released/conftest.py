import pytest

from .stage import RELEASES, restore, seat_panel


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def root(tmp_path, release):
    """A folder with the release's store, and the project that its runs are about."""
    restore(release, folder := tmp_path.resolve())
    return folder


@pytest.fixture
def config(panel, root):
    return seat_panel(panel, root)
