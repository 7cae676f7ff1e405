"""The conditions that stand when a debate ends, each once."""

from collections.abc import Collection, Sequence

from ....models.debate.verdict import RaisedCondition
from ....models.evidence import Citation
from ....models.journal.events import DebateTurn
from ....models.journal.rounds import Round, last_words
from ....models.wording.compare import canonical
from ...evidence.claims import in_prose
from .tally import counted_round

Pairs = Collection[frozenset[str]]
"""Pairs of texts that say the same."""


def conditions_of(raised: Sequence[RaisedCondition], close: Pairs) -> list[RaisedCondition]:
    """Those that say the same, as one. The blocking come first."""
    groups: list[list[RaisedCondition]] = []
    by_words: dict[str, list[RaisedCondition]] = {}
    for each in raised:
        alike = (group for group in groups if _says_the_same(each, group, close))
        group = by_words.setdefault(canonical(each.text), next(alike, None) or [])
        if not group:
            groups.append(group)
        group.append(each)
    return sorted(map(as_one, groups), key=lambda condition: not condition.blocking)


def open_conditions(rounds: Sequence[Round], seats: int) -> list[RaisedCondition]:
    """Those of each seat's last ballot. A seat withdraws none by being absent."""
    counted = counted_round(rounds, seats)
    return [
        _raised(round_.turns[seat], index, None if round_ is counted else round_.number)
        for seat in last_words(rounds)
        for round_ in _since_last_ballot(seat, rounds, counted)
        for index in range(len(round_.turns[seat].conditions))
    ]


def _raised(turn: DebateTurn, index: int, number: int | None) -> RaisedCondition:
    condition = turn.conditions[index]
    own = [cited.alone() for cited in turn.citations if index in cited.conditions]
    # Its citations stand beside it, with their marks.
    text = in_prose(condition.text) if own else condition.text
    return RaisedCondition(
        text=text, blocking=condition.blocking, raised_by=[turn.seat], citations=own, round=number
    )


def _since_last_ballot(seat: str, rounds: Sequence[Round], counted: Round | None) -> list[Round]:
    """The round of its last ballot that could have been counted, and those after it."""
    own = [round_ for round_ in rounds if seat in round_.turns]
    cast = [r.number for r in own if r.turns[seat].ballot]
    start = max((n for n in cast if not counted or n <= counted.number), default=0)
    return [round_ for round_ in own if round_.number >= start]


def _says_the_same(one: RaisedCondition, group: list[RaisedCondition], close: Pairs) -> bool:
    """What one seat listed apart stays apart."""
    return all(
        one.raised_by != c.raised_by and frozenset((one.text, c.text)) in close for c in group
    )


def as_one(group: Sequence[RaisedCondition]) -> RaisedCondition:
    """With everyone who raised it, and all their words. It blocks if anyone said so."""
    head = next((each for each in group if each.blocking), group[0])
    wordings: dict[str, str] = {}
    for text in (text for each in group for text in (each.text, *each.also)):
        wordings.setdefault(canonical(text), text)
    citations: dict[tuple[str, str], Citation] = {}
    for citation in (citation for each in (head, *group) for citation in each.citations):
        citations.setdefault((citation.place, citation.mark), citation)
    return RaisedCondition(
        text=wordings.pop(canonical(head.text)),
        blocking=head.blocking,
        raised_by=list(dict.fromkeys(seat for each in group for seat in each.raised_by)),
        also=list(wordings.values()),
        round=head.round if all(each.round for each in group) else None,
        citations=list(citations.values()),
    )
