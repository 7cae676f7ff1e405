"""The stored decisions."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from datetime import datetime

from sqlalchemy import Connection, func, or_, select, true

from ..models.checkout import placed_in
from ..models.config import DecisionGraph
from ..models.decision import (
    FOLLOWED_TOKENS,
    Advice,
    Decision,
    Edge,
    Match,
    OutcomeNote,
    Precedent,
    Record,
)
from ..models.errors import StoreError
from ..models.protocols import Embedder
from . import graph
from .advice import render_advice
from .checkouts import Projects
from .contradictions import panels_word
from .schema.tables import decisions, edges
from .search.index import Hit, Index
from .store.base import Store

_SPARE = 30
"""Extra matches to fetch for advice, since several may have been replaced by one decision."""
_STATS = "statistics"


class SqlMemory:
    """The `Memory` protocol describes `remember`, `advise` and `recall`. The rest serve queries.

    `embedder` is called only when there is something to search, so storing never waits for a model.
    """

    def __init__(
        self, store: Store, embedder: Callable[[], Embedder], config: DecisionGraph
    ) -> None:
        self.store = store
        self.index = Index(store, embedder)
        self.projects = Projects(config.projects)
        self._config = config

    def remember(self, decision: Decision) -> list[Precedent]:
        with self.store.writing() as db:
            self.store.claims.check(db, decision.run_id or "")
            if known := graph.record_of(db, decision.id):
                # A resumed run leaves its decision where the user has put it.
                place = placed_in(known.decision.checkout) | {"shared": known.decision.shared}
                decision = decision.model_copy(update=place)
            graph.put(db, decision, self.projects)
        return self.against(decision.id)[: graph.CONTRADICTIONS]

    def against(
        self, decision_id: str, may_name: Callable[[Decision], bool] = lambda _: True
    ) -> list[Precedent]:
        """The decisions that this one has an open contradiction with, newest first."""
        with self.store.reading() as db:
            record, rivals = graph.record_of(db, decision_id), graph.opponents(db, decision_id)
        return [
            Precedent(
                id=rival.decision.id,
                question=rival.decision.question,
                winning_option=rival.choice,
                score=score,
                reason=said.reason if (said := panels_word(record, rival)) else "",
            )
            for rival, score in rivals
            if record and may_name(rival.decision)
        ]

    def link_similar(self, *ids: str) -> None:
        """Join decisions to their nearest. The edges are a convenience, so this never fails."""
        with suppress(StoreError):
            alike = defaultdict[tuple[bool, str | None], list[Decision]](list)
            for record in self.records(ids).values():
                alike[record.decision.stand_in, record.decision.checkout].append(record.decision)
            for (stand_in, checkout), group in alike.items():
                hits = self.index.nearest(
                    [decision.question for decision in group],
                    graph.SIMILAR_EDGES + 1,
                    stand_ins=stand_in,
                    projects=self.kin(checkout) or {None},
                    shared=True,
                )
                with self.store.writing() as db:
                    for decision in group:
                        self._link_to(db, decision.id, hits[decision.question])

    def _link_to(self, db: Connection, decision_id: str, hits: Iterable[Hit]) -> None:
        joined = {e.source for e in graph.edges_of(db, decision_id) if e.kind == "similar"}
        found = [
            Edge(source=decision_id, kind="similar", target=other, score=score)
            for other, score in hits
            if score >= self._config.similarity_threshold and other not in {decision_id, *joined}
        ]
        graph.link(db, found[: graph.SIMILAR_EDGES])

    def advise(
        self,
        question: str,
        *,
        stand_in: bool,
        project: str | None = None,
        besides: Collection[str] = (),
    ) -> Advice:
        config = self._config
        if not (config.context_token_budget and config.max_context_decisions):
            return Advice()
        limit = config.max_context_decisions
        shown: dict[str, Match] = {}
        kin = self.kin(project)
        for match in self.search(
            question, limit + _SPARE, {project}, stand_ins=stand_in, shared=True
        ):
            if match.score < config.similarity_threshold or len(shown) == limit:
                break
            now = self._in_its_place(match)
            if now and now.decision.advises(kin) and now.decision.id not in besides:
                shown.setdefault(now.decision.id, now)
        return render_advice(list(shown.values()), config.context_token_budget, question)

    def recall(self, decision_id: str) -> Advice:
        found = self._matches([(decision_id, 1)])
        return render_advice(found, max(self._config.context_token_budget, FOLLOWED_TOKENS))

    def get(self, decision_id: str) -> Decision | None:
        record = self.records([decision_id]).get(decision_id)
        return record.decision if record else None

    def records(self, ids: Sequence[str]) -> dict[str, Record]:
        with self.store.reading() as db:
            return graph.records(db, ids)

    def in_force(self, project: str | None) -> list[Record]:
        """The adopted decisions and accepted records that hold in a checkout's project today."""
        with self.store.reading() as db:
            return graph.in_force(db, self.projects.kin(db, project))

    def edges(self, decision_id: str) -> list[Edge]:
        with self.store.reading() as db:
            return graph.edges_of(db, decision_id)

    def kin(self, checkout: str | None) -> set[str]:
        """Every checkout of the same project. Other methods take any one to stand for them all."""
        if checkout is None:
            return set()
        with self.store.reading() as db:
            return self.projects.kin(db, checkout)

    def count(self, project: str | None = None) -> int:
        query = select(func.count()).select_from(decisions)
        if project:
            query = query.where(decisions.c.project.in_(self.kin(project)))
        with self.store.reading() as db:
            return db.scalar(query) or 0

    def checkouts(self) -> list[str]:
        with self.store.reading() as db:
            return sorted(filter(None, db.scalars(select(decisions.c.project).distinct())))

    def search(
        self,
        text: str,
        limit: int,
        projects: Collection[str | None] | None = None,
        *,
        stand_ins: bool = True,
        shared: bool = False,
    ) -> list[Match]:
        """The nearest decisions, best first, however far they are."""
        if projects is not None:
            projects = {key for each in projects for key in self.kin(each) or {None}}
        hits = self.index.nearest(
            [text], limit, stand_ins=stand_ins, projects=projects, shared=shared
        )
        return self._matches(hits[text])

    def contradictions(self, project: str | None) -> list[Edge]:
        """The contradictions between decisions in force: the surest first, then the newest."""
        own = select(decisions.c.id).where(decisions.c.project.in_(self.kin(project)))
        among = or_(edges.c.source.in_(own), edges.c.target.in_(own)) if project else true()
        with self.store.reading() as db:
            return graph.open_contradictions(db, among)

    def record_outcome(self, decision_id: str, report: OutcomeNote) -> None:
        with self.store.writing() as db:
            self._add_outcome(db, decision_id, report)

    def foresee(self, decision_id: str, report: OutcomeNote) -> dict[str, Record]:
        """The decision and its neighbours as an outcome would leave them. Nothing is stored."""
        with self.store.writing() as db, db.begin_nested() as trial:
            self._add_outcome(db, decision_id, report)
            record = graph.records(db, [decision_id])[decision_id]
            ties = (e for e in graph.edges_of(db, decision_id) if e.kind == "supersedes")
            ends = [end for edge in ties for end in (edge.source, edge.target)]
            found = graph.records(db, [decision_id, record.went_back_to or decision_id, *ends])
            trial.rollback()
        return found

    def _add_outcome(self, db: Connection, decision_id: str, report: OutcomeNote) -> None:
        if record := graph.record_of(db, decision_id):
            # An outcome with the same time is an earlier version of this one, and is replaced.
            others = [each for each in record.outcomes if each.at != report.at]
            before = record.model_copy(update={"outcomes": others})
            graph.add_outcome(db, before, report, self.projects)

    def move(self, decision_id: str, checkout: str) -> None:
        """Puts a decision in that project, and in that project alone."""
        with self.store.writing() as db:
            if graph.record_of(db, decision_id):
                graph.move(db, decision_id, placed_in(checkout) | {"shared": False}, self.projects)

    def statistics_since(self) -> datetime | None:
        with self.store.reading() as db:
            return graph.marked(db, _STATS)

    def restart_statistics(self) -> None:
        with self.store.writing() as db:
            graph.mark(db, _STATS)

    def _in_its_place(self, match: Match) -> Match | None:
        """The match, or what has replaced it, which may share no word with the question."""
        with self.store.reading() as db:
            now = graph.in_its_place(db, match)
        return now and match.model_copy(update=dict(now))

    def _matches(self, hits: Iterable[tuple[str, float]]) -> list[Match]:
        scores = dict(hits)
        found = self.records(list(scores))
        return [Match(**dict(record), score=scores[each]) for each, record in found.items()]
