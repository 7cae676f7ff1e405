"""The counted round's conditions, each once. In a review they are the findings."""

from dataclasses import dataclass

from ...models.base import one_line
from ...models.debate.rounds import Round
from ...models.debate.verdict import RaisedCondition
from ...models.evidence import Citation, Cited
from ...models.wording.compare import canonical
from .citations import split_claims


@dataclass(frozen=True)
class _Raised:
    seat: str
    text: str
    key: str
    blocking: bool
    citations: list[Cited]

    @property
    def places(self) -> set[str]:
        return {citation.place for citation in self.citations if citation.mark == "verified"}


def conditions_of(counted: Round, *, review: bool) -> list[RaisedCondition]:
    """With everyone who raised it. It blocks if anyone said so, and those come first."""
    groups: list[list[_Raised]] = []
    for raised in _raised(counted):
        same = [group for group in groups if any(raised.key == other.key for other in group)]
        if review:
            same += [group for group in groups if _same_line(raised, group)]
        if same:
            same[0].append(raised)
        else:
            groups.append([raised])
    return sorted(map(_merged, groups), key=lambda condition: not condition.blocking)


def _raised(counted: Round) -> list[_Raised]:
    raised: list[_Raised] = []
    for seat, ballot in counted.ballots.items():
        for index, condition in enumerate(ballot.conditions):
            own = [c for c in counted.turns[seat].citations if index in c.conditions]
            # Its citations stand beside it, with their marks.
            rest = one_line(split_claims(condition.text)[1]).replace(" .", ".") if own else ""
            text = rest or condition.text
            raised.append(_Raised(seat, text, canonical(text), condition.blocking, own))
    return raised


def _same_line(raised: _Raised, group: list[_Raised]) -> bool:
    """Seats never word a finding alike, but they quote the same line. One seat's stay apart."""
    return bool(raised.places & group[0].places) and all(raised.seat != r.seat for r in group)


def _merged(group: list[_Raised]) -> RaisedCondition:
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
        citations=[Citation(**c.model_dump(exclude={"conditions"})) for c in citations.values()],
    )
