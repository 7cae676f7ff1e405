"""/health, for a load balancer, and /health?deep, for a person."""

import asyncio
from importlib.metadata import version
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from ...models.api.answers import Checkup, SeatHealth
from .callers import Host
from .guard import is_deep


class Health:
    """Neither answer uses the store, so a busy one does not take the server out of service."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._server = {"name": "moot", "version": version("moot")}
        self._probe: asyncio.Task[Checkup] | None = None

    async def answer(self, request: Request) -> Response:
        if not is_deep(request):
            count = len(self._host.parts().roster.enabled)
            return JSONResponse({"status": "ok", **self._server, "models": count})
        # A probe costs money, so those who ask during one share it.
        if self._probe is None or self._probe.done():
            self._probe = asyncio.create_task(self._host.doctor(live=True))
        seats = [_shown(seat) for seat in (await asyncio.shield(self._probe))["seats"]]
        ok = all(seat["ok"] for seat in seats)
        answer = {"status": "ok" if ok else "degraded", **self._server, "models": seats}
        return JSONResponse(answer, 200 if ok else 503)


def _shown(seat: SeatHealth) -> dict[str, Any]:
    return {
        "name": seat["name"],
        "model": seat.get("model"),
        "ok": seat["ok"],
        "latencyMs": seat.get("latency_ms"),
    } | ({} if seat["ok"] else {"reason": seat["reason"], "error": seat["problem"]})
