"""From the cases' journals to the report. It is pure."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from ...models.api.evaluation import DebateScore, Record, Score, SeatScore
from ...models.debate.verdict import Strength
from ...models.journal import keys
from ...models.journal.events import Called, Concluded
from ...models.journal.history import History
from ...models.journal.rounds import rounds_of
from .recommend import caveat, recommend, vote_is_right

Costs = list[float | None]


@dataclass(frozen=True)
class Marked:
    """A finished case."""

    voted: set[str]
    right: set[str]
    blind_costs: dict[str, Costs]
    """These three are of round 1, and by seat."""
    costs: Costs
    verdict_is_right: bool
    strength: Strength | None


def mark(history: History, end: Concluded, answer: str) -> Marked:
    votes, blind_costs = rounds_of(history)[0].votes, defaultdict[str, Costs](list)
    for entry in history.entries:
        if isinstance(entry.event, Called) and keys.within(entry.key or "", keys.round_(1)):
            blind_costs[entry.event.seat].append(entry.event.usd)
    return Marked(
        voted=set(votes),
        right={seat for seat, option in votes.items() if option == answer},
        blind_costs=blind_costs,
        costs=[called.usd for called in history.ever(Called)],
        verdict_is_right=end.verdict.option == answer,
        strength=end.verdict.strength,
    )


def scores(cases: Sequence[Marked], seats: Sequence[str], *, debated: bool) -> dict[str, Any]:
    """The fields of an Evaluation that come from its finished cases."""
    each = [
        SeatScore(
            participant=seat,
            unanswered=sum(seat not in case.voted for case in cases),
            **_blind_score(cases, [seat]),
        )
        for seat in seats
    ]
    right = [case.right for case in cases]
    best = recommend(right, {score.participant: score.usd for score in each})
    return {
        "seats": each,
        "panel": Score(**_blind_score(cases, seats)),
        "debate": _debate_score(cases, seats) if debated else None,
        "by_strength": {grade: _record(cases, grade) for grade in get_args(Strength)},
        "best": best,
        "caveat": caveat(right, best, seats),
    }


def _score(right: Sequence[bool], costs: Iterable[float | None]) -> dict[str, Any]:
    costs = list(costs)
    # A part of the cost would make a seat look cheaper than it is.
    usd = None if None in costs else round(sum(cost or 0 for cost in costs), 8)
    each = round(usd / sum(right), 8) if usd is not None and any(right) else None
    return {"right": sum(right), "of": len(right), "usd": usd, "usd_per_right": each}


def _blind_score(cases: Sequence[Marked], seats: Sequence[str]) -> dict[str, Any]:
    costs = (usd for case in cases for seat in seats for usd in case.blind_costs.get(seat, ()))
    return _score([vote_is_right(seats, case.right) for case in cases], costs)


def _debate_score(cases: Sequence[Marked], seats: Sequence[str]) -> DebateScore:
    changes = [case.verdict_is_right - vote_is_right(seats, case.right) for case in cases]
    costs = (usd for case in cases for usd in case.costs)
    score = _score([case.verdict_is_right for case in cases], costs)
    return DebateScore(gained=changes.count(1), lost=changes.count(-1), **score)


def _record(cases: Sequence[Marked], grade: Strength) -> Record:
    graded = [case.verdict_is_right for case in cases if case.strength == grade]
    return Record(right=sum(graded), of=len(graded))
