"""Keeps apart the callers who share a server."""

from collections.abc import Mapping
from typing import Any

from ...models.api.answers import SessionModels
from ...models.errors import BadRequest
from ..council import Council
from ..wiring import Parts

NAME_HEADER = "Moot-Caller"
MOST_CALLERS = 10_000


class Host(Council):
    """The server's own Council, which drives every caller's runs."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.parts = self._current
        self.defaults: dict[str, dict[str, str]] = {}
        """The session defaults of each caller who has any, the longest unused first."""


class Guest(Council):
    """The host as one request sees it: within the roots, and with its caller's own defaults."""

    def __init__(self, host: Host, headers: Mapping[str, str]) -> None:
        self._host, self._runs, self._caller = host, host._runs, _caller(headers)
        if self._caller in host.defaults:
            host.defaults[self._caller] = host.defaults.pop(self._caller)

    @property
    def _parts(self) -> Parts:
        return self._host.parts().remote(self._caller, self._host.defaults.get(self._caller, {}))

    async def set_models(self, models: Mapping[str, str | None]) -> SessionModels:
        if not self._caller:
            raise BadRequest(
                "This connection has no session, so the server cannot tell your calls from other "
                "people's, and nothing was changed. Name the model in each call (model@adapter), "
                f"or have your client send the header `{NAME_HEADER}: a name of your own`."
            )
        answer, defaults = await super().set_models(models), self._host.defaults
        defaults[self._caller] = answer["session_defaults"]
        if len(defaults) > MOST_CALLERS:
            del defaults[next(iter(defaults))]
        return answer


def _caller(headers: Mapping[str, str]) -> str:
    """Empty if unknown. Since 2026-07-28 the protocol has no sessions, so a name must serve."""
    for header in (NAME_HEADER, "Mcp-Session-Id"):
        if value := headers.get(header, "").strip():
            return f"{header}: {value}"
    return ""
