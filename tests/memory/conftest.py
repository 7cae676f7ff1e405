import pytest

from moot.adapters.embedders.load import load_embedder
from moot.decision_graph.memory import SqlMemory
from moot.models.config import DecisionGraph, Embedding
from moot.service import Council
from support.needs import require
from support.stored import store_at


@pytest.fixture
def graph(where):
    """The config's `decision_graph`. A file is left to its default, in the home folder."""
    return {"url": where} if isinstance(where, str) else {}


@pytest.fixture
def config(panel, graph):
    panel.script(ada="Queue", bo="Queue", cy="Queue")
    return panel.config(decision_graph=graph)


@pytest.fixture
async def council(config):
    async with Council(config) as opened:
        yield opened


@pytest.fixture(scope="session")
def embedder():
    """The default model. A test that needs it is skipped if it cannot be had."""
    loaded = load_embedder(Embedding())
    require(loaded.notice is None, "the embedding model")
    return loaded


@pytest.fixture(params=["tfidf", "onnx"])
async def searcher(request, panel, graph):
    if request.param == "onnx":
        request.getfixturevalue("embedder")
    config = panel.config(embedding={"backend": request.param}, decision_graph=graph)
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
def memory(home, graph):
    """The Council's store, for putting decisions straight in."""
    store = store_at(graph.get("url") or home / "moot" / "decision_graph.db")
    yield SqlMemory(store, None, DecisionGraph())
    store.close()


@pytest.fixture
def repo(tmp_path):
    def make(name):
        (tmp_path / name / ".git").mkdir(parents=True)
        (tmp_path / name / "src").mkdir()
        return tmp_path / name

    return make


@pytest.fixture
def traces(home, where, request):
    """Where words are left: in any byte of the home folder, or any row in PostgreSQL."""

    def find(*words):
        held = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
        if isinstance(where, str):
            sql = request.getfixturevalue("postgres").sql
            for (name,) in sql("SELECT tablename FROM pg_tables WHERE schemaname = 'moot'", where):
                held[name] = str(sql(f"SELECT * FROM moot.{name}", where)).encode()
        return [(at, word) for at in held for word in words if word.encode() in held[at].lower()]

    return find
