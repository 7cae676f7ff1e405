"""The one test that calls real vendors, with your keys, for a few cents each. It runs only for the
presets that you name:

    MOOT_TEST_VENDORS=openai,qwen3:14b@ollama pytest -m outside tests/http/test_real_vendors.py
"""

import os

import pytest

from moot.adapters.http.adapter import HttpAdapter
from moot.adapters.http.pool import Pool
from moot.adapters.http.presets import PRESETS
from moot.models.call import CallFailed, Prompt
from moot.models.config import AdapterConfig
from support.vendors import events, streaming

NAMED = os.environ.get("MOOT_TEST_VENDORS", "").replace(",", " ").split()
# Taken as the module loads, before the fixtures scrub the environment.
USERS_ENVIRONMENT = dict(os.environ) if NAMED else {}
# Long enough for a cache, which takes no prompt of under 1,024 to 4,096 tokens.
NOTES = "".join(f"Order {n} was packed, checked and sent on time.\n" for n in range(400))


async def try_out(seat, env, pool, notes):
    model, _, name = seat.rpartition("@")
    adapter, shown = HttpAdapter(name, AdapterConfig(), env, pool), []
    prompt = Prompt(
        text=f"{notes}\nReply with the one word PONG.",
        system="You are terse.",
        breakpoints=(len(notes),),
        model=model or PRESETS[name].default_model,
        max_tokens=2000,
        report=shown.append,
    )
    answer = await adapter.complete(prompt)
    assert "PONG" in answer.text.upper()
    assert "writing" in shown
    assert answer.served_by
    assert answer.usage.input_tokens > 0 < answer.usage.output_tokens

    essay = {"text": f"{notes}\nWrite 1,000 words on these orders.", "max_tokens": 64}
    with pytest.raises(CallFailed) as cut:
        await adapter.complete(prompt.model_copy(update=essay))
    assert cut.value.fault.reason == "truncated", cut.value.fault.message
    if name in ("openai", "anthropic", "bedrock") and not model:
        assert cut.value.partial.usage.cache_read_tokens > 0


if NAMED:

    @pytest.mark.outside
    @pytest.mark.parametrize("seat", NAMED)
    async def test_a_real_vendor_streams_counts_caches_and_stops(seat, stack, monkeypatch):
        for name, value in USERS_ENVIRONMENT.items():
            monkeypatch.setenv(name, value)  # A cloud's library finds its login from these.
        stack.push_async_callback((pool := Pool(os.environ)).aclose)
        await try_out(seat, os.environ, pool, NOTES)


async def test_the_trial_passes_against_a_loopback_vendor(serve, stack):
    replies = (events("anthropic", "PONG"), events("anthropic", "On", "cap"))
    server = await serve(*(streaming("anthropic", reply) for reply in replies))
    env = {"ANTHROPIC_BASE_URL": server.url, "ANTHROPIC_API_KEY": "dummy"}
    stack.push_async_callback((pool := Pool(env)).aclose)
    await try_out("anthropic", env, pool, "Order 1 was sent.")
    assert len(server.seen) == 2
