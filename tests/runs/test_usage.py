"""What a provider says of a call: its usage, the model that served it, and what it is doing."""

import asyncio

import pytest

from moot.adapters.http.adapter import HttpAdapter
from moot.deliberation.runtime.budget import cost_of
from moot.deliberation.runtime.served import is_another_model
from moot.models.call import Completion, Fault, Usage
from moot.models.journal.events import Called
from moot.models.seat import Price, Seat, Tariff
from moot.service import Council
from support.doors import QUESTION, deliberate
from support.journalled import journalled
from support.panel import vote

SEAT = Seat(label="ada", adapter="x", tariff=Tariff(base=Price(input=1, output=10)))
COUNTS = {"input_tokens": 1000, "output_tokens": 100}


def cost(text="Yes.", reason=None, **usage):
    fault = reason and Fault(reason=reason, message="")
    return cost_of(SEAT, Completion(text=text, usage=Usage(**COUNTS | usage)), fault)


@pytest.mark.parametrize(
    "said",
    [
        {"input_tokens": 0},
        {"output_tokens": 0},
        {"output_tokens": 0, "text": "", "reason": "truncated"},
        {"output_tokens": 1, "text": "word " * 500},
        {"output_tokens": -5},
        {"reasoning_tokens": 101},
        {"cache_read_tokens": 600, "cache_write_tokens": 600},
        {"cache_write_tokens": -1},
    ],
)
def test_usage_that_cannot_be_true_is_unknown(said):
    found = cost(**said)
    assert (found.usd, found.usage, found.unpriced) == (None, None, True)


def test_an_empty_reply_may_have_no_output():
    assert cost("", "empty", output_tokens=0).usd == 0.001


@pytest.mark.parametrize("charge", [0, -1, float("nan"), float("inf")])
def test_a_charge_that_is_no_charge_gives_way_to_the_price(charge):
    assert cost(charged_usd=charge).usd == 0.002


def test_a_real_charge_stands_without_the_counts():
    assert cost(charged_usd=0.5, output_tokens=0).usd == 0.5


async def test_a_reply_with_no_output_count_cannot_take_the_bill_past_the_cap(panel):
    """Each call may really have cost $0.40."""
    panel.script(ada=vote("x", usage=(100, 0)), bo=vote("y", usage=(100, 0)))
    config = panel.config(seat={"price": {"input": 0, "output": 400}, "max_tokens": 1000})
    result = await deliberate(config, options=["x", "y"], max_usd=1)
    assert (result.status, len(panel.seen), result.usage.usd) == ("stopped", 2, None)
    assert "up to $0.80 more, unconfirmed" in result.message


@pytest.mark.parametrize(
    ("asked", "served", "another"),
    [
        ("gpt-4o", "gpt-4o-2024-08-06", False),
        ("openai/gpt-5", "GPT-5", False),
        ("claude-opus-4-0", "claude-opus-4-20250514", False),
        ("anthropic/claude-sonnet-4.5", "claude-sonnet-4-5@20250929", False),
        ("us.anthropic.claude-opus-4-1-20250805-v1:0", "claude-opus-4-1-20250805", False),
        ("sonnet", "claude-sonnet-4-5[1m]", False),
        ("mistral-large-latest", "mistral-large-2411", False),
        ("gemini-2.0-flash", "models/gemini-2.0-flash-001", False),
        ("llama3", "llama3:latest", False),
        ("gpt-4o", "gpt-4o-mini-2024-07-18", True),
        ("gpt-5", "gpt-5.1", True),
        ("gemini-2.5-pro", "gemini-2.5-flash", True),
        ("opus", "claude-sonnet-4-5", True),
        ("llama3:70b", "llama3:8b", True),
    ],
)
def test_a_snapshot_is_the_same_model_and_a_sibling_is_not(asked, served, another):
    assert is_another_model(asked, served) is another


async def test_another_model_is_recorded_and_warned_of_once(panel, monkeypatch):
    complete = HttpAdapter.complete

    async def rerouted(self, prompt):
        served = {"ada": "ada-2026-01-31", "bo": "cheaper"}[prompt.model]
        return (await complete(self, prompt)).model_copy(update={"served_by": served})

    monkeypatch.setattr(HttpAdapter, "complete", rerouted)
    panel.script(ada="x", bo=["y", "x"])
    async with Council(panel.config()) as council:
        result = await council.deliberate(QUESTION, options=["x", "y"])
    history = journalled(result.run_id)
    assert result.warnings == ["bo asked for bo, but its provider says that cheaper answered."]
    assert [c.served_by for c in history.ever(Called) if c.seat == "bo"] == ["cheaper"] * 2


async def test_progress_shows_thinking_then_writing_and_the_journal_does_not(panel, monkeypatch):
    complete, lines = HttpAdapter.complete, []

    async def streamed(self, prompt):
        for activity in ("thinking", "writing") if prompt.model == "bo" else ():
            while f"Round 1: bo is {activity}" not in lines:
                prompt.report(activity)
                await asyncio.sleep(0.01)
        return await complete(self, prompt)

    async def note(line):
        lines.append(line)

    monkeypatch.setattr(HttpAdapter, "complete", streamed)
    panel.script(ada="x", bo="x")
    async with Council(panel.config()) as council, asyncio.timeout(60):
        result = await council.deliberate(QUESTION, on_progress=note)
    history = journalled(result.run_id)
    said = [line for line in lines if line.startswith("Round 1: bo")]
    assert [line.split()[3:5] for line in said] == [
        ["is", "thinking"],
        ["is", "writing"],
        ["votes", '"x"'],
    ]
    assert not any('"writing"' in e.model_dump_json() for e in history.entries)
