import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.util import find_spec
from threading import Thread

import numpy as np
import pytest

from moot.adapters.embedded.adapter import MODEL, REVISIONS
from moot.adapters.embedders.load import load_embedder
from moot.adapters.embedders.text import MAX_CHARS
from moot.adapters.hub import fetch
from moot.models.config import Embedding
from support.needs import require

MODELS = ["onnx", "sentence-transformers"]
ODD = ["", " \n", "?!", "🙂", "the", "a", "\0", "\udc80", "数据库", "Use PostgreSQL", "x" * 5000]
DATABASES = "PostgreSQL gives the billing service transactions and replication. "
GARDENS = "Roses need pruning in spring, and tulips like a sunny flower bed. "


@cache
def loaded(backend):
    if backend == "sentence-transformers":
        require(find_spec("sentence_transformers"), "the sentence-transformers extra")
    embedder = load_embedder(Embedding(backend=backend))
    require(embedder.notice is None, f"the embedding model ({embedder.notice})")
    assert embedder.name.startswith(backend)
    return embedder


def load_in_a_new_process(**env):
    """The name and notice of the default embedder. Anything else on stdout fails the parse."""
    code = """
import json
from moot.adapters import hub
from moot.adapters.embedders.load import load_embedder
from moot.models.config import Embedding
hub.REACH_SECONDS = 0.5
embedder = load_embedder(Embedding())
print(json.dumps([embedder.name, embedder.notice]))
"""
    env = os.environ | {"HF_HUB_OFFLINE": "0"} | env
    return json.loads(subprocess.check_output([sys.executable, "-c", code], env=env, timeout=120))


@pytest.fixture
def empty_hub():
    """The address of a hub that has no models, and the headers of each request to it."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.headers)
            self.send_error(404)

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


@pytest.fixture
def folder(tmp_path):
    """A copy of the default model, as a user might keep one."""
    loaded("onnx")
    source = fetch("Xenova/all-MiniLM-L6-v2", ["tokenizer.json", "onnx/model_quantized.onnx"])
    (folder := tmp_path / "mine").mkdir()
    shutil.copy(source / "tokenizer.json", folder)
    shutil.copy(source / "onnx/model_quantized.onnx", folder / "model.onnx")
    return folder


@pytest.mark.parametrize("backend", [*MODELS, "tfidf"])
class TestEveryBackEnd:
    def test_any_text_scores_one_with_itself(self, backend):
        scores = loaded(backend).compare(ODD, ODD)
        assert scores.dtype == np.float32
        assert np.isfinite(scores).all()
        assert scores.diagonal().tolist() == [1] * len(ODD)
        assert loaded(backend).compare([""], [""]).tolist() == [[1]]

    def test_rows_are_the_left_texts_and_like_texts_score_higher(self, backend):
        scores = loaded(backend).compare(["Is PostgreSQL right for billing?"], [GARDENS, DATABASES])
        assert scores.shape == (1, 2)
        assert scores[0, 1] > scores[0, 0] + 0.2
        assert loaded(backend).compare([], ["a"]).shape == (0, 1)
        assert loaded(backend).compare([], []).shape == (0, 0)

    def test_the_end_of_a_long_text_counts(self, backend):
        opening = DATABASES * 30
        assert loaded(backend).compare([opening], [opening + GARDENS * 60])[0, 0] < 0.8


@pytest.mark.parametrize("backend", MODELS)
def test_a_vector_does_not_depend_on_its_batch_or_thread(backend):
    texts = ["Use PostgreSQL", GARDENS * 30, ""]
    together = loaded(backend).embed(texts)
    with ThreadPoolExecutor() as pool:
        alone = np.concatenate(list(pool.map(lambda text: loaded(backend).embed([text]), texts)))
    assert np.array_equal(together, alone)
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.outside
def test_the_two_runtimes_agree_on_meaning_but_not_on_a_name():
    texts = ["Use PostgreSQL", DATABASES * 30 + GARDENS * 30]
    onnx, torch = (loaded(backend) for backend in MODELS)
    assert (onnx.embed(texts) * torch.embed(texts)).sum(axis=1).min() > 0.95
    assert onnx.name != torch.name


@pytest.mark.parametrize("backend", ["onnx", "tfidf"])
def test_a_huge_text_is_measured_by_its_two_ends(backend):
    end = "x" * (MAX_CHARS // 2)
    one, two = (f"{end} {middle * 30_000} {end}" for middle in (DATABASES, GARDENS))
    assert loaded(backend).compare([one], [two])[0, 0] == 1


def test_tfidf_keeps_no_vectors_and_is_not_swayed_by_filler():
    tfidf = loaded("tfidf")
    assert tfidf.embed(["a"]) is None
    assert tfidf.compare(["Should we use Redis?"], ["Should we use Kafka?"])[0, 0] < 0.4
    assert tfidf.compare(["C++", "migrate"], ["C#", "do not migrate"]).max() < 0.85


def test_a_cached_model_loads_with_no_request(empty_hub):
    address, requests = empty_hub
    expected = [loaded("onnx").name, None]
    assert load_in_a_new_process(HF_ENDPOINT=address) == expected
    assert requests == []


def test_a_missing_model_falls_back_and_no_token_or_telemetry_is_sent(empty_hub, tmp_path):
    address, requests = empty_hub
    name, notice = load_in_a_new_process(
        HF_ENDPOINT=address, HF_HUB_CACHE=str(tmp_path), HF_TOKEN="hf_dummy", AI_AGENT="host"
    )
    assert name == "tfidf"
    assert "TF-IDF" in notice
    assert "404" in notice
    (headers,) = requests
    assert "Authorization" not in headers
    assert "agent/" not in headers["User-Agent"]


def test_the_demonstrations_weights_are_asked_for_by_their_commit(tmp_path):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(404 if "/tree/" in self.path else 200)
            self.end_headers()
            self.wfile.write(json.dumps({"id": MODEL, "sha": "0" * 40}).encode())

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_CACHE": tmp_path}
        command = [sys.executable, "-m", "moot.adapters.embedded.model_process", MODEL]
        said = subprocess.check_output(command, env=os.environ | hub, timeout=120)
        server.shutdown()
    assert f"/tree/{REVISIONS[MODEL]}" in asked[-1]
    assert "Cannot download" in json.loads(said)["error"]


def test_a_network_that_never_answers_falls_back(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}"
        name, notice = load_in_a_new_process(HF_ENDPOINT=address, HF_HUB_CACHE=str(tmp_path))
    assert name == "tfidf"
    assert "timed out" in notice


def test_a_folder_is_found_beside_the_config_and_never_in_the_current_one(folder, monkeypatch):
    assert load_embedder(Embedding(model=str(folder))).name.startswith("onnx:mine@")
    assert load_embedder(Embedding(model="mine"), folder.parent).name.startswith("onnx:mine@")
    monkeypatch.chdir(folder.parent)
    assert "no folder" in load_embedder(Embedding(model="./mine")).notice


def test_other_weights_in_the_same_folder_get_another_name(folder):
    before = load_embedder(Embedding(model=str(folder))).name
    with (folder / "model.onnx").open("ab") as file:
        file.write(b"\x32\x01x")  # Sets the model's doc_string field.
    after = load_embedder(Embedding(model=str(folder))).name
    assert after.startswith("onnx:mine@")
    assert after != before


def test_a_damaged_model_falls_back_quietly(folder, capfd):
    (folder / "model.onnx").write_bytes(b"not a model")
    embedder = load_embedder(Embedding(model=str(folder)))
    assert embedder.name == "tfidf"
    assert str(folder) in embedder.notice
    assert capfd.readouterr().out == ""


def test_without_the_extra_onnx_serves_and_says_so(monkeypatch):
    expected = loaded("onnx").name
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    monkeypatch.delitem(sys.modules, "moot.adapters.embedders.sentence", raising=False)
    embedder = load_embedder(Embedding(backend="sentence-transformers"))
    assert embedder.name == expected
    assert "extra" in embedder.notice
