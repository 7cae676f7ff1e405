"""Every adapter by name: the config's entries, over the presets."""

import re
from collections.abc import AsyncGenerator, Iterable, Mapping
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path

from ..models.config import AdapterConfig
from ..models.errors import BadRequest, ConfigError, unknown
from ..models.protocols import Adapter
from ..models.seat import Seat
from ..models.secrets import Redactor
from .acp.adapter import AcpAdapter
from .acp.presets import AGENTS
from .cli.adapter import CliAdapter
from .cli.presets import PRESETS as CLI_PRESETS
from .cli.program import Program, program_name
from .embedded.adapter import EmbeddedAdapter
from .http.adapter import HttpAdapter
from .http.pool import Pool
from .http.presets import PRESETS as HTTP_PRESETS
from .mock.adapter import MockAdapter

_PRESET_TYPES = {
    **dict.fromkeys(CLI_PRESETS, "cli"),
    **dict.fromkeys(HTTP_PRESETS, "http"),
    **dict.fromkeys(AGENTS, "acp"),
    "embedded": "embedded",
    "mock": "mock",
}
_SECRET_NAME = re.compile(r"(?:^|_)(?:KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_SECRET = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\S{12,}|[^\s/]{24,}")
"""SORT_KEY=created_at is no secret, and must stay readable in a question."""


class Adapters:
    def __init__(
        self,
        configured: Mapping[str, AdapterConfig],
        env: Mapping[str, str],
        base: Path,
        secrets: Iterable[str] = (),
    ) -> None:
        """`secrets` are kept out of records too, beside the adapters' own keys."""
        self._env, self._base = env, base
        self._pool = Pool(env)
        self._embedded = EmbeddedAdapter()
        entries = dict(configured) | {
            name: AdapterConfig() for name in _PRESET_TYPES if name not in configured
        }
        self._all = {name: self._build(name, entry) for name, entry in entries.items()}
        held = [key for adapter in self._all.values() for key in adapter.secrets]
        named = (value.strip() for name, value in env.items() if _SECRET_NAME.search(name))
        others = filter(_SECRET.fullmatch, named)
        self.redactor = Redactor([*secrets, *held, *others])

    @property
    def names(self) -> list[str]:
        return list(self._all)

    def get(self, name: str) -> Adapter:
        if name not in self._all:
            raise BadRequest(unknown("adapter", name, self._all))
        return self._all[name]

    def warnings(self, name: str) -> list[str]:
        adapter = self.get(name)
        return adapter.warnings if isinstance(adapter, CliAdapter) else []

    def address(self, name: str) -> str | None:
        """Where its calls go, if a maker's variable decides that."""
        adapter = self.get(name)
        return adapter.address if isinstance(adapter, HttpAdapter) else None

    def program(self, name: str) -> Program | None:
        adapter = self.get(name)
        return adapter.program if isinstance(adapter, CliAdapter | AcpAdapter) else None

    @asynccontextmanager
    async def ready(self, seats: Iterable[Seat]) -> AsyncGenerator[None]:
        """Load what these seats need for the length of a run."""
        models = [seat.model for seat in seats if seat.stand_in == "embedded"]
        async with self._embedded.loaded(models[0]) if models else nullcontext():
            yield

    async def aclose(self) -> None:
        await self._embedded.aclose()
        await self._pool.aclose()

    def _implied_type(self, name: str, entry: AdapterConfig) -> str | None:
        if not entry.command:
            return "http" if entry.base_url else _PRESET_TYPES.get(name)
        is_agent = entry.args is None and program_name(entry.command, self._env) in AGENTS
        return "acp" if is_agent else "cli"

    def _build(self, name: str, entry: AdapterConfig) -> Adapter:
        match entry.type or self._implied_type(name, entry):
            case "http" | "openai":
                return HttpAdapter(name, entry, self._env, self._pool)
            case "cli":
                return CliAdapter(name, entry, self._env, self._base)
            case "acp":
                return AcpAdapter(name, entry, self._env, self._base)
            case "embedded":
                return self._embedded
            case "mock":
                return MockAdapter()
            case _:
                raise ConfigError(
                    f"adapters.{name} is not a preset, so it needs a `type` "
                    "(http, cli, acp or mock) with its `base_url` or `command`."
                )
