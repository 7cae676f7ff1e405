"""Who works for the whole panel, as its clerk and its synthesizer."""

from collections.abc import Sequence

from ...models.debate.brief import Brief
from ...models.debate.verdict import Verdict
from ...models.journal.rounds import Round
from ...models.seat import Seat
from .small_model import is_small


def writers_of(brief: Brief, rounds: Sequence[Round]) -> list[Seat]:
    """In order of preference: the one that was named, then the seats that answered last."""
    by_label = {seat.label: seat for seat in brief.seats}
    answered = [by_label[label] for round_ in reversed(rounds) for label in round_.answers]
    faults = {seat: turn.fault for round_ in rounds for seat, turn in round_.turns.items()}
    gone = {seat for seat, fault in faults.items() if fault and fault.permanent}
    seats = {seat.label: seat for seat in (brief.synthesizer, *answered) if seat}
    return [seat for label, seat in seats.items() if label not in gone and not is_small(seat)]


def synthesizers_of(brief: Brief, rounds: Sequence[Round], verdict: Verdict) -> list[Seat]:
    """The writers, with the winner's voters before the others. One that was named stays first."""
    writers = writers_of(brief, rounds)
    if not (verdict.option and verdict.round):
        return writers
    ballots = rounds[verdict.round - 1].ballots
    against = {dissent.participant for dissent in verdict.dissent}

    def distance(seat: Seat) -> tuple[bool, bool, bool, int]:
        ballot = ballots.get(seat.label)
        # In a ranking every seat may dissent, so it matters how high each put the winner.
        place = ballot.ranking.index(verdict.option) if ballot and ballot.ranking else 0
        return seat != brief.synthesizer, ballot is None, seat.label in against, place

    return sorted(writers, key=distance)
