"""The conditions that stand when a debate ends, each once."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ....models.debate.verdict import RaisedCondition
from ....models.evidence import Cited
from ....models.journal.rounds import Round, last_words
from ....models.wording.compare import canonical
from ...evidence.claims import in_prose
from .tally import counted_round

Pairs = Collection[frozenset[str]]
"""Pairs of texts that say the same."""


@dataclass(frozen=True)
class Raised:
    seat: str
    text: str
    key: str
    blocking: bool
    citations: list[Cited]
    round: int | None
    """None for the counted round."""


def conditions_of(raised: Sequence[Raised], close: Pairs) -> list[RaisedCondition]:
    """With everyone who raised it. It blocks if anyone said so, and those come first."""
    groups: list[list[Raised]] = []
    for each in raised:
        same = [group for group in groups if any(each.key == other.key for other in group)]
        same += [group for group in groups if _says_the_same(each, group, close)]
        if same:
            same[0].append(each)
        else:
            groups.append([each])
    return sorted(map(_merged, groups), key=lambda condition: not condition.blocking)


def standing_conditions(rounds: Sequence[Round], seats: int) -> list[Raised]:
    """Those of each seat's last ballot. A seat withdraws none by being absent."""
    counted = counted_round(rounds, seats)
    raised: list[Raised] = []
    for seat in last_words(rounds):
        for round_ in _since_last_ballot(seat, rounds, counted):
            turn, number = round_.turns[seat], None if round_ is counted else round_.number
            for index, condition in enumerate(turn.conditions):
                own = [c for c in turn.citations if index in c.conditions]
                # Its citations stand beside it, with their marks.
                text = in_prose(condition.text) if own else condition.text
                raised.append(Raised(seat, text, canonical(text), condition.blocking, own, number))
    return raised


def _since_last_ballot(seat: str, rounds: Sequence[Round], counted: Round | None) -> list[Round]:
    """The round of its last ballot that could have been counted, and those after it."""
    own = [round_ for round_ in rounds if seat in round_.turns]
    cast = [r.number for r in own if r.turns[seat].ballot]
    start = max((n for n in cast if not counted or n <= counted.number), default=0)
    return [round_ for round_ in own if round_.number >= start]


def _says_the_same(raised: Raised, group: list[Raised], close: Pairs) -> bool:
    """What one seat listed apart stays apart."""
    return all(raised.seat != r.seat and frozenset((raised.text, r.text)) in close for r in group)


def _merged(group: list[Raised]) -> RaisedCondition:
    wordings: dict[str, str] = {}
    for raised in group:
        wordings.setdefault(raised.key, raised.text)
    head = next((raised for raised in group if raised.blocking), group[0])
    citations: dict[tuple[str, str], Cited] = {}
    for citation in (citation for raised in (head, *group) for citation in raised.citations):
        citations.setdefault((citation.place, citation.mark), citation)
    return RaisedCondition(
        text=wordings.pop(head.key),
        blocking=head.blocking,
        raised_by=list(dict.fromkeys(raised.seat for raised in group)),
        # Two faults can share a line, so no seat's words are dropped.
        also=list(wordings.values()),
        round=head.round if all(raised.round for raised in group) else None,
        citations=[citation.alone() for citation in citations.values()],
    )
