"""Where decisions stand today. Every page, result and transcript asks here, because a run's journal
knows only how things stood when the run ended.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ...decision_graph import graph
from ...decision_graph.memory import SqlMemory
from ...models.decision import Decision, Match, Record
from ...models.journal.events import Remembered
from ...models.journal.history import History


@dataclass(frozen=True)
class Standing:
    record: Record
    word: str
    successor: Decision | None
    rivals: list[Match]
    """Decisions in force that answer its question differently: the newest few."""


def standings(
    memory: SqlMemory, ids: Iterable[str], may_name: Callable[[Decision], bool] = lambda _: True
) -> dict[str, Standing]:
    """By id, for those that are stored. `may_name` limits the other decisions that are named."""

    def standing(record: Record) -> Standing:
        successor = memory.get(record.superseded_by) if record.superseded_by else None
        rivals = _rivals(memory, record)
        return Standing(
            record,
            "contradicted" if rivals and record.standing == "standing" else record.standing,
            successor if successor and may_name(successor) else None,
            [rival for rival in rivals if may_name(rival.decision)][: graph.CONTRADICTIONS],
        )

    return {id_: standing(record) for id_, record in memory.records(list(ids)).items()}


def _rivals(memory: SqlMemory, record: Record) -> list[Match]:
    with memory.store.reading() as db:
        opponents = graph.opponents(db, record.decision.id)
    return [Match(**dict(rival), score=score) for rival, score in opponents]


def as_it_stands(memory: SqlMemory, history: History) -> History:
    """A copy to render, which goes against what the run's decision does today. It blocks."""
    then = history.latest(Remembered)
    if then is None or (decision := memory.get(then.decision_id)) is None:
        return history
    kin = memory.kin(decision.checkout)

    def may_name(other: Decision) -> bool:
        # A transcript is handed on, so it must not come to name another project's decision.
        return other.advises(kin)

    against = tuple(memory.against(decision.id, may_name)[: graph.CONTRADICTIONS])
    now = then.model_copy(update={"contradicts": against})
    entries = (
        entry.model_copy(update={"event": now}) if entry.event is then else entry
        for entry in history.entries
    )
    return History(history.run_id, entries)
