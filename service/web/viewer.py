"""The viewer's routes. None of them changes a run or a decision."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from ...models.base import storable
from ...models.errors import BadRequest, MootError
from ..decisions.indexing import embed_all
from ..names import id_named
from ..runs.state import stored_state
from ..wiring import Parts
from . import pages
from .guard import signed_in
from .render import render

T = TypeVar("T")

MAX_QUERY_CHARS = 2_000
_LAST_PAGE = 5_000


class Viewer:
    def __init__(self, parts: Callable[[], Parts]) -> None:
        self._parts = parts
        # Its own, so that no page waits behind the runs' work. Few, so that none starves the runs.
        self._threads = ThreadPoolExecutor(2)
        self.routes = [
            Route("/", self._front),
            Route("/runs/{id}", self._run),
            Route("/decisions/{id:path}", self._decision),
        ]

    async def _front(self, request: Request) -> Response:
        if text := storable(request.query_params.get("q", "")).strip():
            if len(text) > MAX_QUERY_CHARS:
                return problem(400, f"A search has at most {MAX_QUERY_CHARS:,} characters.")
            await embed_all(self._parts().memory, None)
            return HTMLResponse(await self._aside(partial(pages.search_page, text=text)))
        page = request.query_params.get("page", "1")
        if not (page.isdecimal() and len(page) < 9 and 1 <= int(page) <= _LAST_PAGE):
            return problem(400, f"page must be a number from 1 to {_LAST_PAGE}.")
        front = partial(pages.front_page, page=int(page), signed_in=signed_in(request))
        return HTMLResponse(await self._aside(front))

    async def _run(self, request: Request) -> Response:
        run_id = storable(request.path_params["id"])

        def answer(parts: Parts) -> Response:
            if (whole := id_named(parts, run_id, "run")) != run_id:
                return RedirectResponse(f"/runs/{quote(whole)}")
            state = stored_state(parts.journal, run_id)
            if state.ending:
                return HTMLResponse(pages.run_page(parts, state))
            # While it runs, the page is asked for again and again, and changes only with this.
            headers = {"ETag": f'"{len(state.history.entries)}"'}
            if request.headers.get("if-none-match") == headers["ETag"]:
                return Response(status_code=304, headers=headers)
            return HTMLResponse(pages.run_page(parts, state), headers=headers)

        return await self._aside(answer)

    async def _decision(self, request: Request) -> Response:
        def answer(parts: Parts) -> Response:
            name = id_named(parts, request.path_params["id"], "decision")
            decision = parts.memory.get(name)
            if decision and decision.run_id and parts.journal.read(decision.run_id):
                return RedirectResponse(f"/runs/{decision.run_id}")
            return HTMLResponse(pages.decision_page(parts, name))

        return await self._aside(answer)

    async def _aside(self, work: Callable[[Parts], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work, self._parts())


def problem(status: int, message: str) -> Response:
    return HTMLResponse(render("problem", status=status, message=message), status)


def explain(_: Request, error: Exception) -> Response:
    if isinstance(error, BadRequest) and error.kind == "unknown_run":
        return problem(404, "No run has this id.")
    if isinstance(error, MootError):
        return problem(404 if isinstance(error, BadRequest) else 503, str(error))
    return problem(404, "There is no page at this address.")
