"""A question on which each seat orders all the options.

The winner is the first place, so strength and dissent are about that. The debate goes on while
the orders differ anywhere.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from .....models.debate.ballot import Ballot, SlateEntry
from .....models.debate.verdict import Strength
from .....models.journal.rounds import Round
from ....replies.ballot_fields import Expected
from ..tally import Count, is_countable, strength_of
from .choosing import Accepted, Choosing
from .schulze import Schulze

_MOST_TO_COPY = 2_000
"""Options with more characters in all are ranked by id. Copied out, they might not fit a reply."""

_schulze = lru_cache(maxsize=16)(Schulze)


class Ranking(Choosing):
    vote_template = "vote_rank"

    @property
    def _is_long(self) -> bool:
        return sum(map(len, self.brief.options)) > _MOST_TO_COPY

    @property
    def options_template(self) -> str:
        return "options_rank_ids" if self._is_long else "options_rank"

    @property
    def shows_ids(self) -> bool:
        return self._is_long

    @property
    def expected(self) -> Expected:
        return Expected("ranking", self.brief.options)

    @property
    def shape(self) -> dict[str, Any]:
        count = len(self.brief.options)
        return {"type": "array", "items": super().shape, "minItems": count, "maxItems": count}

    def accept(self, ballot: Ballot, slate: Sequence[SlateEntry]) -> Accepted | None:
        entries = [self._offered(slate, wording) for wording in ballot.ranking]
        by_id = {entry.id: entry for entry in slate}
        # Among all the other ids, S3 is an id, even in a debate about Amazon's.
        if self.shows_ids and set(ballot.ranking) == by_id.keys() != set(self.brief.options):
            entries = [by_id[id_] for id_ in ballot.ranking]
        order = tuple(entry.text for entry in entries if entry)
        if None in entries or sorted(order) != sorted(self.brief.options):
            return None
        option = " > ".join(order)
        return Accepted(ballot.model_copy(update={"option": option, "ranking": order}), option)

    def objection(self, ballot: Ballot) -> str:
        return "The ranking does not hold each of the options exactly once."

    def count(self, round_: Round) -> Count:
        """The first place's votes are those of the comparison that it came nearest to losing."""
        if not is_countable(len(round_.votes), len(round_.abstained), self.seats):
            return Count("no_quorum")
        first, second, *_ = self._method(round_).places
        if first.place == second.place:
            return Count("tie")
        votes = self._least_lead(round_, first.option)
        if len(self.agreeing(round_)) == self.seats:
            return Count("unanimous", first.option, votes)
        return Count("majority" if votes * 2 > self.seats else "plurality", first.option, votes)

    def backers(self, round_: Round, counted: Round) -> set[str]:
        leader = self.count(counted).leader
        return {seat for seat, ballot in round_.ballots.items() if ballot.ranking[0] == leader}

    def agreeing(self, round_: Round) -> set[str]:
        places = self._method(round_).places
        if len({each.place for each in places}) < len(places):
            return set()
        order = tuple(each.option for each in places)
        return {seat for seat, ballot in round_.ballots.items() if ballot.ranking == order}

    def support(self, round_: Round, counted: Round) -> int:
        leader = self.count(counted).leader
        return self._least_lead(round_, leader) if leader else 0

    def further_strengths(self, blind: Round, counted: Round) -> dict[str, Strength]:
        """An order is as strong as the weakest step in it."""
        above = self._method(blind).above
        weakest = min(
            above[a.option, b.option] if a.place < b.place else 0
            for a, b in pairwise(self._method(counted).places)
        )
        return {"order_strength": strength_of(weakest, self.seats)}

    def _least_lead(self, round_: Round, option: str) -> int:
        """The fewest seats that put the option above any one other."""
        above = self._method(round_).above
        return min(above[option, other] for other in self.brief.options if other != option)

    def has_settled(self, before: Round, after: Round) -> bool:
        both_voted = bool(before.votes and after.votes)
        return both_voted and self._method(before).places == self._method(after).places

    def details(self, counted: Round) -> dict[str, Any]:
        method = self._method(counted)
        return {"ranking": method.places, "cycles": method.cycles}

    def _method(self, round_: Round) -> Schulze:
        return _schulze(self.brief.options, tuple(b.ranking for b in round_.ballots.values()))
