"""The schema of config.yaml."""

import re
from typing import Annotated, Any, ClassVar, Literal, cast

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from .base import Value, storable
from .call import OUTPUT_LIMITS
from .checkout import is_folder
from .decision import BYTES_PER_TOKEN
from .errors import nearest


def _fold(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _word(value: object) -> object:
    # YAML reads `2048` as a number. A float is left to fail: `4.10` would silently become 4.1.
    if type(value) is int or isinstance(value, str):
        return storable(str(value))
    return value


def _cap(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("give an amount in USD, or none for no cap")
    if isinstance(value, str):
        return None if _fold(value) == "none" else value.strip().removeprefix("$")
    return value


def _omittable(name: str) -> str:
    """A parameter that moot never sends is harmless here. A misspelt one would still be sent."""
    meant = nearest(name, ("temperature", "reasoning", "reasoning_effort", "store", *OUTPUT_LIMITS))
    if meant not in (None, name):
        raise ValueError(f"moot sends no such parameter; it sends {meant}")
    return name


def _one_answer(body: dict[str, Any]) -> dict[str, Any]:
    for name, value in body.items():
        if name in ("n", "best_of", "candidateCount"):
            raise ValueError(f"{name} asks for more answers than the cap reserves for")
        if isinstance(value, dict):
            _one_answer(cast(dict[str, Any], value))
    return body


Folded = BeforeValidator(_fold)
Word = Annotated[str, BeforeValidator(_word)]
Share = Annotated[float, Field(ge=0, le=1)]
Usd = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Cap = Annotated[Usd | None, BeforeValidator(_cap)]
"""An amount in USD, or the word `none`."""
Mode = Annotated[Literal["quick", "conference"], Folded]
AdapterType = Literal["http", "openai", "cli", "acp", "mock", "embedded"]
WireProtocol = Literal["chat", "responses", "anthropic", "gemini", "ollama"]
DEMO_ROLES = ("skeptic", "builder", "judge")


class Section(Value):
    model_config = ConfigDict(extra="forbid")

    ignored: ClassVar[tuple[str, ...]] = ()
    """Keys of AI Counsel's config that are accepted and have no effect."""

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return {} if data is None else data
        # A known key with nothing under it, as when its lines are commented out, is unset.
        return {
            key: value
            for key, value in cast(dict[str, Any], data).items()
            if key not in cls.ignored and (value is not None or key not in cls.model_fields)
        }


class AdapterConfig(Section):
    """An entry under `adapters`. What it leaves unset comes from the preset of its name.

    Its strings may hold `${VARIABLE}`, which the adapter fills in. The reference prints each
    field's docstring.
    """

    type: Annotated[AdapterType, Folded] | None = None
    """`http`, `openai`, `cli`, `acp`, `mock` or `embedded`. A preset needs none."""
    timeout: PositiveFloat | None = None
    """The seconds allowed for a call."""
    default_reasoning_effort: Annotated[str, Folded] | None = None
    """The `reasoning_effort` of those of its seats that set none."""
    note: str | None = None
    """A remark of your own."""

    # HTTP
    protocol: Annotated[WireProtocol, Folded] | None = None
    """`chat` (the default), `responses`, `anthropic`, `gemini` or `ollama`."""
    base_url: str | None = None
    """The API's address, with or without `/v1`. If its path has no version, the whole route."""
    api_key: Word | None = Field(default=None, repr=False)
    """The key. An empty one means that none is sent."""
    headers: dict[str, Word] = Field(default={}, repr=False)
    """Other headers to send."""
    max_retries: Annotated[int, Field(ge=0, le=10)] | None = None
    """How often a request that cannot have been billed is sent again. The default is 2."""
    responses_api_prefixes: list[str] | None = None
    """Models that start with one of these use `responses`. `type: openai` implies `[o1, o3]`."""
    max_output_tokens: PositiveInt | None = None
    """The default `max_tokens` of its seats."""
    max_completion_tokens: PositiveInt | None = None
    """The same. If both are set, the larger is used."""
    max_tokens_param: Literal["max_tokens", "max_completion_tokens"] | None = None
    """What `chat` calls the output limit: `max_tokens` or `max_completion_tokens`."""
    context_window: PositiveInt | None = None
    """The window in tokens, to which a review is cut. For Ollama it also sets `num_ctx`."""
    stream: bool = True
    """Set it to `false` if the server's streams report no usage."""
    idle_timeout: PositiveFloat = 300
    """The seconds for which a reply may be silent once it has begun. The default is 300."""
    images: bool | None = None
    """Whether its models take images."""
    extra_body: Annotated[dict[str, JsonValue], AfterValidator(_one_answer)] = {}
    """Fields to add to every request. They cannot replace moot's own."""

    # CLI
    command: str | None = None
    """The program to run. A relative path starts at the config's folder."""
    args: list[Word] | None = None
    """Its arguments. For a coding CLI they are ignored, with a warning, unless trusted."""
    extra_args: list[Word] = []
    """Arguments to add to those of a preset."""
    trust_args: bool = False
    """Run a coding CLI with `args`, in the working directory and not read-only."""
    own_tools: bool = False
    """Let a CLI or an agent read the project with its own tools, and not through look-ups."""
    pass_env: list[str] = []
    """Variables to give the program, such as a key."""
    extra_path: list[str] = []
    """Folders to add to the program's `PATH`."""


class PriceConfig(Section):
    input: Usd
    output: Usd
    cache_read: Usd | None = None
    cache_write: Usd | None = None


class SeatConfig(Section):
    adapter: str
    model: Word | None = None
    role: str | None = None
    reasoning_effort: Annotated[str, Folded] | None = None
    system: str = ""
    description: str = ""
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    max_tokens: PositiveInt | None = None
    context_window: PositiveInt | None = None
    omit_params: list[Annotated[str, Folded, AfterValidator(_omittable)]] = []
    enabled: bool = True
    lab: str | None = None
    price: PriceConfig | None = None


class ModelEntry(Section):
    id: Word
    label: Word | None = None
    tier: str | None = None
    note: str | None = None
    default: bool = False
    enabled: bool = True


class Defaults(Section):
    mode: Mode = "conference"
    rounds: PositiveInt = 3
    max_rounds: PositiveInt = 6
    timeout_per_round: PositiveFloat = 600
    synthesizer: str | None = None
    max_usd: Cap = 5
    allow_unpriced: bool = False
    economy: bool = False
    max_concurrency: PositiveInt = 8
    token_budget: PositiveInt | None = None
    dynamic_roles: bool = True


class Storage(Section):
    ignored = ("format",)

    transcripts_dir: str | None = None
    runs_dir: str | None = None
    auto_export: bool = True


class Mcp(Section):
    ignored = ("max_rounds_in_response",)

    toolsets: list[Annotated[str, Folded]] = ["core"]
    wait_seconds: Annotated[float, Field(ge=0)] = 45


class Server(Section):
    roots: list[Annotated[str, Field(pattern=r"\S")]] = []
    """The folders that callers over HTTP may name."""
    max_runs: PositiveInt = 256


class ConvergenceDetection(Section):
    ignored = ("stance_stability_threshold", "response_length_drop_threshold")

    enabled: bool = True
    semantic_similarity_threshold: Share = 0.85
    divergence_threshold: Share = 0.4
    min_rounds_before_check: PositiveInt = 1
    consecutive_stable_rounds: PositiveInt = 2
    agreement: Share = 0.8


class EarlyStopping(Section):
    enabled: bool = True
    threshold: Share = 0.66
    respect_min_rounds: bool = False


class VoteRetry(Section):
    ignored = ("min_response_length",)

    enabled: bool = True
    max_retries: Annotated[int, Field(ge=0, le=3)] = 1


class FileTree(Section):
    enabled: bool = True
    max_depth: NonNegativeInt = 3
    max_files: NonNegativeInt = 100


class ToolSecurity(Section):
    exclude_patterns: list[str] = []
    max_file_size_bytes: PositiveInt = 1_048_576
    command_whitelist: list[str] = []
    tool_timeout: PositiveFloat = 10


class Deliberation(Section):
    ignored = (
        "convergence_threshold",
        "enable_convergence_detection",
        "tool_context_max_rounds",
        "tool_output_max_chars",
    )

    anonymize_peers: bool = True
    convergence_detection: ConvergenceDetection = Field(default_factory=ConvergenceDetection)
    early_stopping: EarlyStopping = Field(default_factory=EarlyStopping)
    vote_retry: VoteRetry = Field(default_factory=VoteRetry)
    file_tree: FileTree = Field(default_factory=FileTree)
    tool_security: ToolSecurity = Field(default_factory=ToolSecurity)


def _checkouts(projects: dict[str, list[str]]) -> dict[str, list[str]]:
    entries = [entry for listed in projects.values() for entry in set(listed)]
    for entry in entries:
        if not (is_folder(entry) or re.match(r"[^./][^/]*[.:][^/]*[/:]|[^/]+:", entry)):
            raise ValueError(f"{entry!r} is neither an absolute path nor a remote's address")
        if entries.count(entry) > 1:
            raise ValueError("a folder or a remote is listed under two projects. Keep one")
    return projects


class DecisionGraph(Section):
    ignored = (
        "tier_boundaries",
        "query_window",
        "query_cache_size",
        "embedding_cache_size",
        "query_ttl",
        "adaptive_k_small_threshold",
        "adaptive_k_medium_threshold",
        "adaptive_k_small",
        "adaptive_k_medium",
        "adaptive_k_large",
        "noise_floor",
        "compute_similarities",
    )

    enabled: bool = True
    db_path: str | None = None
    url: str | None = Field(default=None, repr=False)
    lease_seconds: int = Field(default=15, ge=1, le=3600)
    similarity_threshold: Share = 0.6
    max_context_decisions: NonNegativeInt = 3
    context_token_budget: NonNegativeInt = 1000
    advice_from_round: PositiveInt = 1
    projects: Annotated[dict[Word, list[Word]], AfterValidator(_checkouts)] = {}
    """Each name is one project, made of the folders and remotes that it lists."""

    @property
    def advice_bytes(self) -> int:
        return BYTES_PER_TOKEN * self.context_token_budget


class Embedding(Section):
    backend: Annotated[Literal["onnx", "sentence-transformers", "tfidf"], Folded] = "onnx"
    model: str = "all-MiniLM-L6-v2"


class Config(Section):
    ignored = ("version",)

    adapters: dict[Word, AdapterConfig] = {}
    cli_tools: dict[Word, AdapterConfig] = {}
    seats: dict[Word, SeatConfig] = {}
    model_registry: dict[Word, list[ModelEntry]] = {}
    defaults: Defaults = Field(default_factory=Defaults)
    storage: Storage = Field(default_factory=Storage)
    mcp: Mcp = Field(default_factory=Mcp)
    server: Server = Field(default_factory=Server)
    deliberation: Deliberation = Field(default_factory=Deliberation)
    decision_graph: DecisionGraph = Field(default_factory=DecisionGraph)
    embedding: Embedding = Field(default_factory=Embedding)

    @property
    def all_adapters(self) -> dict[str, AdapterConfig]:
        """`adapters`, with AI Counsel's `cli_tools` among them."""
        tools = {
            name: entry.model_copy(update={"type": "cli"}) for name, entry in self.cli_tools.items()
        }
        return tools | self.adapters

    @property
    def is_demo(self) -> bool:
        return not (self.seats or self.all_adapters)

    @property
    def all_seats(self) -> dict[str, SeatConfig]:
        """`seats`, or those of the demonstration."""
        if self.is_demo:
            return {role: SeatConfig(adapter="embedded", role=role) for role in DEMO_ROLES}
        return self.seats
