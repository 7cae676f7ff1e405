import pytest

from moot.decision_graph.memory import SqlMemory
from moot.decision_graph.store import Store
from moot.service import Council


@pytest.fixture
def config(panel):
    panel.script(ada="Queue", bo="Queue", cy="Queue")
    return panel.config()


@pytest.fixture
async def council(config):
    async with Council(config) as opened:
        yield opened


@pytest.fixture
def decide(panel, council):
    """Holds a one-round debate in which the seats cast these votes, or all the one."""

    async def hold(question, *votes, **arguments):
        panel.script(**dict(zip(("ada", "bo", "cy"), votes * 3, strict=False)))
        panel.seen.clear()
        return await council.deliberate(question, **{"rounds": 1} | arguments)

    return hold


@pytest.fixture
def memory(home):
    """The Council's store, for putting decisions straight in."""
    store = Store(home / "moot" / "decision_graph.db")
    yield SqlMemory(store, None, None)
    store.close()


@pytest.fixture
def repo(tmp_path):
    def make(name):
        (tmp_path / name / ".git").mkdir(parents=True)
        (tmp_path / name / "src").mkdir()
        return tmp_path / name

    return make
