import pytest

from moot.service import Council
from support.labs import TASK


@pytest.fixture
def task(tmp_path):
    path = tmp_path / "task.md"
    path.write_text(TASK, encoding="utf-8")
    return path


@pytest.fixture
def plan(task):
    async def make(config, chain="own", **arguments):
        async with Council(config) as council:
            return await council.plan(task, chain=chain, **arguments)

    return make
