"""The vendors and local servers that take a seat by name, as rows of data."""

from dataclasses import dataclass
from typing import Literal

from ...models.call import DEFAULT_MAX_TOKENS
from ...models.config import WireProtocol


@dataclass(frozen=True)
class Room:
    """Output tokens for a call, reasoning included."""

    usual: int = DEFAULT_MAX_TOKENS
    floor: int = DEFAULT_MAX_TOKENS
    """The least that is worth a call when the cap is near."""
    safe: int = DEFAULT_MAX_TOKENS
    """What to ask of a model, or on a plan, that refuses the usual room."""


# OpenAI advises at least 25,000 for models that reason, as nearly all hosted ones now do.
_TO_REASON = Room(usual=32_000, floor=16_000)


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
    address_variable: str = ""
    """The variable from which the maker's SDK takes another address."""
    sdk_path: str = ""
    """What that SDK puts between such an address and a route."""
    token_variable: str = ""
    """Holds a bearer token, which that SDK sends to such an address if there is no key."""
    room: Room = Room()
    takes_images: bool = True
    """False where the default model, like most of the vendor's, reads only text."""

    # Servers differ in these. The defaults are what nearly all of them accept.
    max_tokens_param: str = "max_tokens"
    streams: bool = True
    takes_stream_options: bool = True
    """Whether a `chat` stream is asked for its usage. Servers that have no such field send it."""
    cache_marks: tuple[Literal["openai", "anthropic"], ...] = ()
    """Whose marks it takes in `chat` and `responses`."""
    key_is_bearer: bool = False
    """Set where the key goes as a bearer token, whatever the protocol's own header."""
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
        address_variable="OPENAI_BASE_URL",
        room=_TO_REASON,
        cache_marks=("openai",),
    ),
    "anthropic": Preset(
        base_url="https://api.anthropic.com/v1",
        protocol="anthropic",
        key_variables=("ANTHROPIC_API_KEY",),
        lab="anthropic",
        provider="anthropic",
        default_model="claude-sonnet-5-5",
        address_variable="ANTHROPIC_BASE_URL",
        sdk_path="/v1",
        token_variable="ANTHROPIC_AUTH_TOKEN",
        room=_TO_REASON,
    ),
    "google": Preset(
        base_url="https://generativelanguage.googleapis.com/v1",
        protocol="gemini",
        key_variables=("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        lab="google",
        provider="google",
        default_model="gemini-3.8-flash",
        address_variable="GOOGLE_GEMINI_BASE_URL",
        sdk_path="/v1",
        room=_TO_REASON,
    ),
    "openrouter": Preset(
        base_url="https://openrouter.ai/api/v1",
        key_variables=("OPENROUTER_API_KEY",),
        provider="openrouter",
        max_tokens_param="max_completion_tokens",
        nests_effort=True,
        reports_cost=True,
        room=_TO_REASON,
        cache_marks=("openai", "anthropic"),
    ),
    "ollama": Preset(
        base_url="http://localhost:11434",
        protocol="ollama",
        key_variables=("OLLAMA_API_KEY",),
        domains=("ollama.com",),
        address_variable="OLLAMA_HOST",
    ),
    "lmstudio": Preset(base_url="http://localhost:1234/v1", key_variables=("LM_API_TOKEN",)),
    "llama-server": Preset(
        base_url="http://localhost:8080/v1", key_variables=("LLAMA_API_KEY",), needs_model=False
    ),
    "nebius": Preset(
        base_url="https://api.tokenfactory.nebius.com/v1",
        key_variables=("NEBIUS_API_KEY",),
        room=_TO_REASON,
    ),
    "groq": Preset(
        base_url="https://api.groq.com/openai/v1",
        key_variables=("GROQ_API_KEY",),
        provider="groq",
        default_model="openai/gpt-oss-120b",
        address_variable="GROQ_BASE_URL",
        sdk_path="/openai/v1",
        # The free plan counts the room against 8,000 tokens a minute.
        room=Room(usual=16_000, safe=4096),
        takes_stream_options=False,
        takes_images=False,
    ),
    "mistral": Preset(
        base_url="https://api.mistral.ai/v1",
        key_variables=("MISTRAL_API_KEY",),
        lab="mistral",
        provider="mistral",
        default_model="mistral-medium-latest",
        room=Room(usual=16_000),
        takes_stream_options=False,
    ),
    "deepseek": Preset(
        base_url="https://api.deepseek.com/v1",
        key_variables=("DEEPSEEK_API_KEY",),
        lab="deepseek",
        provider="deepseek",
        default_model="deepseek-v4-pro",
        room=_TO_REASON,
        takes_images=False,
    ),
    "together": Preset(
        base_url="https://api.together.ai/v1",
        key_variables=("TOGETHER_API_KEY",),
        provider="together",
        default_model="zai-org/GLM-5.3",
        domains=("api.together.xyz",),
        address_variable="TOGETHER_BASE_URL",
        takes_stream_options=False,
        room=_TO_REASON,
        takes_images=False,
    ),
    "cohere": Preset(
        base_url="https://api.cohere.ai/compatibility/v1",
        key_variables=("CO_API_KEY", "COHERE_API_KEY"),
        lab="cohere",
        provider="cohere",
        default_model="command-a-03-2025",
        domains=("api.cohere.com",),
        room=Room(usual=8000, floor=4000, safe=4000),
        takes_images=False,
    ),
    "zai": Preset(
        base_url="https://api.z.ai/api/paas/v4",
        key_variables=("ZAI_API_KEY",),
        lab="zai",
        provider="zai",
        default_model="glm-5.2",
        room=_TO_REASON,
        takes_images=False,
        takes_stream_options=False,
    ),
    "xai": Preset(
        base_url="https://api.x.ai/v1",
        protocol="responses",
        key_variables=("XAI_API_KEY",),
        lab="xai",
        provider="x-ai",
        default_model="grok-4.6",
        room=_TO_REASON,
    ),
    "azure": Preset(
        base_url="${AZURE_OPENAI_ENDPOINT}",
        key_variables=("AZURE_OPENAI_API_KEY",),
        provider="azure",
        domains=("openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com"),
        api_path="/openai/v1",
        max_tokens_param="max_completion_tokens",
        room=_TO_REASON,
    ),
    "cerebras": Preset(
        base_url="https://api.cerebras.ai/v1",
        key_variables=("CEREBRAS_API_KEY",),
        provider="cerebras",
        default_model="gpt-oss-120b",
        address_variable="CEREBRAS_BASE_URL",
        sdk_path="/v1",
        room=Room(usual=16_000),
        takes_images=False,
        max_tokens_param="max_completion_tokens",
    ),
    "fireworks": Preset(
        base_url="https://api.fireworks.ai/inference/v1",
        key_variables=("FIREWORKS_API_KEY",),
        provider="fireworks",
        default_model="accounts/fireworks/models/glm-5p3",
        address_variable="FIREWORKS_BASE_URL",
        sdk_path="/v1",
        room=_TO_REASON,
        takes_images=False,
    ),
    # clouds.py has these two's regions, paths and logins.
    "bedrock": Preset(
        base_url="https://bedrock-mantle.${AWS_REGION}.api.aws/anthropic/v1",
        protocol="anthropic",
        key_variables=("AWS_BEARER_TOKEN_BEDROCK",),
        provider="aws",
        default_model="anthropic.claude-sonnet-5-5",
        address_variable="ANTHROPIC_BEDROCK_MANTLE_BASE_URL",
        sdk_path="/v1",
        room=_TO_REASON,
        cache_marks=("openai",),
        key_is_bearer=True,
    ),
    "vertex": Preset(
        base_url="https://aiplatform.googleapis.com/v1",
        protocol="gemini",
        key_variables=("GOOGLE_CLOUD_API_KEY",),
        provider="google",
        default_model="gemini-3.8-flash",
        api_path="/v1",
        address_variable="GOOGLE_VERTEX_BASE_URL",
        sdk_path="/v1",
        room=_TO_REASON,
    ),
}
