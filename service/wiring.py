"""Builds the parts from the settings. Nothing is opened or loaded until it is used.

A run keeps the parts that it began with, whatever becomes of the config.
"""

import asyncio
import socket
from collections.abc import AsyncGenerator, Collection, Mapping
from contextlib import asynccontextmanager
from copy import copy
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from ..adapters.embedders.load import load_embedder
from ..adapters.registry import Adapters
from ..adapters.workspace.workspace import LocalWorkspace
from ..decision_graph.memory import SqlMemory
from ..decision_graph.origins import digest
from ..decision_graph.store.base import Store
from ..decision_graph.store.journal import SqlJournal
from ..decision_graph.store.sqlite.store import SqliteStore
from ..deliberation.runtime.backlog import Backlog
from ..deliberation.runtime.run import Run, World
from ..deliberation.runtime.store_threads import StoreThreads
from ..deliberation.runtime.turnstile import Turnstile
from ..models.base import user_path
from ..models.brief import ProjectBrief
from ..models.config import Embedding
from ..models.evidence import ReadLimits
from ..models.journal.history import History
from ..models.protocols import Embedder
from ..models.review.brief import ReviewBrief
from .config.reload import Live
from .config.roots import ANYWHERE, Roots
from .config.settings import Settings, needing_team
from .governing import Governing, governing
from .seats.roster import Roster

if TYPE_CHECKING:
    from ..decision_graph.store.postgres.queue import Queue

_SHARED_WRITERS = 4
UNKNOWN_CALLER = "unknown"


def _store_of(settings: Settings) -> "tuple[Store, Queue | None]":
    if (url := settings.database_url) is None:
        return SqliteStore(settings.db_path), None
    with needing_team():
        from ..decision_graph.store.postgres.store import PostgresStore

    store = PostgresStore(url, settings.config.decision_graph.lease_seconds)
    return store, store.queue


class _LazyEmbedder:
    def __init__(self, config: Embedding, base: Path) -> None:
        self._config, self._base = config, base
        self._loaded: Embedder | None = None
        self._loading = Lock()

    def __call__(self) -> Embedder:
        with self._loading:
            if self._loaded is None:
                self._loaded = load_embedder(self._config, self._base)
            return self._loaded


@dataclass
class _Kept:
    """What outlasts an edit to the config."""

    stores: "dict[str | Path, tuple[Store, Queue | None]]" = field(default_factory=lambda: {})
    adapters: list[Adapters] = field(default_factory=lambda: [])
    """Earlier ones stay open for the calls that are using them. Idle, they hold no connection."""
    turnstile: Turnstile = field(default_factory=Turnstile)


class Parts:
    def __init__(
        self, settings: Settings, earlier: "Parts | None" = None, roots: Roots = ANYWHERE
    ) -> None:
        """What `earlier` has opened or loaded is used again, unless its own settings changed."""
        config = settings.config
        self.settings = settings
        _ = settings.transcripts_dir  # It raises for an unset variable, before a run is paid for.
        self._kept: _Kept = earlier._kept if earlier else _Kept()
        if (place := settings.database_url or settings.db_path) not in self._kept.stores:
            self._kept.stores[place] = _store_of(settings)
        self.store, self.queue = self._kept.stores[place]
        self.journal = SqlJournal(self.store)
        # SQLite admits one writer at a time, and a second would only sleep on its lock.
        self.threads = StoreThreads(_SHARED_WRITERS if self.queue else 1)
        self.adapters = Adapters(
            config.all_adapters, settings.env, settings.base, self.store.secrets
        )
        self._kept.adapters.append(self.adapters)
        self.redactor = self.adapters.redactor
        self.roots = roots
        self.caller = digest(f"{socket.gethostname()} {user_path('~')}") if self.queue else ""
        """Whose runs `last` may name. A store in a file is one person's."""
        self.roster = Roster(settings, self.adapters)
        if earlier:
            self.roster.inherit_session(earlier.roster.session)

        if earlier and earlier.settings.config.embedding != config.embedding:
            earlier = None
        self.embedder: _LazyEmbedder = (
            earlier.embedder if earlier else _LazyEmbedder(config.embedding, settings.base)
        )
        self.memory = SqlMemory(self.store, self.embedder, config.decision_graph)
        if earlier and earlier.store is self.store:
            self.memory.index = earlier.memory.index
        self.world = World(
            self.adapters.get,
            self.embedder,
            self.memory,
            self.redactor,
            self.workspace,
            self._kept.turnstile,
            lambda brief: attrgetter("decisions", "prefix")(self.governing(brief)),
        )

    def governing(
        self, brief: ProjectBrief, also: Collection[str] = (), opened: LocalWorkspace | None = None
    ) -> Governing:
        """The decisions in force for a run that has a project. It blocks."""
        root, project = brief.working_directory, brief.project
        assert root and project
        commit = brief.base if isinstance(brief, ReviewBrief) else ""
        memory = self.memory if self.settings.config.decision_graph.enabled else None

        def workspace_at(folder: str) -> LocalWorkspace:
            return opened if opened and folder == root else self.workspace(folder, project.guard)

        return governing(root, commit, workspace_at, memory, also)

    def workspace(self, root: str, guard: ReadLimits) -> LocalWorkspace:
        return LocalWorkspace(root, guard, self.redactor.prose)

    def remote(self, caller: str, session: Mapping[str, str]) -> "Parts":
        """The same parts for a caller over HTTP, who has these session defaults."""
        parts = copy(self)
        parts.caller = digest(caller) if caller else UNKNOWN_CALLER
        parts.roots = Roots(self.settings.roots)
        parts.roster = Roster(self.settings, self.adapters, parts.roots)
        parts.roster.inherit_session(session)
        return parts

    async def history(self, run_id: str) -> History:
        return History(run_id, await self.threads.read(self.journal.read, run_id))

    def run(self, history: History, *, patient: bool = False) -> Run:
        shared = self.queue is not None
        backlog = Backlog(history, self.journal, self.threads, shared=shared, patient=patient)
        return Run(history, backlog, self.world)

    async def release(self, run_id: str) -> None:
        await self.threads.write(self.journal.release, run_id)

    @asynccontextmanager
    async def releasing_on_error(self, run_id: str) -> AsyncGenerator[None]:
        """Between a claim and its Driver. A claim that nobody drives would look like a live run."""
        try:
            yield
        except BaseException:
            await self.release(run_id)
            raise

    async def aclose(self) -> None:
        """Closes the earlier parts too."""
        for adapters in self._kept.adapters:
            await adapters.aclose()
        for store, _ in self._kept.stores.values():
            await asyncio.to_thread(store.close)


def check_settings(settings: Settings) -> None:
    """Raises ConfigError if the parts cannot be built, or a seat names what does not exist."""
    Parts(settings).roster.check()


class LiveParts:
    """Call it for the parts as the config now has them."""

    def __init__(self, live: Live, roots: Roots = ANYWHERE) -> None:
        self._live, self._built = live, Parts(live.current(), roots=roots)
        live.checks.append(check_settings)

    def __call__(self) -> Parts:
        if (settings := self._live.current()) is not self._built.settings:
            self._built = Parts(settings, self._built, self._built.roots)
        return self._built

    async def aclose(self) -> None:
        await self._built.aclose()
