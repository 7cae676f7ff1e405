"""A question on which each seat picks one option. The other kinds say how they differ from it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .....models.base import clip
from .....models.debate.ballot import Ballot, SlateEntry
from .....models.debate.brief import Brief
from .....models.debate.verdict import Strength
from .....models.journal.rounds import Round
from ....replies.abstentions import may_decline, only_declines
from ....replies.ballot_fields import Expected
from ..slate import named, offered
from ..tally import Count, outcome_of


class Accepted(NamedTuple):
    ballot: Ballot
    entry: str | None
    """What it is counted as. None for a new wording, which the round's count has yet to place."""


class Doubt(NamedTuple):
    """What to ask a seat, once, about a ballot that could be counted."""

    question: str
    needs_answer: bool = False
    """Whether the ballot says too little to be counted if the seat does not answer."""


class Choosing:
    vote_template = "vote"

    def __init__(self, brief: Brief) -> None:
        self.brief, self.seats = brief, len(brief.seats)

    @property
    def options_template(self) -> str:
        return "options"

    @property
    def expected(self) -> Expected:
        return Expected("option", self.brief.options)

    @property
    def coins_wordings(self) -> bool:
        """Whether seats word their own options, which may then need joining."""
        return not self.brief.options and self.brief.kind != "open"

    @property
    def topic(self) -> str:
        return f"{self.brief.question} {self.brief.context}"

    @property
    def shows_ids(self) -> bool:
        """Whether options are listed as S1, S2 and so on.

        Seats that see ids write "S3 wins", which the caller cannot read. So the caller's options
        have none.
        """
        return not self.brief.options

    @property
    def shape(self) -> dict[str, Any]:
        """The JSON Schema of the ballot's choice."""
        options = list(self.brief.options)
        return {"type": "string", **({"enum": options} if options else {"maxLength": 60})}

    def accept(self, ballot: Ballot, slate: Sequence[SlateEntry]) -> Accepted | None:
        """None if the ballot cannot be counted as it stands."""
        brief = self.brief
        if brief.options:
            entry = self._offered(slate, ballot.option)
            return entry and Accepted(ballot, entry.text)
        entry = named(slate, ballot.option, brief.question, brief.context)
        return Accepted(ballot, entry and entry.text)

    def _offered(self, slate: Sequence[SlateEntry], wording: str) -> SlateEntry | None:
        return offered(slate, wording, self.topic, ids_shown=self.shows_ids)

    def objection(self, ballot: Ballot) -> str:
        """Why `accept` refused it, for the seat and for the caller."""
        return f"The vote for {clip(ballot.option, 120)!r} is not one of the options."

    def doubt(self, ballot: Ballot) -> Doubt | None:
        """Whether a seat's own wording may be an abstention.

        Questions, or no confidence at all, suggest that in any language.
        """
        unsure = ballot.questions or ballot.confidence == 0
        if self.brief.options or not (unsure or may_decline(ballot.option)):
            return None
        return Doubt(
            f"{clip(ballot.option, 120)!r} may be a choice or an abstention. If it is your choice, "
            'vote for it again. If you abstain, give "abstain": true and no option.',
            needs_answer=only_declines(ballot.option),
        )

    def count(self, round_: Round) -> Count:
        return outcome_of(round_.tally, self.seats, len(round_.abstained))

    def backers(self, round_: Round, counted: Round) -> set[str]:
        """The seats whose vote in `round_` was for what leads in `counted`."""
        leader = self.count(counted).leader
        return {seat for seat, option in round_.votes.items() if option == leader}

    def agreeing(self, round_: Round) -> set[str]:
        """The seats that have nothing left to debate with the round's result."""
        return self.backers(round_, round_)

    def support(self, round_: Round, counted: Round) -> int:
        """How many seats in `round_` stood behind what leads in `counted`."""
        return len(self.backers(round_, counted))

    def further_strengths(self, blind: Round, counted: Round) -> dict[str, Strength]:
        """The verdict's grades that only this kind has."""
        return {}

    def has_settled(self, before: Round, after: Round) -> bool:
        stability = after.compared.stability if after.compared else {}
        # A seat that was not asked about a join, and now takes the other wording, has not moved.
        proposed = before.counted.proposed if before.counted else ()
        reworded = {join.seat: join.entry for join in proposed if join.answer == "not_asked"}
        return all(
            stability.get(seat, -1) >= self.brief.rules.similarity
            and after.votes.get(seat) in (before.votes.get(seat), reworded.get(seat, ""))
            for seat in after.answers
        )

    def details(self, counted: Round) -> dict[str, Any]:
        """The verdict's fields that only this kind has."""
        return {}
