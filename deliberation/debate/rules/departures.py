"""Whether a verdict departs from the earlier decisions that its voters were shown."""

from collections.abc import Iterator, Sequence

from ....models.debate.brief import Brief
from ....models.decision import Comparison, Precedent
from ....models.journal.rounds import Round
from .kinds import kind_of
from .statements import last_reason


def comparisons(
    brief: Brief, rounds: Sequence[Round], precedents: Sequence[Precedent]
) -> Iterator[Comparison]:
    """`rounds` end with the counted one. Where too few voters said, nothing was compared."""
    counted = rounds[-1]
    backers = kind_of(brief).backers(counted, counted)
    voters = [seat.label for seat in brief.seats if seat.label in backers]
    for precedent in precedents:
        followed = precedent.id == brief.follows
        advised = (r for r in rounds if followed or brief.advises_in(r.number))
        # A seat's last word stands while its vote does.
        said = {
            seat: precedent.label in named
            for round_ in advised
            for seat in voters
            if round_.votes.get(seat) == counted.votes[seat]
            if (named := round_.ballots[seat].departs_from) is not None
        }
        departing = [seat for seat, departs in said.items() if departs]
        if 2 * len(departing) > len(voters):
            reason = last_reason(rounds, departing[0])
            yield Comparison(id=precedent.id, departs=True, reason=reason)
        elif precedent.label and 2 * (len(said) - len(departing)) >= len(voters):
            yield Comparison(id=precedent.id, departs=False)
