"""Where decisions stand today. Every page, result and transcript asks here, because a run's journal
knows only how things stood when the run ended.
"""

from collections.abc import Callable, Iterable

from ...decision_graph import graph
from ...decision_graph.memory import SqlMemory
from ...models.decision import Decision, Record, Today
from ...models.journal.events import Remembered
from ...models.journal.history import History


def today_by_id(
    memory: SqlMemory, ids: Iterable[str], may_name: Callable[[Decision], bool] = lambda _: True
) -> dict[str, Today]:
    """By id, for those that are stored. `may_name` limits the other decisions that are named."""

    def today(record: Record) -> Today:
        id_, stands = record.decision.id, record.standing == "standing"
        successor = memory.get(record.superseded_by) if record.superseded_by else None
        is_opposed = bool(memory.against(id_))
        return Today(
            record=record,
            word="contradicted" if is_opposed and stands else record.standing,
            successor=successor if successor and may_name(successor) else None,
            rivals=memory.against(id_, may_name)[: graph.CONTRADICTIONS] if is_opposed else [],
        )

    return {id_: today(record) for id_, record in memory.records(list(ids)).items()}


def today_of(memory: SqlMemory, decision: Decision) -> Today | None:
    """For what is handed on, as a transcript is, and so must name no other project's decision."""
    kin = memory.kin(decision.checkout)
    return today_by_id(memory, [decision.id], lambda other: other.advises(kin)).get(decision.id)


def as_it_stands(memory: SqlMemory, history: History) -> History:
    """A copy to render, which knows what has become of the run's decision. It blocks."""
    then = history.latest(Remembered)
    if then is None or (decision := memory.get(then.decision_id)) is None:
        return history
    return History(history.run_id, history.entries, today_of(memory, decision))
