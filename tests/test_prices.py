import subprocess
import sys
from datetime import UTC, date, datetime, timedelta

import genai_prices
import pytest

from moot.adapters.http.presets import PRESETS
from moot.adapters.prices import is_relayed, tariff
from moot.adapters.retirements import RETIREMENTS, retired_on
from moot.models.call import Usage
from moot.models.seat import FREE

PROPOSED = [(row.provider, row.default_model) for row in PRESETS.values() if row.default_model]


@pytest.mark.parametrize(("provider", "model"), PROPOSED)
@pytest.mark.parametrize("given", [10_000, 200_000, 200_001, 900_000])
def test_a_call_costs_what_the_library_says_at_the_dearest_hour(provider, model, given):
    tokens = {
        "input_tokens": given,
        "output_tokens": 900,
        "cache_read_tokens": 4000,
        "cache_write_tokens": 1000,
    }
    hours = [datetime.now(UTC) + timedelta(hours=hour) for hour in range(24)]
    dearest = max(
        genai_prices.calc_price(
            genai_prices.Usage(**tokens), model, provider_id=provider, genai_request_timestamp=at
        ).total_price
        for at in hours
    )
    assert tariff(provider, model).at(given).cost(Usage(**tokens)) == pytest.approx(float(dearest))


def test_a_long_prompt_has_its_own_tier():
    found = tariff("openai", "GPT-6.2-Sol")
    assert found.at(272_000) == found.base
    assert found.at(272_001).input > found.base.input


@pytest.mark.parametrize(
    ("provider", "model"),
    [
        (None, "gpt-4o"),
        ("some-gateway", "gpt-4o"),
        ("groq", "gpt-4o"),
        ("openai", "no-such-model"),
        ("openai", "whisper-1"),
        ("openai", "moderation"),
        ("openrouter", "openrouter/auto"),
        ("openrouter", "openai/no-such-model"),
        ("openrouter", "openai/gpt-6.2-sol:online"),
    ],
)
def test_an_unknown_price_is_not_guessed_and_is_not_zero(provider, model):
    assert tariff(provider, model) is None


def test_a_model_that_is_new_on_openrouter_has_its_makers_price():
    assert tariff("openrouter", "openai/gpt-6.2-sol").base.output > 0


def test_only_ollamas_cloud_tags_are_relayed():
    models = ["glm-5:cloud", "gpt-oss:120b-cloud", "qwen3:14b", "word-cloud", "cloud:7b", None]
    assert [model for model in models if is_relayed(model)] == models[:2]


@pytest.mark.parametrize(("provider", "model"), PROPOSED)
def test_no_default_model_has_a_known_end(provider, model):
    assert retired_on(provider, model) is None


@pytest.mark.parametrize(
    ("provider", "model", "day"),
    [
        ("google", "models/Gemini-2.5-Pro", date(2026, 12, 1)),
        ("anthropic", "claude-sonnet-4-5-20250929", date(2026, 11, 30)),
        ("openai", "gpt-4o-2024-05-13", date(2026, 10, 23)),
        ("openai", "gpt-4o-2024-08-06", date(2027, 1, 14)),
        ("fireworks", "accounts/fireworks/models/gpt-oss-120b", date(2026, 11, 7)),
        ("together", "openai/gpt-oss-120b", date(2026, 12, 9)),
        ("groq", "openai/gpt-oss-120b", None),
        ("openai", "gpt-5.6", None),
        (None, None, None),
    ],
)
def test_a_retirement_belongs_to_one_vendors_model_and_its_snapshots(provider, model, day):
    assert retired_on(provider, model) == day


def test_every_listed_retirement_can_be_found():
    for provider, days in RETIREMENTS.items():
        assert provider in {row.provider for row in PRESETS.values()}
        for day, models in days.items():
            assert {str(retired_on(provider, model)) for model in models} == {day}


def test_a_model_that_is_named_free_is_free():
    assert tariff("mistral", "mistral-nemo:free") == FREE


def test_every_preset_names_a_provider_that_the_library_knows():
    from genai_prices.data import providers

    assert {row.provider for row in PRESETS.values()} - {None} <= {row.id for row in providers}


def test_the_library_is_not_loaded_until_a_price_is_needed():
    code = (
        "import sys; from moot.adapters.prices import tariff; tariff(None, 'm');"
        "assert 'genai_prices' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
