import pytest

from moot.decision_graph.store.journal import SqlJournal
from support.stored import store_at


@pytest.fixture
def path(tmp_path):
    return tmp_path / "decision_graph.db"


@pytest.fixture
def open_store(where):
    opened = []

    def open_(at=where):
        opened.append(store_at(at))
        return opened[-1]

    yield open_
    for store in opened:
        store.close()


@pytest.fixture
def store(open_store):
    return open_store()


@pytest.fixture
def journal(store):
    return SqlJournal(store)


@pytest.fixture
def other(open_store):
    """A second journal on the same store."""
    return SqlJournal(open_store())
