"""A real llama-server, with a model that gives one answer to everything."""

import os
import socket
import subprocess
import time
from pathlib import Path
from urllib.request import urlopen

import pytest

from support.gguf import tiny_model
from support.needs import require

ANSWER = 'A queue loses nothing.\nVOTE: {"option": "Queue", "confidence": 0.9}'
KEY = "made-up-key-0123"
WINDOW = 16384


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    program = Path(os.environ.get("MOOT_TEST_LLAMA", "")) / "bin" / "llama-server"
    require(program.exists(), "llama.cpp: run .ci/install-llama DIR and set MOOT_TEST_LLAMA=DIR")
    folder = tmp_path_factory.mktemp("llama")
    model = tiny_model(folder / "tiny.gguf", says=ANSWER)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} -c {WINDOW} -np 1 -t 1 --api-key {KEY} --alias tiny"
    log = folder / "log"
    command = [program, "-m", model, *options.split()]
    with log.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out) as server:
        try:
            url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 120
            while not is_ready(url):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield url
        finally:
            server.kill()


def is_ready(url):
    try:
        with urlopen(f"{url}/health", timeout=5):
            return True
    except OSError:
        return False


async def test_it_takes_a_seat_and_votes(llama, convene):
    result = await convene(
        {"llama-server": {"base_url": llama, "api_key": KEY}}, ["llama-server", "llama-server"]
    )
    assert (result.status, result.absent) == ("complete", [])
    assert (result.verdict.outcome, result.verdict.option) == ("unanimous", "Queue")
    assert result.usage.input_tokens > 0
    assert result.usage.usd == 0


@pytest.mark.parametrize("protocol", ["chat", "responses", "anthropic"])
async def test_it_answers_with_real_counts_in_each_protocol_it_speaks(llama, connect, protocol):
    adapter = connect(llama, "llama-server", api_key=KEY, protocol=protocol)
    # The second prompt is served from the cache, which must not pass for a prompt cut short.
    for _ in range(2):
        answer = await adapter.ask("Queue or poll? " * 200, system="Be brief.")
        assert answer.text.strip() == ANSWER
        assert answer.usage.input_tokens > 3000
        assert answer.usage.output_tokens == 2
    assert answer.usage.cache_read_tokens > 0
    assert await adapter.list_models() == ["tiny"]


async def test_no_call_is_lost_to_a_connection_that_it_has_closed(llama, connect):
    adapter = connect(llama, "llama-server", api_key=KEY)
    assert {(await adapter.ask()).text.strip() for _ in range(300)} == {ANSWER}


async def test_each_of_its_faults_has_the_true_reason(llama, connect):
    adapter = connect(llama, "llama-server", api_key=KEY)
    capped = await adapter.fail(max_tokens=1)
    too_long = await adapter.fail("x" * (WINDOW + 1))
    wrong_key = await connect(llama, "llama-server", api_key="wrong").fail()

    assert (capped.fault.reason, capped.partial.usage.output_tokens) == ("truncated", 1)
    assert (too_long.fault.reason, wrong_key.fault.reason) == ("too_long", "auth")
    assert "start the server with a larger context window" in too_long.fault.message
