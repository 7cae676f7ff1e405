import pytest

from support.workers import Worker


@pytest.fixture
def url(postgres):
    return postgres.database()


@pytest.fixture
def hire(tmp_path):
    """Starts a worker, which is killed after the test."""
    hired = []

    def start(config, *arguments, **options):
        hired.append(Worker(config, tmp_path / f"worker-{len(hired)}.log", *arguments, **options))
        return hired[-1]

    yield start
    for worker in hired:
        worker.kill()
