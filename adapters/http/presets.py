"""The vendors and local servers that take a seat by name, as rows of data."""

from dataclasses import dataclass

from ...models.config import WireProtocol


@dataclass(frozen=True)
class Preset:
    base_url: str = ""
    protocol: WireProtocol = "chat"
    key_variables: tuple[str, ...] = ()
    """The first that is set is used."""
    lab: str | None = None
    """Who makes its models. None for a gateway or a local server."""
    provider: str | None = None
    """Its id in the price library."""
    default_model: str | None = None
    """What `moot init` proposes. No call falls back to it."""
    needs_model: bool = True
    domains: tuple[str, ...] = ()
    """Other domains that are the vendor's own, with their subdomains."""
    api_path: str = ""
    """Completes an address that has no path, where `base_url` cannot show it."""

    # Servers differ in these. The defaults are what nearly all of them accept.
    max_tokens_param: str = "max_tokens"
    takes_store: bool = False
    nests_effort: bool = False
    reports_cost: bool = False
    """Whether `usage.cost` is known to be the charge in USD."""
    context_window: int | None = None


PRESETS: dict[str, Preset] = {
    "openai": Preset(
        base_url="https://api.openai.com/v1",
        protocol="responses",
        key_variables=("OPENAI_API_KEY",),
        lab="openai",
        provider="openai",
        default_model="gpt-6.2-sol",
        max_tokens_param="max_completion_tokens",
        takes_store=True,
    ),
    "anthropic": Preset(
        base_url="https://api.anthropic.com/v1",
        protocol="anthropic",
        key_variables=("ANTHROPIC_API_KEY",),
        lab="anthropic",
        provider="anthropic",
        default_model="claude-sonnet-5-5",
    ),
    "google": Preset(
        base_url="https://generativelanguage.googleapis.com/v1beta",
        protocol="gemini",
        key_variables=("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        lab="google",
        provider="google",
        default_model="gemini-3.8-flash",
    ),
    "openrouter": Preset(
        base_url="https://openrouter.ai/api/v1",
        key_variables=("OPENROUTER_API_KEY",),
        provider="openrouter",
        max_tokens_param="max_completion_tokens",
        nests_effort=True,
        reports_cost=True,
    ),
    "ollama": Preset(
        base_url="http://localhost:11434",
        protocol="ollama",
        key_variables=("OLLAMA_API_KEY",),
        domains=("ollama.com",),
    ),
    "lmstudio": Preset(base_url="http://localhost:1234/v1", key_variables=("LM_API_TOKEN",)),
    "llama-server": Preset(
        base_url="http://localhost:8080/v1", key_variables=("LLAMA_API_KEY",), needs_model=False
    ),
    "nebius": Preset(
        base_url="https://api.tokenfactory.nebius.com/v1", key_variables=("NEBIUS_API_KEY",)
    ),
    "groq": Preset(
        base_url="https://api.groq.com/openai/v1",
        key_variables=("GROQ_API_KEY",),
        provider="groq",
        default_model="openai/gpt-oss-120b",
    ),
    "mistral": Preset(
        base_url="https://api.mistral.ai/v1",
        key_variables=("MISTRAL_API_KEY",),
        lab="mistral",
        provider="mistral",
        default_model="mistral-medium-latest",
    ),
    "deepseek": Preset(
        base_url="https://api.deepseek.com/v1",
        key_variables=("DEEPSEEK_API_KEY",),
        lab="deepseek",
        provider="deepseek",
        default_model="deepseek-v4-pro",
    ),
    "together": Preset(
        base_url="https://api.together.ai/v1",
        key_variables=("TOGETHER_API_KEY",),
        provider="together",
        default_model="openai/gpt-oss-120b",
        domains=("api.together.xyz",),
    ),
    "cohere": Preset(
        base_url="https://api.cohere.ai/compatibility/v1",
        key_variables=("CO_API_KEY", "COHERE_API_KEY"),
        lab="cohere",
        provider="cohere",
        default_model="command-a-03-2025",
        domains=("api.cohere.com",),
    ),
    "zai": Preset(
        base_url="https://api.z.ai/api/paas/v4",
        key_variables=("ZAI_API_KEY",),
        lab="zai",
        provider="zai",
        default_model="glm-5.2",
    ),
    "xai": Preset(
        base_url="https://api.x.ai/v1",
        protocol="responses",
        key_variables=("XAI_API_KEY",),
        lab="xai",
        provider="x-ai",
        default_model="grok-4.6",
    ),
    "azure": Preset(
        base_url="${AZURE_OPENAI_ENDPOINT}",
        key_variables=("AZURE_OPENAI_API_KEY",),
        provider="azure",
        domains=("openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com"),
        api_path="/openai/v1",
        max_tokens_param="max_completion_tokens",
    ),
}
