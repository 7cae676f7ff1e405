"""Builds the parts from the settings. Nothing is opened or loaded until it is used."""

from threading import Lock

from ..adapters.embedders.load import load_embedder
from ..adapters.registry import Adapters
from ..adapters.workspace.workspace import LocalWorkspace
from ..decision_graph.journal import SqlJournal
from ..decision_graph.memory import SqlMemory
from ..decision_graph.store import Store
from ..deliberation.run import World
from ..models.evidence import Guard
from ..models.protocols import Embedder, Journal, Memory, Workspace
from .roster import Roster
from .settings import Settings


class Parts:
    def __init__(self, settings: Settings) -> None:
        config = settings.config
        self.settings = settings
        self.transcripts_dir = settings.transcripts_dir
        self.adapters = Adapters(config.all_adapters, settings.env, settings.base)
        self.roster = Roster(settings, self.adapters)
        self._store = Store(settings.db_path)
        self.journal: Journal = SqlJournal(self._store)
        self.memory: Memory = SqlMemory(self._store, self.embedder, config.decision_graph)
        self.world = World(
            self.adapters.get, self.embedder, self.memory, self.adapters.redactor, self.workspace
        )
        self._embedder: Embedder | None = None
        self._loading = Lock()

    def embedder(self) -> Embedder:
        with self._loading:
            if self._embedder is None:
                self._embedder = load_embedder(self.settings.config.embedding, self.settings.base)
            return self._embedder

    def workspace(self, root: str, guard: Guard) -> Workspace:
        return LocalWorkspace(root, guard, self.adapters.redactor.prose)

    async def aclose(self) -> None:
        await self.adapters.aclose()
        self._store.close()
