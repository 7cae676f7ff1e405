"""The ways in which a coding CLI can be made to bill by the token."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Login:
    variable: str
    """A key, or the switch for a cloud account. It reaches the CLI only through `pass_env`."""
    brings: tuple[str, ...] = ()
    """Variables that go with it. Without its address, a gateway's key would go to the vendor."""
    cloud: str | None = None
    """The cloud's name, if the variable is a switch."""

    def is_on(self, env: Mapping[str, str]) -> bool:
        return env.get(self.variable, "").strip().lower() not in ("", "0", "false")


_AWS = (
    *("AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_BEARER_TOKEN_BEDROCK"),
    *("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"),
    *("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_CA_BUNDLE"),
    *("AWS_ROLE_ARN", "AWS_WEB_IDENTITY_TOKEN_FILE"),
    *("ANTHROPIC_BEDROCK_BASE_URL", "CLAUDE_CODE_SKIP_BEDROCK_AUTH"),
)
_GOOGLE_CLOUD = ("GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_PROJECT", "CLOUDSDK_CONFIG")
_CLAUDE_ON_VERTEX = (
    *("ANTHROPIC_VERTEX_PROJECT_ID", "CLOUD_ML_REGION"),
    *("ANTHROPIC_VERTEX_BASE_URL", "CLAUDE_CODE_SKIP_VERTEX_AUTH"),
)
# A cloud has its own ids for models, and these say which an alias means.
_CLAUDE_MODELS = (
    "ANTHROPIC_MODEL",
    *(f"ANTHROPIC_DEFAULT_{family}_MODEL" for family in ("OPUS", "SONNET", "HAIKU")),
)
_ANTHROPIC_GATEWAY = ("ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS")

# Each list is in the order in which its CLI prefers them.
CLAUDE = (
    Login("CLAUDE_CODE_USE_BEDROCK", (*_AWS, *_CLAUDE_MODELS), "Bedrock"),
    Login(
        "CLAUDE_CODE_USE_VERTEX",
        (*_GOOGLE_CLOUD, *_CLAUDE_ON_VERTEX, *_CLAUDE_MODELS),
        "Vertex",
    ),
    Login("ANTHROPIC_AUTH_TOKEN", _ANTHROPIC_GATEWAY),
    Login("ANTHROPIC_API_KEY", _ANTHROPIC_GATEWAY),
)
CODEX = (
    Login("CODEX_API_KEY"),
    Login("OPENAI_API_KEY", ("OPENAI_BASE_URL",)),
)
GEMINI = (
    Login(
        "GOOGLE_GENAI_USE_VERTEXAI",
        (*_GOOGLE_CLOUD, "GOOGLE_CLOUD_LOCATION", "GOOGLE_VERTEX_BASE_URL", "GOOGLE_API_KEY"),
        "Vertex",
    ),
    Login("GEMINI_API_KEY", ("GOOGLE_GEMINI_BASE_URL",)),
    Login("GOOGLE_API_KEY", ("GOOGLE_GEMINI_BASE_URL",)),
)
DROID = (Login("FACTORY_API_KEY"),)
