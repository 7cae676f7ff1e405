"""How each seat has done, and how alike seats vote, counted from journals and outcomes."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import combinations
from statistics import median
from typing import Any

from ..models.base import total_usd
from ..models.call import Fault
from ..models.debate.brief import Brief
from ..models.decision import Record
from ..models.journal.events import Called, ReviewTurn
from ..models.journal.history import History
from ..models.journal.rounds import Round, rounds_of
from ..models.seat import Seat
from ..models.wording.compare import alike

LEAST_BALLOTS = 0.8
"""A seat that casts a ballot in a smaller share of its turns is a problem."""
ONE_VOICE = 0.95
LEAST_FOR_ONE_VOICE = 20


def rate(events: list[bool], least: int) -> dict[str, Any]:
    """A count out of a total. A handful gives no rate."""
    share = round(sum(events) / len(events), 3) if len(events) >= least else None
    return {"count": sum(events), "of": len(events), "rate": share}


@dataclass
class _Seat:
    stand_in: bool = False
    calls: list[Called] = field(default_factory=list[Called])
    faults: Counter[str] = field(default_factory=Counter[str])
    rates: defaultdict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))

    def add_turn(self, answered: bool, voted: bool | None, fault: Fault | None) -> None:
        """`voted` is None if no ballot was asked for."""
        self.rates["answers"].append(answered)
        self.rates["ballots"] += [] if voted is None else [voted]
        self.faults.update([fault.reason] if fault else [])


class Metrics:
    def __init__(self) -> None:
        self.runs = 0
        self._seats = defaultdict[str, _Seat](_Seat)
        self._pairs = defaultdict[tuple[str, str], list[bool]](list)

    def add(self, history: History, record: Record | None) -> None:
        self.runs += 1
        brief = history.started.brief
        seats = brief.called
        names = {seat.label: _name(seat) for seat in seats}
        for seat in seats:
            self._seats[names[seat.label]].stand_in = seat.stand_in is not None
        for called in history.ever(Called):
            # Without its text, which would keep every reply in memory.
            bare = called.model_copy(update={"text": ""})
            self._seats[names.get(called.seat, called.seat)].calls.append(bare)
        rounds = rounds_of(history)
        votes = isinstance(brief, Brief) and brief.kind != "open"
        for turn in (turn for round_ in rounds for turn in round_.turns.values()):
            cast = turn.ballot is not None if votes else None
            self._seats[names[turn.seat]].add_turn(turn.answered, cast, turn.fault)
        for turn in history.current(ReviewTurn):
            answered = not turn.fault or turn.fault.reason == "no_ballot"
            self._seats[names[turn.seat]].add_turn(answered, turn.vote is not None, turn.fault)
        # How a seat votes beside canned answers says nothing of it.
        if not any(seat.stand_in for seat in seats):
            if isinstance(brief, Brief) and _votes_compare(brief):
                self._add_votes([round_ for round_ in rounds if round_.answers], names)
            if record:
                self._add_outcomes(record, names)

    def _add_votes(self, rounds: list[Round], names: dict[str, str]) -> None:
        if not rounds:
            return
        blind = rounds[0]
        named = sorted((names[seat], option) for seat, option in blind.votes.items())
        for (one, first), (other, second) in combinations(named, 2):
            self._pairs[one, other].append(first == second)
        majority = next((o for o, n in blind.tally.items() if 2 * n > len(blind.votes)), None)
        last = {seat: option for round_ in rounds[1:] for seat, option in round_.votes.items()}
        for seat, option in blind.votes.items():
            if majority and option != majority and seat in last:
                self._seats[names[seat]].rates["gave_way"].append(last[seat] == majority)

    def _add_outcomes(self, record: Record, names: dict[str, str]) -> None:
        done, judged = _lessons(record)
        for stance in record.decision.stances:
            if stance.option and stance.participant in names:
                rates = self._seats[names[stance.participant]].rates
                if done:
                    rates["sided_with_team"].append(alike(stance.option, done[0]) == done[1])
                if judged:
                    rates["proved_right"].append(alike(stance.option, judged[0]) == judged[1])

    def report(self, least: int) -> dict[str, Any]:
        """`least` is the fewest cases from which a rate is worked out."""
        models = {name: _row(seat, least) for name, seat in sorted(self._seats.items())}
        real = [seat for seat in self._seats.values() if not seat.stand_in]
        total = _Seat(calls=[called for seat in real for called in seat.calls])
        for seat in real:
            total.faults += seat.faults
            for name, events in seat.rates.items():
                total.rates[name] += events
        return {
            "runs": self.runs,
            "models": models,
            "aggregate": {"seats": len(real), **_row(total, least)},
            "pairs": [
                {
                    "seats": list(pair),
                    "agreed_blind": rate(events, least),
                    "one_voice": len(events) >= max(least, LEAST_FOR_ONE_VOICE)
                    and sum(events) >= ONE_VOICE * len(events),
                }
                for pair, events in sorted(self._pairs.items())
            ],
            "problem_models": [
                {"model": name, "ballots": row["ballots"], "faults": row["faults"]}
                for name, row in models.items()
                if (share := row["ballots"]["rate"]) is not None
                and share < LEAST_BALLOTS
                and "stand_in" not in row
            ],
        }


Lesson = tuple[str, bool] | None
"""An option, and whether a seat did well to vote for it or against it."""


def _lessons(record: Record) -> tuple[Lesson, Lesson]:
    """What the team first did, and the latest word on how a course went."""
    done = judged = None
    for at, report in enumerate(record.outcomes):
        before, after = (
            record.model_copy(update={"outcomes": record.outcomes[:end]}).course
            for end in (at, at + 1)
        )
        if report.outcome in ("adopted", "overruled"):
            done = (after, True) if after else (before, False) if before else None
        elif before and report.outcome != "met":
            done = done or (before, True)
            judged = (before, report.outcome == "held")
    return done, judged


def _votes_compare(brief: Brief) -> bool:
    """With economy, the later seats hear the hard questions alone. Estimates seldom match."""
    return not brief.economy and brief.kind not in ("estimate", "rank")


def _name(seat: Seat) -> str:
    """A seat that was given another model starts a record of its own."""
    details = (seat.model, seat.stand_in)
    unsaid = dict.fromkeys(part for part in details if part and part not in seat.label)
    return f"{seat.label} ({', '.join(unsaid)})" if unsaid else seat.label


def _row(seat: _Seat, least: int) -> dict[str, Any]:
    latencies = [called.latency_ms for called in seat.calls if not called.fault]
    costs = [called.usd for called in seat.calls]
    names = ("answers", "ballots", "gave_way", "sided_with_team", "proved_right")
    return {
        **({"stand_in": True} if seat.stand_in else {}),
        **{name: rate(seat.rates[name], least) for name in names},
        "faults": dict(seat.faults.most_common()),
        "calls": len(seat.calls),
        "median_latency_ms": round(median(latencies)) if latencies else None,
        "usd": total_usd(costs),
        "unpriced_calls": costs.count(None),
    }
