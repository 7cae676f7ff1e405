"""Where decisions stand today. Every list and page asks here, and none goes by a run's journal,
which knows only how things stood when the run ended.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ...decision_graph.memory import SqlMemory
from ...models.decision import Decision, Record

_RIVALS = 5
"""The most that are named, surest first."""


@dataclass(frozen=True)
class Standing:
    record: Record
    word: str
    successor: Decision | None
    rivals: list[Record]
    """Decisions in force that answer its question differently."""


def standings(
    memory: SqlMemory, ids: Iterable[str], may_name: Callable[[Decision], bool] = lambda _: True
) -> dict[str, Standing]:
    """By id, for those that are stored. `may_name` limits the other decisions that are named."""
    records = memory.records(list(ids))
    against: dict[str, list[str]] = {id_: [] for id_ in records}
    for edge in memory.contradictions(None) if records else ():
        for own, other in ((edge.source, edge.target), (edge.target, edge.source)):
            if own in against and len(against[own]) < _RIVALS:
                against[own].append(other)
    wanted = [record.superseded_by for record in records.values() if record.superseded_by]
    wanted += [other for own in against.values() for other in own]
    named = {id_: r for id_, r in memory.records(wanted).items() if may_name(r.decision)}

    def standing(id_: str, record: Record) -> Standing:
        successor = named.get(record.superseded_by or "")
        contradicted = against[id_] and record.standing == "standing"
        return Standing(
            record,
            "contradicted" if contradicted else record.standing,
            successor.decision if successor else None,
            [named[other] for other in against[id_] if other in named],
        )

    return {id_: standing(id_, record) for id_, record in records.items()}
