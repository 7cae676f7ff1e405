"""A debate's events, gathered by round."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..evidence import Citation, Lookup
from ..journal.events import (
    Compared,
    Counted,
    DebateTurn,
    FirstSeatsHeard,
    Looked,
    RoundClosed,
    RoundOpened,
)
from ..journal.history import History
from .ballot import Ballot
from .verdict import StopReason


def tally(options: Iterable[str]) -> dict[str, int]:
    """Votes by option, most first. The order of the voters has no effect."""
    return dict(sorted(Counter(options).items(), key=lambda item: (-item[1], item[0])))


@dataclass(frozen=True)
class Round:
    number: int
    invited: tuple[str, ...]
    turns: dict[str, DebateTurn]
    """By seat, in the panel's order."""
    counted: Counted | None = None
    compared: Compared | None = None
    stop: StopReason | None = None
    lookups: dict[str, list[Lookup]] = field(default_factory=dict[str, list[Lookup]])
    """By seat."""
    not_asked: tuple[str, ...] = ()
    """Invited seats that economy spared. They are neither present nor absent."""

    @property
    def citations(self) -> list[Citation]:
        return [citation for turn in self.turns.values() for citation in turn.citations]

    @property
    def votes(self) -> dict[str, str]:
        return self.counted.votes if self.counted else {}

    @property
    def tally(self) -> dict[str, int]:
        return tally(self.votes.values())

    @property
    def ballots(self) -> dict[str, Ballot]:
        return {seat: turn.ballot for seat, turn in self.turns.items() if turn.ballot}

    @property
    def present(self) -> list[str]:
        """The seats that gave all that was asked: a ballot or, on an open question, an answer."""
        return [seat for seat, turn in self.turns.items() if not turn.fault]

    @property
    def answers(self) -> dict[str, DebateTurn]:
        return {seat: turn for seat, turn in self.turns.items() if turn.answered}


def rounds_of(history: History) -> list[Round]:
    """Every round that has opened. The last may be unfinished.

    A resume keeps some steps of the round that it holds again. They wait here until it opens.
    """
    turns = {(turn.round, turn.seat): turn for turn in history.standing(DebateTurn)}
    counts = {event.round: event for event in history.standing(Counted)}
    comparisons = {event.round: event for event in history.standing(Compared)}
    closings = {event.round: event for event in history.standing(RoundClosed)}
    spared = {event.round: event.not_asked for event in history.standing(FirstSeatsHeard)}
    lookups = defaultdict[int, dict[str, list[Lookup]]](dict)
    for looked in history.standing(Looked):
        lookups[looked.round].setdefault(looked.seat, []).extend(looked.lookups)
    rounds: list[Round] = []
    for opened in history.standing(RoundOpened):
        n = opened.round
        spoken = {seat: turns[n, seat] for seat in opened.invited if (n, seat) in turns}
        stop = closings[n].stop if n in closings else None
        results = counts.get(n), comparisons.get(n), stop, lookups[n]
        rounds.append(Round(n, opened.invited, spoken, *results, not_asked=spared.get(n, ())))
    return rounds
