"""From finished rounds to the verdict."""

from collections.abc import Sequence

from ...models.base import clip, one_line
from ...models.debate.brief import Brief
from ...models.debate.rounds import Round
from ...models.debate.verdict import Basis, Dissent, Verdict, VoteChange
from ...models.journal.events import Concluded, DebateTurn
from .conditions import conditions_of
from .headline import headline, missing
from .tally import counted_round, outcome_of


def conclude(brief: Brief, rounds: Sequence[Round], advised: bool) -> Concluded:
    """`advised` says whether any seat was shown earlier decisions."""
    seats, last = len(brief.seats), rounds[-1]
    whole = len(last.present) + len(last.not_asked) == seats
    if brief.require_all and not whole:
        text = f"{missing(brief, rounds)} No verdict: require_all asks for every seat."
        verdict = Verdict(headline=text, seats=seats, stop_reason=last.stop)
        return Concluded(verdict=verdict, status="failed")

    verdict = _verdict(brief, rounds, advised)
    verdict = verdict.model_copy(update={"headline": headline(brief, rounds, verdict)})
    if len({seat for round_ in rounds for seat in round_.answers}) < 2:
        return Concluded(verdict=verdict, status="failed")
    return Concluded(verdict=verdict, status="complete" if whole else "partial")


def _verdict(brief: Brief, rounds: Sequence[Round], advised: bool) -> Verdict:
    seats = len(brief.seats)
    # If nobody answered at first, the next round was still blind.
    blind = next((round_ for round_ in rounds if round_.answers), rounds[0])
    verdict = Verdict(
        headline="",
        outcome="open" if brief.kind == "open" else "no_quorum",
        seats=seats,
        stop_reason=rounds[-1].stop,
        blind_tally=blind.tally,
    )
    if (counted := counted_round(rounds, seats)) is None:
        return verdict
    result = outcome_of(counted.tally, seats)
    advised_blind = advised and (
        bool(brief.follows) or (brief.advice_from_round or 1) <= blind.number
    )
    found = {
        "outcome": result.outcome,
        "option": result.winner,
        "leading": None if result.winner else result.leader,
        "votes": result.votes,
        "round": counted.number,
        "basis": _basis(blind, counted, result.winner, advised_blind) if result.winner else None,
        "changed": _changes(rounds, counted),
        "dissent": _dissent(rounds, counted, result.leader),
        "not_asked": list(counted.not_asked),
        "conditions": conditions_of(counted, review=brief.kind == "review"),
    }
    return verdict.model_copy(update=found)


def reason_of(turn: DebateTurn) -> str:
    """The ballot's rationale, or else how the argument began."""
    return (turn.ballot and turn.ballot.rationale) or clip(one_line(turn.argument), 300)


def _basis(blind: Round, counted: Round, winner: str, advised: bool) -> Basis:
    voters = [seat for seat, option in counted.votes.items() if option == winner]
    if any(blind.votes.get(seat) != winner for seat in voters):
        return "debate"
    return "precedent" if advised else "blind"


def _dissent(rounds: Sequence[Round], counted: Round, leader: str | None) -> list[Dissent]:
    """A seat that was not asked has no vote in the count, but it has not withdrawn its last."""
    last_voted = {seat: round_ for round_ in rounds[: counted.number] for seat in round_.votes}
    return [
        Dissent(
            participant=seat,
            option=round_.votes[seat],
            rationale=reason_of(round_.turns[seat]),
            round=None if round_ is counted else round_.number,
        )
        for seat in (*counted.votes, *counted.not_asked)
        if (round_ := last_voted.get(seat)) and round_.votes[seat] != leader
    ]


def _changes(rounds: Sequence[Round], counted: Round) -> list[VoteChange]:
    first = {seat: option for round_ in reversed(rounds) for seat, option in round_.votes.items()}
    return [
        VoteChange(participant=seat, before=first[seat], after=option)
        for seat, option in counted.votes.items()
        if option != first[seat]
    ]
