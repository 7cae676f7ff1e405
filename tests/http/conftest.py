from contextlib import AsyncExitStack

import pytest
import yaml

from moot.adapters.http.adapter import HttpAdapter
from moot.adapters.http.pool import Pool
from moot.models.call import CallFailed, Prompt
from moot.models.config import AdapterConfig
from moot.service.council import Council
from support.http_server import serving


class Probe(HttpAdapter):
    async def ask(self, text="Ship it?", **prompt):
        return await self.complete(Prompt(text=text, **{"model": "m"} | prompt))

    async def fail(self, *text, **prompt):
        with pytest.raises(CallFailed) as caught:
            await self.ask(*text, **prompt)
        return caught.value


@pytest.fixture
async def stack():
    async with AsyncExitStack() as opened:
        yield opened


@pytest.fixture
def serve(stack):
    return lambda *replies, **options: stack.enter_async_context(serving(*replies, **options))


@pytest.fixture
def connect(stack):
    """An adapter. The address is required, so that no test can reach a preset's own."""

    def build(base_url, name="custom", env=None, **config):
        pool = Pool(env or {})
        stack.push_async_callback(pool.aclose)
        return Probe(name, AdapterConfig(base_url=base_url, **config), env or {}, pool)

    return build


@pytest.fixture
def convene(tmp_path):
    """Hold a one-round debate between these adapters."""

    async def deliberate(adapters, participants):
        config = tmp_path / "config.yaml"
        config.write_text(yaml.safe_dump({"adapters": adapters, "embedding": {"backend": "tfidf"}}))
        async with Council(config) as council:
            return await council.deliberate(
                "Should orders go through a queue, or be polled?",
                participants=participants,
                rounds=1,
            )

    return deliberate
