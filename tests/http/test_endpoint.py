"""Where a call would go, and with which key. Nothing here opens a connection."""

import pytest

from moot.adapters.http.adapter import WIRES, HttpAdapter
from moot.adapters.http.endpoint import Endpoint
from moot.adapters.http.pool import Pool
from moot.adapters.http.presets import PRESETS
from moot.models.config import AdapterConfig

ENV = {variable: "the-key" for preset in PRESETS.values() for variable in preset.key_variables}
AZURE = "https://mine.openai.azure.com"


def endpoint(name, env=ENV, **config):
    return Endpoint(name, AdapterConfig(**config), env)


@pytest.mark.parametrize(
    ("name", "base_url", "root"),
    [
        ("lmstudio", None, "http://localhost:1234/v1"),
        ("lmstudio", "http://localhost:1234", "http://localhost:1234/v1"),
        ("lmstudio", " HTTP://LocalHost:1234/v1/ ", "http://localhost:1234/v1"),
        ("ollama", "http://localhost:11434/v1", "http://localhost:11434"),
        ("ollama", "http://localhost:11434/api/", "http://localhost:11434"),
        ("openrouter", "https://openrouter.ai/api", "https://openrouter.ai/api/v1"),
        ("groq", "https://api.groq.com", "https://api.groq.com/openai/v1"),
        ("zai", None, "https://api.z.ai/api/paas/v4"),
        ("azure", f"{AZURE}/", f"{AZURE}/openai/v1"),
        ("azure", f"{AZURE}/openai/v1/", f"{AZURE}/openai/v1"),
        ("custom", "https://a.invalid/v1beta/openai", "https://a.invalid/v1beta/openai"),
        ("custom", "https://a.invalid/llm/chat/completions", "https://a.invalid/llm"),
    ],
)
def test_a_base_url_works_however_it_is_typed(name, base_url, root):
    found = endpoint(name, base_url=base_url)
    assert found.url(WIRES[found.protocol("m")].VERSION, "/route") == f"{root}/route"


@pytest.mark.parametrize(
    ("name", "config", "key"),
    [
        ("openai", {}, "the-key"),
        ("openai", {"base_url": "https://api.openai.com:443"}, "the-key"),
        ("openai", {"base_url": "http://[::1]:4000"}, "the-key"),
        ("openai", {"base_url": "http://api.openai.com/v1"}, ""),
        ("openai", {"base_url": "https://api.openai.com.a.invalid"}, ""),
        ("openai", {"base_url": "https://api.openai.com@a.invalid"}, ""),
        ("openai", {"base_url": "https://api.groq.com/openai/v1"}, ""),
        ("openai", {"base_url": "https://a.invalid", "api_key": "${OPENAI_API_KEY}"}, "the-key"),
        ("openai", {"base_url": "http://localhost:4000", "api_key": ""}, ""),
        ("azure", {"base_url": AZURE}, "the-key"),
        ("azure", {"base_url": "https://notopenai.azure.com"}, ""),
        ("ollama", {"base_url": "https://ollama.com"}, "the-key"),
        ("work", {"type": "openai"}, "the-key"),
        ("work", {"base_url": "https://api.openai.com/v1"}, ""),
    ],
)
def test_a_presets_key_goes_only_to_its_vendor_or_this_machine(name, config, key):
    found = endpoint(name, **config)
    assert (found.key, found.problem()) == (key, None)


@pytest.mark.parametrize(
    ("name", "base_url", "billing", "provider"),
    [
        ("xai", None, "metered", "x-ai"),
        ("work", "https://api.openai.com", "metered", "openai"),
        ("work", AZURE, "metered", "azure"),
        ("openai", "https://api.groq.com/openai/v1", "metered", "groq"),
        ("openai", "https://a.invalid/v1", "metered", None),
        ("ollama", "http://192.0.2.1:11434", "metered", None),
        ("ollama", None, "free", None),
        ("openai", "http://127.0.0.1:4000", "free", None),
        ("work", "http://0.0.0.0:8000", "free", None),
    ],
)
def test_the_host_and_not_the_name_decides_who_bills(name, base_url, billing, provider):
    traits = HttpAdapter(name, AdapterConfig(base_url=base_url), ENV, Pool({})).traits
    assert (traits.billing, traits.provider) == (billing, provider)


@pytest.mark.parametrize(
    ("name", "env", "config", "reason", "named"),
    [
        ("google", {"GEMINI_API_KEY": " "}, {}, "auth", "GOOGLE_API_KEY or GEMINI_API_KEY"),
        ("openai", ENV, {"api_key": "${WORK_KEY}"}, "unavailable", "WORK_KEY"),
        ("openai", ENV, {"headers": {"X-Api-Key": "${WORK_KEY}"}}, "unavailable", "WORK_KEY"),
        ("openai", ENV, {"headers": {"X-Team": "${TEAM}"}}, "unavailable", "TEAM"),
        ("openai", ENV, {"headers": {"X-Team": "a\r\nX-Evil: b"}}, "unavailable", "x-team"),
        ("openai", {"OPENAI_API_KEY": "“the-key”"}, {}, "auth", "OPENAI_API_KEY"),
        ("azure", ENV, {}, "unavailable", "AZURE_OPENAI_ENDPOINT"),
        ("azure", {"AZURE_OPENAI_ENDPOINT": AZURE}, {}, "auth", "AZURE_OPENAI_API_KEY"),
        ("work", {}, {}, "unavailable", "adapters.work.base_url"),
        ("work", {}, {"base_url": "localhost:1234"}, "unavailable", "http://"),
        ("work", {}, {"base_url": "http://localhost:port"}, "unavailable", "base_url"),
        ("work", {}, {"base_url": "http://[::1"}, "unavailable", "base_url"),
    ],
)
def test_a_problem_lasts_and_names_what_to_set(name, env, config, reason, named):
    fault = endpoint(name, env, **config).problem()
    assert (fault.reason, fault.lasting) == (reason, True)
    assert named in fault.message
    assert "the-key" not in fault.message


def test_every_credential_is_listed_as_a_secret_and_nothing_else():
    found = endpoint(
        "work",
        {"CODE": "in-query", "SIGN": "in-variable"},
        base_url="https://me:in%2Furl@a.invalid/v1?code=${CODE}",
        api_key="in-key",
        headers={"Authorization": "Bearer in-header", "X-Sign": "${SIGN}", "X-Title": "moot"},
    )
    assert set(found.secrets) == {"in-key", "in/url", "in-query", "in-variable", "in-header"}
    assert found.url("/v1", "/models") == "https://a.invalid/v1/models?code=in-query"


@pytest.mark.parametrize(
    ("name", "value", "root", "billing", "provider"),
    [
        ("openai", "http://127.0.0.1:4000", "http://127.0.0.1:4000", "metered", "openai"),
        ("openai", " https://a.invalid/llm/ ", "https://a.invalid/llm", "metered", "openai"),
        ("openai", "https://api.x.ai/v1", "https://api.x.ai/v1", "metered", "x-ai"),
        (
            "anthropic",
            "https://a.invalid/v1/me",
            "https://a.invalid/v1/me/v1",
            "metered",
            "anthropic",
        ),
        ("anthropic", "https://a.invalid/v1", "https://a.invalid/v1", "metered", "anthropic"),
        ("google", "http://localhost:1", "http://localhost:1/v1", "metered", "google"),
        ("google", "http://localhost:1/v1beta", "http://localhost:1/v1beta", "metered", "google"),
        ("groq", "https://a.invalid", "https://a.invalid/openai/v1", "metered", "groq"),
        ("ollama", "0.0.0.0", "http://0.0.0.0:11434", "free", None),
        ("ollama", ":8000", "http://127.0.0.1:8000", "free", None),
        ("ollama", "::1", "http://[::1]:11434", "free", None),
        ("ollama", "a.invalid/llm", "http://a.invalid:11434/llm", "free", None),
        ("ollama", "https://ollama.com", "https://ollama.com", "metered", None),
    ],
)
def test_a_makers_variable_moves_the_calls_and_the_key_and_keeps_the_price(
    name, value, root, billing, provider
):
    variable = PRESETS[name].address_variable
    env = ENV | {variable: value}
    found, adapter = endpoint(name, env), HttpAdapter(name, AdapterConfig(), env, Pool({}))

    assert found.url(WIRES[found.protocol("m")].VERSION, "/route") == f"{root}/route"
    assert (found.key, found.problem()) == ("the-key", None)
    assert (adapter.traits.billing, adapter.traits.provider) == (billing, provider)
    assert adapter.address == f"{found.origin}, from {variable}"


def test_the_config_beats_a_makers_variable_and_a_bad_one_is_not_passed_over():
    env = ENV | {"OPENAI_BASE_URL": "a.invalid/v1"}
    assert endpoint("openai", env, base_url="http://localhost:1").origin == "http://localhost:1"
    assert "Set OPENAI_BASE_URL to an address" in endpoint("openai", env).problem().message


def test_anthropics_token_goes_only_to_the_address_that_was_set_with_it():
    env = {"ANTHROPIC_AUTH_TOKEN": "the-token"}
    found = endpoint("anthropic", env | {"ANTHROPIC_BASE_URL": "https://a.invalid"})
    assert (found.key, found.key_is_bearer) == ("the-token", True)
    assert endpoint("anthropic", env).key == ""
