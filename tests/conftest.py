"""Every test runs with a scrubbed environment and a temporary home."""

import gc
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from support.new_stores import quick_new_stores
from support.panel import Panel
from support.postgres import running
from support.sealed import Sealed
from support.starts import warm_starts
from support.sweeps import sweep

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=sweep(100)
)
settings.load_profile("seeded")

# What programs need in order to run and to download the embedding model. No key is among them.
KEPT = ("PATH", "LANG", "CI", "TMPDIR", "SYSTEMROOT", "SSL_CERT_FILE", "SSL_CERT_DIR")
KEPT_PREFIXES = ("HF_HUB_", "MOOT_TEST_", "PYTEST_")
MODEL_CACHE = os.environ.get("HF_HUB_CACHE") or str(Path.home() / ".cache/huggingface/hub")

# A test is marked `outside` if it uses one of these fixtures, or has one of these parameters.
OUTSIDE_FIXTURES = {"postgres", "browser", "llama", "sealed"}
OUTSIDE_PARAMETERS = [
    ("where", "postgresql"),
    ("to", "postgresql"),
    ("backend", "sentence-transformers"),
]


def pytest_itemcollected(item):
    given = item.callspec.params.items() if hasattr(item, "callspec") else ()
    if OUTSIDE_FIXTURES & set(item.fixturenames) or any(p in OUTSIDE_PARAMETERS for p in given):
        item.add_marker("outside")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since a worker often waits for a timeout or for another process."""
    return min(os.cpu_count() + 1, 8)


def pytest_collection_finish():
    # What has been imported stays to the end, and each full collection would walk all of it.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True, scope="session")
def _scrubbed(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name not in KEPT and not name.startswith(KEPT_PREFIXES):
                patch.delenv(name)
        patch.setenv("HF_HUB_CACHE", MODEL_CACHE)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        with warm_starts(), quick_new_stores():
            yield


@pytest.fixture(scope="session")
def _new_folder(tmp_path_factory):
    """pytest numbers a new folder by listing all the earlier ones, which is slow for thousands."""
    parent = tmp_path_factory.mktemp("folders")
    return lambda name: Path(tempfile.mkdtemp(prefix=name, dir=parent))


@pytest.fixture(autouse=True)
def home(_scrubbed, _new_folder, monkeypatch):
    folder = _new_folder("home")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("MOOT_HOME", str(folder / "moot"))
    # A run belongs to the repository that it is started in, which must not be moot's own.
    monkeypatch.chdir(_new_folder("current"))
    return folder


@pytest.fixture
def panel(_new_folder):
    scripted = Panel(_new_folder("config"))
    yield scripted
    scripted.close()


@pytest.fixture
def sealed(tmp_path):
    """The real CLIs."""
    return Sealed(tmp_path)


@pytest.fixture(scope="session")
def postgres(_scrubbed, tmp_path_factory):
    with running(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def where(request, tmp_path):
    """An empty store's file, and then its URL."""
    if request.param == "sqlite":
        return tmp_path / "decision_graph.db"
    return request.getfixturevalue("postgres").database()
