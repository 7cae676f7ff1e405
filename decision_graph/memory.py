"""The stored decisions."""

from collections.abc import Callable, Iterable

from sqlalchemy import delete, func, insert, select

from ..models.config import DecisionGraph
from ..models.decision import Advice, Decision, Match
from ..models.protocols import Embedder
from .context import render_advice
from .index import Hit, Index
from .store import Store
from .tables import decisions


class SqlMemory:
    """The Memory Protocol says what each method does.

    `embedder` is called only when there is something to search, so storing never waits for a model.
    """

    def __init__(
        self, store: Store, embedder: Callable[[], Embedder], config: DecisionGraph
    ) -> None:
        self._store = store
        self._index = Index(store, embedder)
        self._config = config

    def remember(self, decision: Decision) -> None:
        row = {
            "id": decision.id,
            "question": decision.question,
            "stand_in": decision.stand_in,
            "body": decision.model_dump(mode="json"),
        }
        with self._store.writing() as db:
            db.execute(delete(decisions).where(decisions.c.id == decision.id))
            db.execute(insert(decisions), row)

    def get(self, decision_id: str) -> Decision | None:
        with self._store.reading() as db:
            body = db.scalar(select(decisions.c.body).where(decisions.c.id == decision_id))
            return None if body is None else Decision.model_validate(body)

    def count(self) -> int:
        with self._store.reading() as db:
            return db.execute(select(func.count()).select_from(decisions)).scalar_one()

    def search(self, text: str, limit: int) -> list[Match]:
        return self._matches(self._index.nearest(text, limit, stand_ins=True))

    def advise(self, question: str, *, stand_in: bool) -> Advice:
        config = self._config
        limit = config.max_context_decisions if config.context_token_budget else 0
        hits = self._index.nearest(question, limit, stand_ins=stand_in)
        close = [hit for hit in hits if hit.score >= config.similarity_threshold]
        return render_advice(self._matches(close), config.context_token_budget)

    def _matches(self, hits: Iterable[Hit]) -> list[Match]:
        found = ((self.get(hit.decision_id), hit.score) for hit in hits)
        return [Match(decision=decision, score=score) for decision, score in found if decision]
