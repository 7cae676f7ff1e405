"""The viewer's routes. None of them changes a run or a decision."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, TypeVar

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from ...decision_graph.memory import SqlMemory
from ...models.base import storable
from ...models.errors import BadRequest, MootError
from ...models.protocols import Embedder, Journal
from ..decisions.indexing import embed_all
from ..runs.state import stored_state
from . import pages
from .guard import signed_in
from .render import render

T = TypeVar("T")

MAX_QUERY_CHARS = 2_000
_LAST_PAGE = 5_000


class Sources(Protocol):
    """All that the viewer reads."""

    @property
    def journal(self) -> Journal: ...
    @property
    def memory(self) -> SqlMemory: ...
    @property
    def embedder(self) -> Callable[[], Embedder]: ...


class Viewer:
    def __init__(self, sources: Callable[[], Sources]) -> None:
        self._sources = sources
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
            await embed_all(self._sources().memory, None)
            return HTMLResponse(
                await self._aside(
                    lambda sources: pages.search_page(sources.memory, sources.embedder, text)
                )
            )
        page = request.query_params.get("page", "1")
        if not (page.isdecimal() and len(page) < 9 and 1 <= int(page) <= _LAST_PAGE):
            return problem(400, f"page must be a number from 1 to {_LAST_PAGE}.")
        return HTMLResponse(
            await self._aside(
                lambda sources: pages.front_page(
                    sources.journal, sources.memory, int(page), signed_in=signed_in(request)
                )
            )
        )

    async def _run(self, request: Request) -> Response:
        run_id = storable(request.path_params["id"])

        def answer(sources: Sources) -> Response:
            state = stored_state(sources.journal, run_id)
            if state.ending:
                return HTMLResponse(pages.run_page(sources.memory, state))
            # While it runs, the page is asked for again and again, and changes only with this.
            headers = {"ETag": f'"{len(state.history.entries)}"'}
            if request.headers.get("if-none-match") == headers["ETag"]:
                return Response(status_code=304, headers=headers)
            return HTMLResponse(pages.run_page(sources.memory, state), headers=headers)

        return await self._aside(answer)

    async def _decision(self, request: Request) -> Response:
        name = storable(request.path_params["id"])

        def answer(sources: Sources) -> Response:
            decision = sources.memory.get(name)
            if decision and decision.run_id and sources.journal.read(decision.run_id):
                return RedirectResponse(f"/runs/{decision.run_id}")
            return HTMLResponse(pages.decision_page(sources.memory, name))

        return await self._aside(answer)

    async def _aside(self, work: Callable[[Sources], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(
            self._threads, work, self._sources()
        )


def problem(status: int, message: str) -> Response:
    return HTMLResponse(render("problem", status=status, message=message), status)


def explain(_: Request, error: Exception) -> Response:
    if isinstance(error, BadRequest) and error.kind == "unknown_run":
        return problem(404, "No run has this id.")
    if isinstance(error, MootError):
        return problem(404 if isinstance(error, BadRequest) else 503, str(error))
    return problem(404, "There is no page at this address.")
