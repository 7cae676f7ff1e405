"""A debate's events, gathered by round."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..debate.ballot import Ballot
from ..debate.verdict import StopReason
from ..evidence import Citation, Lookup
from .events import (
    Compared,
    Counted,
    DebateTurn,
    FirstSeatsHeard,
    Looked,
    RoundClosed,
    RoundOpened,
)
from .history import History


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
    expected: tuple[str, ...] = ()
    """Who is being asked. With economy that is the first seats, until they fail to settle it."""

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
        """Those that choose something."""
        cast = {seat: turn.ballot for seat, turn in self.turns.items() if turn.ballot}
        return {seat: ballot for seat, ballot in cast.items() if not ballot.abstain}

    @property
    def abstained(self) -> list[str]:
        return [seat for seat, turn in self.turns.items() if turn.ballot and turn.ballot.abstain]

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
    turns = {(turn.round, turn.seat): turn for turn in history.current(DebateTurn)}
    counts = {event.round: event for event in history.current(Counted)}
    comparisons = {event.round: event for event in history.current(Compared)}
    closings = {event.round: event for event in history.current(RoundClosed)}
    first_heard = {event.round: event for event in history.current(FirstSeatsHeard)}
    lookups = defaultdict[int, dict[str, list[Lookup]]](dict)
    for looked in history.current(Looked):
        lookups[looked.round].setdefault(looked.seat, []).extend(looked.lookups)
    rounds: list[Round] = []
    for opened in history.current(RoundOpened):
        n = opened.round
        spoken = {seat: turns[n, seat] for seat in opened.invited if (n, seat) in turns}
        stop = closings[n].stop if n in closings else None
        heard = first_heard.get(n)
        unsettled = heard is not None and heard.counted is None
        rounds.append(
            Round(
                n,
                opened.invited,
                spoken,
                counts.get(n),
                comparisons.get(n),
                stop,
                lookups[n],
                not_asked=heard.not_asked if heard else (),
                expected=opened.first if opened.first and not unsettled else opened.invited,
            )
        )
    return rounds


def last_words(rounds: Iterable[Round]) -> dict[str, Round]:
    """For each seat, the last round in which it cast a ballot or raised a condition."""
    return {
        seat: round_
        for round_ in rounds
        for seat, turn in round_.turns.items()
        if turn.ballot or turn.conditions
    }


def blind_round(rounds: Sequence[Round]) -> Round:
    """The first in which anyone answered, since until then there was nothing to read."""
    return next((round_ for round_ in rounds if round_.answers), rounds[0])


def last_heard(rounds: Sequence[Round]) -> Round | None:
    """The last round in which anyone answered."""
    return next((round_ for round_ in reversed(rounds) if round_.answers), None)
